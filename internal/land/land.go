// Package land brings finished work to the user: onto their branch, or to a
// pull request. It is the only part of the lead that changes their checkout.
package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/text"
)

// Options say how work lands.
type Options struct {
	// Squash makes the work one commit.
	Squash bool
	// Message is for the squash or merge commit. Empty means one is written.
	Message string
	// Progress, if set, is told of each step that may take long.
	Progress func(line string)
}

// Outcome is how a landing ended.
type Outcome string

// The outcomes. With Conflicted and Failed nothing was changed.
const (
	Landed        Outcome = "landed"
	AlreadyLanded Outcome = "already-landed"
	Published     Outcome = "published"
	Conflicted    Outcome = "conflicted"
	Failed        Outcome = "failed"
)

// Result is a landing as scripts read it.
type Result struct {
	Spec    string  `json:"spec,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Branch holds the work, and Onto is the branch that takes it.
	Branch string `json:"branch"`
	Onto   string `json:"onto,omitempty"`
	// Commit is Onto's new tip, or the commit that was published.
	Commit string `json:"commit"`
	// LeftBehind counts the commits on which the work was built and which Onto
	// lacks. If there are any, the work was copied without them.
	LeftBehind int `json:"left_behind,omitempty"`
	// Rechecked is set when the checks ran again, on the merged tree.
	Rechecked bool     `json:"rechecked"`
	Conflicts []string `json:"conflicts,omitempty"`
	// Resolved are the files whose conflicts an author mended.
	Resolved []string  `json:"resolved,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Fix lists the commands that lead out of a conflict or a failure.
	Fix []string `json:"fix,omitempty"`
	// Debt names the criteria that were accepted and not met.
	Debt []string `json:"debt,omitempty"`
	URL  string   `json:"url,omitempty"`
	// HeldOut is set when the examiner's tests were asked for.
	HeldOut *AddedTests `json:"held_out_tests,omitempty"`
	// Notices are all that counts against the merge.
	Notices []event.MergeNotice `json:"notices"`
}

// Failure is a criterion that does not hold on the merged tree.
type Failure struct {
	Spec string `json:"spec"`
	event.Result
}

// Blocked reports whether the user has to mend something first.
func (r Result) Blocked() bool { return r.Outcome == Conflicted || r.Outcome == Failed }

// source is a checked branch that is to land.
type source struct {
	branch, tip string
	// upstream are the newest commits of the branch that are not its own work.
	upstream []string
	// squashes is the folder of refs that remember which tips were squashed.
	squashes string
	// summary is the message of a squash.
	summary string
	// spare are files of which the user's uncommitted version stays in the checkout.
	spare []string
	// recheck returns what does not hold on a commit that joins the work to the user's.
	recheck func(ctx context.Context, commit string) ([]Failure, error)
	// resume is the command that takes up new commits on the branch, if there is one.
	resume string
	// plans are those of the SPECs whose work it holds.
	plans []*planUpdate
}

// landing is one attempt to bring a source to the user's branch.
type landing struct {
	source
	Options
	repo *git.Repo
	// onto is the user's branch, and head its tip.
	onto, head string
	// leftBehind counts the upstream commits that onto lacks, and must not get.
	leftBehind int
	// copied is set when new commits bring the work, so that history will not show that tip has landed.
	copied bool
}

func newLanding(ctx context.Context, repo *git.Repo, branch string, o Options) (l *landing, err error) {
	l = &landing{Options: o, repo: repo}
	if l.onto, l.head, err = repo.Checkout.LandingBranch(ctx); err != nil {
		return nil, err
	}
	if l.onto == branch {
		return nil, problem.Input("%s is checked out, and cannot land on itself", branch).Fix("git switch BRANCH")
	}
	return l, nil
}

func (l *landing) land(ctx context.Context, from source) (Result, error) {
	l.source = from
	merged, err := l.merge(ctx)
	result := Result{Branch: l.branch, Onto: l.onto, Commit: l.head, LeftBehind: l.leftBehind}
	switch {
	case err != nil:
		return Result{}, err
	case len(merged.Conflicts) > 0:
		result.Outcome, result.Conflicts, result.Fix = Conflicted, merged.Conflicts, l.mendByHand()
		return result, nil
	case merged.Commit == l.head:
		result.Outcome = AlreadyLanded
		return result, l.repo.Checkout.TidyLanding(ctx)
	}

	advance := git.Advance{Branch: l.onto, From: l.head, To: merged.Commit, Reason: "lead land: " + l.branch, Spare: l.spare}
	if result.Rechecked, result.Failures, err = l.check(ctx, advance); err != nil {
		return Result{}, err
	}
	if len(result.Failures) > 0 {
		result.Outcome = Failed
		result.Fix, err = l.mendOnBranch(ctx, merged.Commit)
		return result, err
	}
	if merged.Commit, err = l.withPlans(ctx, merged.Commit); err != nil {
		return Result{}, err
	}
	if advance.To = merged.Commit; l.copied {
		// The ref counts only once the user's branch holds its commit, so a crash between the two does no harm.
		if err := l.repo.Refs.Update(ctx, git.RefUpdate{Name: l.squashes + l.tip, Old: git.Any, New: merged.Commit}); err != nil {
			return Result{}, err
		}
	}
	result.Outcome, result.Commit = Landed, merged.Commit
	return result, l.repo.Checkout.Advance(ctx, advance)
}

// merge returns the user's branch with the work on it, which is the branch as
// it stands if it has the work already.
func (l *landing) merge(ctx context.Context) (git.Merged, error) {
	if landed, err := l.repo.History.IsAncestor(ctx, l.tip, l.head); landed || err != nil {
		return git.Merged{Commit: l.head}, err
	}
	squashed, err := l.lastSquashed(ctx)
	if err != nil || squashed == l.tip {
		return git.Merged{Commit: l.head}, err
	}
	known, without := []string{l.head}, l.upstream
	if squashed != "" {
		known, without = append(known, squashed), append(slices.Clone(without), squashed)
	}
	if l.leftBehind, err = lacking(ctx, l.repo, l.upstream, known...); err != nil {
		return git.Merged{}, err
	}
	message := cmp.Or(l.Message, l.summary)
	l.copied = l.Squash || squashed != "" || l.leftBehind > 0
	switch {
	case !l.copied:
		return l.repo.Merges.Join(ctx, l.head, l.tip, cmp.Or(l.Message, fmt.Sprintf("Merge branch '%s'", l.branch)))
	case l.Squash || squashed != "": // After a squash, a merge would bring back the commits that it replaced.
		return l.repo.Merges.Apply(ctx, l.head, l.tip, without, message)
	default:
		return l.repo.Merges.Replay(ctx, l.head, l.tip, without, message)
	}
}

// lastSquashed returns the newest commit of the work that reached the user's
// branch in a squash, or "".
func (l *landing) lastSquashed(ctx context.Context) (string, error) {
	refs, err := l.repo.Refs.List(ctx, l.squashes)
	if err != nil {
		return "", err
	}
	var last string
	for _, ref := range refs {
		tip := ref.Name[len(l.squashes):]
		counts, err := l.allAncestors(ctx, [2]string{ref.Commit, l.head}, [2]string{tip, l.tip}, [2]string{cmp.Or(last, tip), tip})
		if err != nil {
			return "", err
		}
		if counts {
			last = tip
		}
	}
	return last, nil
}

// allAncestors reports whether in each pair the second descends from the first.
func (l *landing) allAncestors(ctx context.Context, pairs ...[2]string) (bool, error) {
	for _, pair := range pairs {
		if is, err := l.repo.History.IsAncestor(ctx, pair[0], pair[1]); !is {
			return false, err
		}
	}
	return true, nil
}

// check runs the checks again unless the merged tree is the one that they passed on.
func (l *landing) check(ctx context.Context, a git.Advance) (ran bool, failures []Failure, err error) {
	changes, err := l.repo.Diffs.Changes(ctx, l.tip, a.To)
	if err != nil || len(changes) == 0 {
		return false, nil, err
	}
	// The checks may be slow, so the user hears first of a file that is in the way.
	if err := l.repo.Checkout.CanAdvance(ctx, a); err != nil {
		return false, nil, err
	}
	if l.Progress != nil {
		l.Progress(fmt.Sprintf("%s has moved (%s); checking the merged tree", l.onto, text.Count(len(changes), "file")))
	}
	failures, err = l.recheck(ctx, a.To)
	return true, failures, err
}

// mendByHand returns the commands that bring the work's branch up to the user's, in a worktree of its own.
func (l *landing) mendByHand() []string {
	dir, update := text.ShellWord(l.repo.Top+"-merge"), "merge "+text.ShellWord(l.onto)+"   # mend it there, and commit"
	if l.leftBehind > 0 && l.resume != "" {
		update = fmt.Sprintf("rebase --onto %s %.12s   # mend it there, and continue", text.ShellWord(l.onto), l.upstream[len(l.upstream)-1])
	}
	return l.thenResume("git worktree add "+dir+" "+l.branch, "git -C "+dir+" "+update, "git worktree remove "+dir)
}

// mendOnBranch returns the commands that put the tree that failed on the work's
// branch, where an author can mend it.
func (l *landing) mendOnBranch(ctx context.Context, failed string) ([]string, error) {
	if l.resume == "" {
		return l.mendByHand(), nil
	}
	if l.leftBehind == 0 {
		merged, err := l.repo.Merges.Join(ctx, l.tip, l.head, fmt.Sprintf("Merge branch '%s' into %s", l.onto, l.branch))
		if err != nil || len(merged.Conflicts) > 0 {
			return l.mendByHand(), err
		}
		failed = merged.Commit
	}
	return l.thenResume(fmt.Sprintf("git branch -f %s %.12s", l.branch, failed)), nil
}

func (l *landing) thenResume(commands ...string) []string {
	return slices.DeleteFunc(append(commands, l.resume), func(command string) bool { return command == "" })
}
