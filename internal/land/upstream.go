package land

import (
	"context"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
)

// A branch of the lead holds two kinds of commit: its own work, and the upstream
// commits on which that work was built. Only the work may land. An upstream
// commit that the user's branch lacks was amended or rebased away, or belongs
// to another branch.

// upstream is the part of a run's branch that is not its work.
type upstream struct {
	// base is the commit against which the work is shown.
	base string
	// tips are the newest upstream commits. There are several if the user
	// rewrote their branch and then merged it into the run's.
	tips []string
}

// upstreamOfRun finds the commit from which a run began, and what the user has
// since brought in from the branch onto, by merging or rebasing.
func upstreamOfRun(ctx context.Context, repo *git.Repo, st *state.Run, onto string) (upstream, error) {
	start, err := repo.History.MergeBase(ctx, st.Start.Base, st.Tip)
	if err != nil {
		return upstream{}, err
	}
	up := upstream{base: start, tips: []string{start}}
	if onto == "" || record.IsLeadBranch(onto) {
		return up, nil
	}
	commits, err := repo.History.Commits(ctx, []string{st.Tip}, start)
	if err != nil {
		return up, err
	}
	moves, err := repo.Refs.Reflog(ctx, onto)
	if err != nil {
		return up, err
	}
	work, err := workOfRun(ctx, repo, st, commits, moves)
	if err != nil {
		return up, err
	}
	tips := newestUpstream(commits, moves, work)
	// A run that goes on after landing is built on the user's later commits, which hold its earlier work.
	for _, tip := range newestUpstream(commits, moves, map[string]bool{st.Tip: true}) {
		if work[tip] || slices.Contains(tips, tip) {
			continue
		}
		if landed, err := workHasLanded(ctx, repo, work, start, tip, onto); err != nil {
			return up, err
		} else if landed {
			tips = append(tips, tip)
		}
	}
	for _, tip := range tips {
		newer, err := repo.History.IsAncestor(ctx, up.base, tip)
		if err != nil {
			return up, err
		}
		if up.tips = append(up.tips, tip); newer {
			up.base = tip
		}
	}
	return up, nil
}

// workHasLanded reports whether the branch onto has all the work that lies between start and commit.
func workHasLanded(ctx context.Context, repo *git.Repo, work map[string]bool, start, commit, onto string) (bool, error) {
	head, _, err := repo.Refs.Resolve(ctx, git.BranchPrefix+onto)
	if err != nil {
		return false, err
	}
	absent, err := repo.History.Commits(ctx, []string{commit}, head)
	for _, c := range slices.Backward(absent) {
		if work[c.ID] {
			return repo.History.Reached(ctx, start, c.ID, head)
		}
	}
	return err == nil, err
}

// workOfRun returns commits that are known to hold work of the run.
func workOfRun(ctx context.Context, repo *git.Repo, st *state.Run, commits []git.Commit, moves []git.Move) (map[string]bool, error) {
	work := foldCommits(st.Folds)
	if rewritten := !slices.ContainsFunc(commits, func(c git.Commit) bool { return work[c.ID] }); rewritten {
		// The folds have new ids, so only the reflog's notes tell a landing from the user's own commits.
		for _, move := range moves {
			work[move.Commit] = work[move.Commit] || strings.Contains(move.Reason, st.Start.Branch)
		}
	}
	work[st.Tip] = true
	squashes, err := repo.Refs.List(ctx, record.Squashes(st.Spec))
	for _, ref := range squashes {
		work[ref.Commit] = true
	}
	return work, err
}

// upstreamOfCards finds the commits of the user's branches that the integration branch holds and HEAD does not.
func upstreamOfCards(ctx context.Context, repo *git.Repo, cards []card, tip string) ([]string, error) {
	commits, err := repo.History.Commits(ctx, []string{tip}, "HEAD")
	if err != nil {
		return nil, err
	}
	refs, err := repo.Refs.List(ctx, git.BranchPrefix)
	if err != nil {
		return nil, err
	}
	var branches []string
	for _, ref := range refs {
		if name := strings.TrimPrefix(ref.Name, git.BranchPrefix); !record.IsLeadBranch(name) {
			branches = append(branches, name)
		}
	}
	if len(branches) == 0 {
		return nil, nil
	}
	moves, err := repo.Refs.Reflog(ctx, branches...)
	var folds []event.Folded
	for _, c := range cards {
		folds = append(folds, c.ledger.Folds...)
	}
	work := foldCommits(folds)
	work[tip] = true
	return newestUpstream(commits, moves, work), err
}

func foldCommits(folds []event.Folded) map[string]bool {
	commits := map[string]bool{}
	for _, f := range folds {
		commits[f.Commit] = commits[f.Commit] || f.Commit != f.Base
	}
	return commits
}

// newestUpstream returns those of commits, which are in order from the oldest, at which
// a branch of the user's has been and which hold no work. It leaves out their ancestors.
func newestUpstream(commits []git.Commit, moves []git.Move, work map[string]bool) []string {
	visited := map[string]bool{}
	for _, move := range moves {
		visited[move.Commit] = true
	}
	holdsWork := map[string]bool{}
	for _, c := range commits {
		holdsWork[c.ID] = work[c.ID] || slices.ContainsFunc(c.Parents, func(parent string) bool { return holdsWork[parent] })
	}
	var tips []string
	below := map[string]bool{}
	for _, c := range slices.Backward(commits) {
		if !below[c.ID] {
			if !visited[c.ID] || holdsWork[c.ID] {
				continue
			}
			tips = append(tips, c.ID)
		}
		for _, parent := range c.Parents {
			below[parent] = true
		}
	}
	return tips
}

// lacking counts the commits of upstream that are in none of the others' history.
// A merge is not counted, since it brings only what its parents do.
func lacking(ctx context.Context, repo *git.Repo, upstream []string, others ...string) (int, error) {
	if len(upstream) == 0 {
		return 0, nil
	}
	commits, err := repo.History.Commits(ctx, upstream, others...)
	return len(slices.DeleteFunc(commits, git.Commit.IsMerge)), err
}
