package stages

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
)

// upstreamOf returns what new cards follow: the ref of the operator's branch, or the
// commit of a detached HEAD. It returns "" if the operator is looking at a card's
// work, since following that would merge the card unchecked.
func upstreamOf(ctx context.Context, repo *git.Repo) (string, error) {
	head, err := repo.Refs.Head(ctx)
	if err != nil {
		return "", err
	}
	switch branch, err := repo.Refs.Branch(ctx); {
	case err != nil || strings.HasPrefix(branch, record.Branch("")):
		return "", err
	case branch != "":
		return git.BranchPrefix + branch, nil
	}
	branches, err := repo.Refs.List(ctx, record.BranchRef(""))
	if err != nil || slices.ContainsFunc(branches, func(ref git.Ref) bool { return ref.Commit == head && ref.Name != integrationRef }) {
		return "", err
	}
	return head, nil
}

// upstreamName is the upstream as the operator would type it.
func (rv *reviewer) upstreamName() string {
	return strings.TrimPrefix(rv.upstream, git.BranchPrefix)
}

// startingPoint brings the operator's new commits into the integration branch, and returns
// its tip. It holds the card if they conflict with the unlanded cards, or break one.
func (rv *reviewer) startingPoint(ctx context.Context, t board.Task) (string, error) {
	repo := rv.project.Repo
	tip, head, err := rv.tips(ctx)
	if err != nil {
		return "", err
	}
	if tip != head {
		// Only a move waits for the lock, which a card's merge keeps for as long as its checks run.
		rv.merging.Lock()
		defer rv.merging.Unlock()
		if tip, head, err = rv.tips(ctx); err != nil {
			return "", err
		}
	}
	if tip != head {
		merged, err := rv.catchUp(ctx, t, tip, head)
		if err != nil {
			return "", err
		}
		if err := repo.Refs.Update(ctx, git.RefUpdate{Name: integrationRef, Old: tip, New: merged}); err != nil {
			return "", err
		}
		tip = merged
	}
	current, err := repo.History.IsAncestor(ctx, "HEAD", tip)
	if err == nil && !current {
		rv.notify(t.ID, fmt.Sprintf("starts from %s, which lacks the commit that you have checked out; to follow your branch, start the lead on it", record.IntegrationBranch))
	}
	return tip, err
}

// tips returns the tips of the integration branch and of the upstream. If the
// upstream has no commit that the integration branch lacks, head is tip.
func (rv *reviewer) tips(ctx context.Context) (tip, head string, err error) {
	repo := rv.project.Repo
	if tip, err = integrationTip(ctx, repo); err != nil || rv.upstream == "" {
		return tip, tip, err
	}
	head, ok, err := repo.Refs.Resolve(ctx, rv.upstream)
	if err != nil || !ok {
		return tip, tip, err
	}
	if included, err := repo.History.IsAncestor(ctx, head, tip); included || err != nil {
		return tip, tip, err
	}
	return tip, head, nil
}

// catchUp returns a commit that holds both tip and head, on which the unlanded cards still pass.
func (rv *reviewer) catchUp(ctx context.Context, t board.Task, tip, head string) (string, error) {
	message := fmt.Sprintf("Merge %s into %s", rv.upstreamName(), record.IntegrationBranch)
	head, err := withSquashedParents(ctx, rv.project.Repo, head, tip, message)
	if err != nil {
		return "", err
	}
	merged, err := join(ctx, rv.project.Repo, tip, head, message)
	if err != nil || merged.Commit == head {
		return merged.Commit, err
	}
	if len(merged.Conflicts) > 0 {
		return "", rv.mergeByHand(t, fmt.Sprintf("conflicts with %s in %s", record.IntegrationBranch, strings.Join(merged.Conflicts, ", ")))
	}
	// Landing only blames a merge for checks that pass on the integration branch,
	// so a card that broke here would otherwise land unnoticed.
	unlanded, err := rv.unlanded(ctx, head, tip)
	if err != nil {
		return "", err
	}
	for _, s := range unlanded {
		if _, broken, err := rv.brokenBy(ctx, s, tip, merged.Commit); err != nil {
			return "", err
		} else if broken != "" {
			return "", rv.mergeByHand(t, fmt.Sprintf("breaks %s, which is on %s and not landed: %s", s.ID, record.IntegrationBranch, broken))
		}
	}
	return merged.Commit, nil
}

func (rv *reviewer) mergeByHand(t board.Task, fault string) error {
	dir := text.ShellWord(rv.project.Repo.Top + "-merge")
	return problem.Blocked("it cannot start, because %s %s", rv.upstreamName(), fault).Fix("%s", strings.Join([]string{
		"git worktree add " + dir + " " + record.IntegrationBranch,
		"git -C " + dir + " merge " + text.ShellWord(rv.upstreamName()) + "   # fix it there, and commit",
		"git worktree remove " + dir,
		"lead card retry " + t.ID,
	}, "\n  "))
}

// withSquashedParents returns head, or a commit with the same files that also descends from
// whatever part of tip's history was landed on head as a squash. Git sees no trace of a
// squash, so without those parents any later edit of the landed lines would conflict.
func withSquashedParents(ctx context.Context, repo *git.Repo, head, tip, message string) (string, error) {
	// Landing names each of these refs after the commit that it squashed, and points it at the squash.
	squashes, err := repo.Refs.List(ctx, record.Squashes("integration"))
	if err != nil || len(squashes) == 0 {
		return head, err
	}
	missing, err := repo.History.Between(ctx, head, tip)
	if err != nil {
		return "", err
	}
	var parents []string
	for _, ref := range squashes {
		if squashed := path.Base(ref.Name); missing[squashed] {
			if landed, err := repo.History.IsAncestor(ctx, ref.Commit, head); err != nil {
				return "", err
			} else if landed {
				parents = append(parents, squashed)
			}
		}
	}
	if len(parents) == 0 {
		return head, nil
	}
	return repo.Commits.CommitFiles(ctx, head, message, nil, parents...)
}

// unlanded returns the SPECs of the cards that tip holds and head lacks.
func (rv *reviewer) unlanded(ctx context.Context, head, tip string) ([]*spec.Spec, error) {
	missing, err := rv.project.Repo.History.Between(ctx, head, tip)
	if err != nil {
		return nil, err
	}
	branches, err := rv.project.Repo.Refs.List(ctx, record.BranchRef(""))
	if err != nil {
		return nil, err
	}
	branches = slices.DeleteFunc(branches, func(ref git.Ref) bool { return !missing[ref.Commit] })
	tasks, err := rv.board.Integrated(ctx)
	if err != nil {
		return nil, err
	}
	var specs []*spec.Spec
	for _, t := range tasks {
		if git.CommitOf(branches, record.BranchRef(t.Spec)) == "" {
			continue
		}
		// The operator may have deleted the SPEC of a card that is done.
		if s, err := loadSpec(rv.project, t); err == nil {
			specs = append(specs, s)
		}
	}
	return specs, nil
}
