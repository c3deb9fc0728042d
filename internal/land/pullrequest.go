package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/github"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/naming"
	"lead/internal/store"
	"lead/internal/text"
)

// PublishOptions are the board's choices for a pull request.
type PublishOptions struct {
	// Base is the branch to aim at, if the upstream has it. Empty means the one that is checked out.
	Base string
	// KeepClosed takes a closed pull request of the same commit as the answer, and opens no other.
	KeepClosed bool
	// Fence, if set, is asked before anything is pushed.
	Fence func(context.Context) error
}

// publishing is one run on its way to a pull request. Each step first looks at
// what the remote has, so that after a crash it is repeated without doubling anything.
type publishing struct {
	PublishOptions
	Destination
	project *project.Project
	spec    *spec.Spec
	state   *state.Run
	plan    *planUpdate
	// branch is the name under which the work is pushed.
	branch string
	target Target
}

// PullRequest pushes a finished run's branch and evidence ref, if its merge with
// the base holds, and opens a pull request or updates the one that is open. In the
// checkout it only ticks the boxes of a plan that the pull request does not hold.
func PullRequest(ctx context.Context, p *project.Project, s *spec.Spec) (Result, error) {
	return Publish(ctx, p, s, PublishOptions{})
}

// Publish is PullRequest with options.
func Publish(ctx context.Context, p *project.Project, s *spec.Spec, o PublishOptions) (Result, error) {
	st, err := auditedRun(ctx, p, s)
	if err != nil {
		return Result{}, err
	}
	st.Landing = nil // Wherever the work went before, it has to be ready for this pull request.
	readiness := st.Readiness()
	if readiness.Merge == state.NotReady {
		return Result{}, notReady(s.ID, readiness)
	}
	pub := publishing{PublishOptions: o, project: p, spec: s, state: st}
	if pub.Destination, err = FindDestination(ctx, p); err != nil {
		return Result{}, err
	}
	if pub.branch, err = pushedName(ctx, p, s); err != nil {
		return Result{}, err
	}
	if pub.plan, err = newPlanUpdate(ctx, p.Repo, s, st); err != nil {
		return Result{}, err
	}
	result, err := pub.publish(ctx)
	if err != nil {
		return Result{}, err
	}
	result.Spec, result.Branch, result.Commit, result.Debt, result.Notices = s.ID, pub.branch, st.Tip, debtIDs(st), readiness.Notices
	if result.Outcome == Published {
		logLanding(ctx, p, s.ID, event.Landed{Tip: st.Tip, URL: result.URL, Branch: pub.branch})
	}
	return result, nil
}

// lastPublished returns where the run was last pushed. Its URL is empty if it never was.
func lastPublished(ctx context.Context, p *project.Project, id string) (event.Landed, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: id, Kinds: []event.Kind{event.KindLanded}})
	for _, e := range slices.Backward(events) {
		if landed, _ := e.Body.(event.Landed); landed.URL != "" {
			return landed, nil
		}
	}
	return event.Landed{}, err
}

// pushedName keeps the name that a run was first pushed under, so that a new title or form opens no second pull request.
func pushedName(ctx context.Context, p *project.Project, s *spec.Spec) (string, error) {
	last, err := lastPublished(ctx, p, s.ID)
	if last.URL != "" || p.Config.BranchName == "" {
		return cmp.Or(last.Branch, record.Branch(s.ID)), err
	}
	return p.Config.BranchName.Fill(naming.Of(s)), err
}

func (pub *publishing) publish(ctx context.Context) (Result, error) {
	existing, err := pub.existing(ctx)
	if err != nil {
		return Result{}, err
	}
	switch existing.State {
	case github.Merged:
		return Result{Outcome: AlreadyLanded, Onto: existing.Base, URL: existing.URL}, nil
	case github.Closed:
		return Result{Outcome: Published, Onto: existing.Base, URL: existing.URL}, nil
	case github.Open:
	}
	if err := pub.aim(ctx, existing.Base); err != nil {
		return Result{}, err
	}
	updates, err := pub.updates(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := pub.requireOnlyWork(ctx); err != nil {
		return Result{}, err
	}
	result, err := pub.checkMerge(ctx)
	if err != nil || result.Blocked() {
		return result, err
	}
	if updates[0].New, err = pub.withTicks(ctx, updates[0].Old); err != nil {
		return Result{}, err
	}
	if pub.Fence != nil {
		if err := pub.Fence(ctx); err != nil {
			return Result{}, err
		}
	}
	if err := pub.repo.Remotes.Publish(ctx, pub.remote, updates...); err != nil {
		return Result{}, err
	}
	if result.URL, err = pub.describe(ctx, existing.URL); err != nil {
		return Result{}, fmt.Errorf("%s was pushed, but its pull request is not up to date; the same command goes on from here: %w", pub.branch, err)
	}
	if err := pub.plan.tickUnshared(ctx, pub.state.Tip); err != nil {
		return Result{}, fmt.Errorf("%s is open, but its tasks could not be marked as done: %w", result.URL, err)
	}
	result.Outcome = Published
	return result, nil
}

// existing returns the branch's open pull request, or else one that has settled the fate of this very commit.
func (pub *publishing) existing(ctx context.Context) (github.Listed, error) {
	if pub.home == (github.Repo{}) {
		return github.Listed{}, nil // The remote's address does not say whose branch it is, so only creating one tells.
	}
	all, err := GitHub(pub.project).PullRequestsOf(ctx, pub.head(pub.branch))
	var settled github.Listed
	for _, pr := range slices.Backward(all) {
		if pr.State == github.Open {
			return pr, nil
		}
		if work, err := withoutTicks(ctx, pub.repo, pub.spec.ID, pr.Commit); err != nil {
			return github.Listed{}, err
		} else if work == pub.state.Tip && (pr.State == github.Merged || pub.KeepClosed) {
			settled = pr
		}
	}
	return settled, err
}

// aim chooses the target. A pull request that is open keeps its own base.
func (pub *publishing) aim(ctx context.Context, base string) (err error) {
	if base = cmp.Or(base, pub.Base); base == "" {
		if base, err = pub.repo.Refs.Branch(ctx); err != nil {
			return err
		}
	}
	if base == pub.branch || base == record.Branch(pub.spec.ID) {
		base = ""
	}
	pub.target, err = pub.Target(ctx, base)
	return err
}

// updates returns the moves of the run's two refs on the remote, which are forward only.
func (pub *publishing) updates(ctx context.Context) ([]git.RefUpdate, error) {
	st, remote := pub.state, text.ShellWord(pub.remote)
	evidence, err := record.New(pub.repo, &spec.Spec{ID: st.Spec}).Prune(ctx, pub.remote, st.Tip)
	if err != nil {
		return nil, err
	}
	updates := []git.RefUpdate{{Name: git.BranchPrefix + pub.branch, New: st.Tip}, {Name: record.EvidenceRef(st.Spec), New: evidence}}
	theirs, err := pub.repo.Remotes.Fetch(ctx, pub.remote, updates[0].Name, updates[1].Name)
	if err != nil {
		return nil, err
	}
	own := record.Branch(st.Spec)
	// The two are always pushed together, so a branch without the evidence is somebody else's.
	if pub.branch != own && git.CommitOf(theirs, updates[0].Name) != "" && git.CommitOf(theirs, updates[1].Name) == "" {
		return nil, problem.Blocked("%s has a branch %s that is not this run's, so nothing was pushed", pub.remote, pub.branch).
			Fix("put {spec} into branch_name in lead.yaml, or delete that branch")
	}
	for i, u := range updates {
		if updates[i].Old = git.CommitOf(theirs, u.Name); updates[i].Old == "" {
			continue
		}
		work, err := withoutTicks(ctx, pub.repo, st.Spec, updates[i].Old)
		if err != nil {
			return nil, err
		}
		if behind, err := pub.repo.History.IsAncestor(ctx, work, u.New); err != nil {
			return nil, err
		} else if !behind {
			return nil, problem.Blocked("%s on %s has commits that are not here, so nothing was pushed", u.Name, pub.remote).
				Fix("to take them up: git fetch %[1]s %[2]s:%[3]s && %[4]s\n  to replace them: git push --force %[1]s %[3]s:%[2]s %[5]s",
					remote, pub.branch, own, st.Command(), record.EvidenceRef(st.Spec))
		}
	}
	return updates, nil
}

// requireOnlyWork refuses a pull request that would bring more than the run's
// work. It does not replay the work, since the evidence is about these commits.
func (pub *publishing) requireOnlyWork(ctx context.Context) error {
	repo, st, target := pub.repo, pub.state, pub.target
	current, err := repo.Refs.Branch(ctx)
	if err != nil {
		return err
	}
	up, err := upstreamOfRun(ctx, repo, st, current)
	if err != nil {
		return err
	}
	extra, err := lacking(ctx, repo, up.tips, target.Commit)
	if err != nil || extra == 0 {
		return err
	}
	var ways []string
	if absent, err := lacking(ctx, repo, up.tips, "HEAD"); err != nil {
		return err
	} else if absent == 0 && current != "" && !record.IsLeadBranch(current) && pub.upstream == pub.remote {
		ways = append(ways, fmt.Sprintf("to publish them first: git push %s %s", text.ShellWord(pub.remote), text.ShellWord(current)))
	}
	replayed, err := repo.Merges.Replay(ctx, target.Commit, st.Tip, up.tips, summary(pub.project.Config, pub.spec, st))
	if err != nil {
		return err
	}
	move := fmt.Sprintf("git branch -f %s %.12s", st.Start.Branch, replayed.Commit)
	if len(replayed.Conflicts) > 0 {
		move = fmt.Sprintf("git rebase --onto %.12s %.12s %s && git switch -", target.Commit, up.base, st.Start.Branch)
	}
	ways = append(ways, fmt.Sprintf("to leave them out: %s && %s", move, st.Command()))
	return problem.Blocked("%s was built on %s that %s lacks, and a pull request would bring them along, so nothing was pushed",
		st.Start.Branch, text.Count(extra, "commit"), target).Fix("%s", strings.Join(ways, "\n  "))
}

// checkMerge runs the checks on what merging the pull request would give, unless that is the tree on which they passed.
func (pub *publishing) checkMerge(ctx context.Context) (result Result, err error) {
	st, target := pub.state, pub.target
	result.Onto = target.Branch
	merged, err := pub.repo.Merges.Join(ctx, target.Commit, st.Tip, fmt.Sprintf("Merge branch '%s'", pub.branch))
	if err != nil {
		return result, err
	}
	l := landing{repo: pub.repo, onto: fmt.Sprintf("%.12s", target.Commit), head: target.Commit, source: source{branch: st.Start.Branch, tip: st.Tip, resume: st.Command()}}
	if len(merged.Conflicts) > 0 {
		result.Outcome, result.Conflicts, result.Fix = Conflicted, merged.Conflicts, l.mendByHand()
		return result, nil
	}
	if changes, err := pub.repo.Diffs.Changes(ctx, st.Tip, merged.Commit); err != nil || len(changes) == 0 {
		return result, err
	}
	result.Rechecked = true
	if result.Failures, err = failuresOn(ctx, pub.project, pub.spec, st, merged.Commit); err != nil || len(result.Failures) == 0 {
		return result, err
	}
	result.Outcome = Failed
	result.Fix, err = l.mendOnBranch(ctx, merged.Commit)
	return result, err
}

// describe opens the pull request, or brings the one at url up to date.
func (pub *publishing) describe(ctx context.Context, url string) (string, error) {
	gh := GitHub(pub.project)
	body := pullRequestBody(pub.state, pub.evidenceSource(), github.Reference(pub.spec.Labels.Issue, pub.home))
	if url == "" {
		subject, _ := title(pub.project.Config, pub.spec)
		return gh.Create(ctx, pub.head(pub.branch), pub.target.Branch, subject, body)
	}
	if err := gh.SetBody(ctx, url, body); err != nil {
		return "", err
	}
	return url, replyToAnswered(ctx, gh, url, pub.state)
}
