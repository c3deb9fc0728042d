package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"lead/internal/problem"
	"lead/internal/text"
)

// Advance is a move of the user's branch, with their index and files.
type Advance struct {
	// Branch is the short name of the branch that they have checked out.
	Branch   string
	From, To string
	// Reason is for the reflog.
	Reason string
	// Spare are files and folders in which the user's uncommitted version
	// stays on disk, where elsewhere it would stand in the way.
	Spare []string
}

// LandingBranch returns the branch that the user has checked out and its tip,
// or says why nothing can land there now.
func (r *Repo) LandingBranch(ctx context.Context) (branch, tip string, err error) {
	for _, operation := range []struct{ marker, name string }{
		{"MERGE_HEAD", "merge"}, {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(r.gitDir, operation.marker)) {
			return "", "", problem.Blocked("a %s is under way in %s", operation.name, r.Top).Fix("git %[1]s --continue, or git %[1]s --abort", operation.name)
		}
	}
	if branch, err = r.Branch(ctx); err != nil {
		return "", "", err
	}
	if branch == "" {
		return "", "", problem.Input("HEAD is detached, so there is no branch to land on").Fix("git switch BRANCH")
	}
	tip, err = r.Head(ctx)
	return branch, tip, err
}

// CanAdvance returns the problem that would stop Advance, and changes nothing.
func (r *Repo) CanAdvance(ctx context.Context, a Advance) error {
	_, err := r.planAdvance(ctx, a, r.landingWasKilled())
	return err
}

// Advance moves the user's checkout as a fast-forward does. Their uncommitted
// and staged changes stay, and if one is in the way nothing moves. A failure is
// undone; after a kill, the same call finishes the job.
func (r *Repo) Advance(ctx context.Context, a Advance) error {
	return r.withLock(ctx, "land.lock", func() error {
		resumed := r.landingWasKilled()
		if err := r.lockIndex(); err != nil {
			return err
		}
		defer os.Remove(r.indexLock())
		branch, tip, err := r.LandingBranch(ctx)
		if err != nil {
			return err
		}
		if branch != a.Branch || tip != a.From {
			return problem.Blocked("%w: the checkout is no longer on %s at %.7s", ErrRefMoved, a.Branch, a.From).Fix("run the same command again")
		}
		steps, err := r.planAdvance(ctx, a, resumed)
		if err != nil {
			return err
		}
		// Ctrl-C waits for the few moments in which the checkout is half moved.
		return r.advance(context.WithoutCancel(ctx), a, steps)
	})
}

// TidyLanding removes what an Advance left that was killed after its last step.
func (r *Repo) TidyLanding(ctx context.Context) error {
	if !r.landingWasKilled() {
		return nil
	}
	return r.withLock(ctx, "land.lock", func() error {
		if r.holdsIndexLock() {
			return errors.Join(os.RemoveAll(r.landingMark()), os.Remove(r.indexLock()))
		}
		return os.RemoveAll(r.landingMark())
	})
}

// indexLockMark tells the lead's lock on the user's index from git's.
const indexLockMark = "lead land\n"

func (r *Repo) indexLock() string { return filepath.Join(r.gitDir, "index.lock") }

// landingMark exists from the first change to the user's files until the last.
// It is apart from the index's lock, which git tells users to delete.
func (r *Repo) landingMark() string { return filepath.Join(r.gitDir, "lead-landing") }

func (r *Repo) landingWasKilled() bool { return r.holdsIndexLock() || exists(r.landingMark()) }

func (r *Repo) holdsIndexLock() bool {
	held, _ := os.ReadFile(r.indexLock())
	return string(held) == indexLockMark
}

// lockIndex takes git's lock on the user's index, or takes over that of a killed landing.
func (r *Repo) lockIndex() error {
	if r.holdsIndexLock() {
		return nil
	}
	// A link appears with its content, so no kill leaves an unmarked lock.
	mark := filepath.Join(r.gitDir, "lead-index-lock")
	if err := ReplaceFile(mark, []byte(indexLockMark)); err != nil {
		return err
	}
	defer os.Remove(mark)
	err := os.Link(mark, r.indexLock())
	if errors.Is(err, fs.ErrExist) {
		return problem.Blocked("another git command is using %s", r.Top).Fix("wait for it, or if none is running: rm %s", text.ShellWord(r.indexLock()))
	}
	return err
}

// advance changes files, then the index, then the branch. Until the last of
// these, planAdvance finds each path as it is in a.From or in a.To.
func (r *Repo) advance(ctx context.Context, a Advance, steps []step) error {
	work := r.landingMark()
	index, before, after := filepath.Join(r.gitDir, "index"), filepath.Join(work, "before"), filepath.Join(work, "after")
	if err := errors.Join(os.MkdirAll(work, 0o777), os.RemoveAll(after+".lock"), os.RemoveAll(before+".lock")); err != nil {
		return problem.ExplainFullDisk(err)
	}
	if err := errors.Join(copyWithTime(index, before), copyWithTime(index, after)); err != nil {
		return problem.ExplainFullDisk(errors.Join(err, os.RemoveAll(work)))
	}
	g := r.user().set("core.splitIndex=false", "submodule.recurse=false")
	err := r.writeFiles(ctx, g.index(after), a, steps)
	if err == nil {
		err = os.Rename(after, index)
	}
	if err == nil {
		err = r.moveHead(ctx, a)
	}
	if err != nil {
		if undoErr := errors.Join(r.undoFiles(ctx, g.index(before), steps), os.Rename(before, index)); undoErr != nil {
			return problem.Failure("landing stopped half way (%w) and could not be undone: %w", err, undoErr).Fix("remove the cause; the same command then finishes it")
		}
		err = problem.Failure("nothing was landed: %w", err)
	}
	return errors.Join(err, os.RemoveAll(work))
}

func (r *Repo) moveHead(ctx context.Context, a Advance) error {
	for _, lock := range []string{filepath.Join(r.CommonDir, BranchPrefix+a.Branch+".lock"), filepath.Join(r.gitDir, "HEAD.lock")} {
		if err := removeStaleLock(lock); err != nil {
			return err
		}
	}
	return r.user().do(ctx, "update-ref", "-m", a.Reason, "HEAD", a.To, a.From)
}

// writeFiles has git move the checkout, from a start in which the paths that
// stay as they are have moved already.
func (r *Repo) writeFiles(ctx context.Context, g git, a Advance, steps []step) error {
	var entries []string
	var deleted, written []byte
	for _, s := range steps {
		switch {
		case s.leave && s.new == "":
			deleted = fmt.Appendf(deleted, "D %s\n", quotePath(s.path))
		case s.leave:
			written = fmt.Appendf(written, "M %s %s\n", s.new, quotePath(s.path))
		}
		if s.cutShort {
			if err := os.Remove(filepath.Join(r.Top, s.path)); err != nil {
				return err
			}
		}
		if want := s.indexBeforeWrite(); want != s.staged {
			entries = append(entries, r.indexInfo(want, s.path))
		}
	}
	if err := g.inputList(entries).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	if err := g.do(ctx, "update-index", "-q", "--refresh"); err != nil && !answeredNo(err) {
		return err
	}
	from, err := r.importCommit(ctx, a.From, "What needs no writing", append(deleted, written...))
	if err != nil {
		return err
	}
	return g.do(ctx, "read-tree", "-m", "-u", from, a.To)
}

// undoFiles puts back the files that writeFiles may have reached.
func (r *Repo) undoFiles(ctx context.Context, g git, steps []step) error {
	var restore []string
	for _, s := range steps {
		switch {
		case s.leave:
		case s.old != "" && s.onDisk == s.old:
			restore = append(restore, s.path)
		case s.new != "" && inTheWay(r.Top, s.path) == "":
			_ = os.Remove(filepath.Join(r.Top, s.path)) // It may never have been written.
			removeEmptyParents(r.Top, s.path)
		}
	}
	return g.inputList(restore).do(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
}
