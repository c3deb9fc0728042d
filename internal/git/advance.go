package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"lead/internal/disk"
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
func (co *Checkout) LandingBranch(ctx context.Context) (branch, tip string, err error) {
	for _, operation := range []struct{ marker, name string }{
		{"MERGE_HEAD", "merge"}, {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if disk.Exists(filepath.Join(co.repo.gitDir, operation.marker)) {
			return "", "", problem.Blocked("a %s is under way in %s", operation.name, co.repo.Top).Fix("git %[1]s --continue, or git %[1]s --abort", operation.name)
		}
	}
	if branch, err = co.repo.Refs.Branch(ctx); err != nil {
		return "", "", err
	}
	if branch == "" {
		return "", "", problem.Input("HEAD is detached, so there is no branch to land on").Fix("git switch BRANCH")
	}
	tip, err = co.repo.Refs.Head(ctx)
	return branch, tip, err
}

// CanAdvance returns the problem that would stop Advance, and changes nothing.
func (co *Checkout) CanAdvance(ctx context.Context, a Advance) error {
	_, err := co.planAdvance(ctx, a, co.landingWasKilled())
	return err
}

// Advance moves the user's checkout as a fast-forward does. Their uncommitted
// and staged changes stay, and if one is in the way nothing moves. A failure is
// undone; after a kill, the same call finishes the job.
func (co *Checkout) Advance(ctx context.Context, a Advance) error {
	return co.repo.withLock(ctx, "land.lock", func() error {
		resumed := co.landingWasKilled()
		if err := co.lockIndex(); err != nil {
			return err
		}
		defer os.Remove(co.indexLock())
		branch, tip, err := co.LandingBranch(ctx)
		if err != nil {
			return err
		}
		if branch != a.Branch || tip != a.From {
			return problem.Blocked("%w: the checkout is no longer on %s at %.7s", ErrRefMoved, a.Branch, a.From).Fix("run the same command again")
		}
		steps, err := co.planAdvance(ctx, a, resumed)
		if err != nil {
			return err
		}
		// Ctrl-C waits for the few moments in which the checkout is half moved.
		return co.advance(context.WithoutCancel(ctx), a, steps)
	})
}

// TidyLanding removes what an Advance left that was killed after its last step.
func (co *Checkout) TidyLanding(ctx context.Context) error {
	if !co.landingWasKilled() {
		return nil
	}
	return co.repo.withLock(ctx, "land.lock", func() error {
		if co.holdsIndexLock() {
			return errors.Join(os.RemoveAll(co.landingMark()), os.Remove(co.indexLock()))
		}
		return os.RemoveAll(co.landingMark())
	})
}

// indexLockMark tells the lead's lock on the user's index from git's.
const indexLockMark = "lead land\n"

func (co *Checkout) indexLock() string { return filepath.Join(co.repo.gitDir, "index.lock") }

// landingMark exists from the first change to the user's files until the last.
// It is apart from the index's lock, which git tells users to delete.
func (co *Checkout) landingMark() string { return filepath.Join(co.repo.gitDir, "lead-landing") }

func (co *Checkout) landingWasKilled() bool {
	return co.holdsIndexLock() || disk.Exists(co.landingMark())
}

func (co *Checkout) holdsIndexLock() bool {
	held, _ := os.ReadFile(co.indexLock())
	return string(held) == indexLockMark
}

// lockIndex takes git's lock on the user's index, or takes over that of a killed landing.
func (co *Checkout) lockIndex() error {
	if co.holdsIndexLock() {
		return nil
	}
	// A link appears with its content, so no kill leaves an unmarked lock.
	mark := filepath.Join(co.repo.gitDir, "lead-index-lock")
	if err := disk.ReplaceFile(mark, []byte(indexLockMark)); err != nil {
		return err
	}
	defer os.Remove(mark)
	err := os.Link(mark, co.indexLock())
	if errors.Is(err, fs.ErrExist) {
		return problem.Blocked("another git command is using %s", co.repo.Top).Fix("wait for it, or if none is running: rm %s", text.ShellWord(co.indexLock()))
	}
	return err
}

// advance changes files, then the index, then the branch. Until the last of
// these, planAdvance finds each path as it is in a.From or in a.To.
func (co *Checkout) advance(ctx context.Context, a Advance, steps []step) error {
	work := co.landingMark()
	index, before, after := filepath.Join(co.repo.gitDir, "index"), filepath.Join(work, "before"), filepath.Join(work, "after")
	if err := errors.Join(os.MkdirAll(work, 0o777), os.RemoveAll(after+".lock"), os.RemoveAll(before+".lock")); err != nil {
		return problem.ExplainFullDisk(err)
	}
	if err := errors.Join(copyWithTime(index, before), copyWithTime(index, after)); err != nil {
		return problem.ExplainFullDisk(errors.Join(err, os.RemoveAll(work)))
	}
	g := co.repo.User().Set("core.splitIndex=false", "submodule.recurse=false")
	err := co.writeFiles(ctx, g.Index(after), a, steps)
	if err == nil {
		err = os.Rename(after, index)
	}
	if err == nil {
		err = co.moveHead(ctx, a)
	}
	if err != nil {
		if undoErr := errors.Join(co.undoFiles(ctx, g.Index(before), steps), os.Rename(before, index)); undoErr != nil {
			return problem.Failure("landing stopped half way (%w) and could not be undone: %w", err, undoErr).Fix("remove the cause; the same command then finishes it")
		}
		err = problem.Failure("nothing was landed: %w", err)
	}
	return errors.Join(err, os.RemoveAll(work))
}

func (co *Checkout) moveHead(ctx context.Context, a Advance) error {
	for _, lock := range []string{filepath.Join(co.repo.CommonDir, BranchPrefix+a.Branch+".lock"), filepath.Join(co.repo.gitDir, "HEAD.lock")} {
		if err := removeStaleLock(lock); err != nil {
			return err
		}
	}
	return co.repo.User().Do(ctx, "update-ref", "-m", a.Reason, "HEAD", a.To, a.From)
}

// writeFiles has git move the checkout, from a start in which the paths that
// stay as they are have moved already.
func (co *Checkout) writeFiles(ctx context.Context, g Command, a Advance, steps []step) error {
	var entries []string
	var deleted, written []byte
	for _, s := range steps {
		switch {
		case s.leave && s.New == "":
			deleted = fmt.Appendf(deleted, "D %s\n", quotePath(s.Path))
		case s.leave:
			written = fmt.Appendf(written, "M %s %s\n", s.New, quotePath(s.Path))
		}
		if s.cutShort {
			if err := os.Remove(filepath.Join(co.repo.Top, s.Path)); err != nil {
				return err
			}
		}
		if want := s.indexBeforeWrite(); want != s.staged {
			entries = append(entries, co.repo.IndexInfo(want, s.Path))
		}
	}
	if err := g.InputList(entries).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	if err := g.Do(ctx, "update-index", "-q", "--refresh"); err != nil && !AnsweredNo(err) {
		return err
	}
	from, err := co.repo.Commits.importCommit(ctx, a.From, "What needs no writing", append(deleted, written...))
	if err != nil {
		return err
	}
	return g.Do(ctx, "read-tree", "-m", "-u", from, a.To)
}

// undoFiles puts back the files that writeFiles may have reached.
func (co *Checkout) undoFiles(ctx context.Context, g Command, steps []step) error {
	var restore []string
	for _, s := range steps {
		switch {
		case s.leave:
		case s.Old != "" && s.onDisk == s.Old:
			restore = append(restore, s.Path)
		case s.New != "" && disk.FileInTheWay(co.repo.Top, s.Path) == "":
			_ = os.Remove(filepath.Join(co.repo.Top, s.Path)) // It may never have been written.
			disk.RemoveEmptyParents(co.repo.Top, s.Path)
		}
	}
	return g.InputList(restore).Do(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
}
