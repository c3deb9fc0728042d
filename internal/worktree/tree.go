package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/problem"
)

// Tree is a worktree of the pool. It is not safe for concurrent use.
type Tree struct {
	// Top is the worktree, and Dir the project's root in it.
	Top, Dir string
	// Slot is a small number that no other worktree of the repository has.
	Slot int
	// GitDir is what git uses inside the worktree. It borrows the objects in
	// the repository's CommonDir. Both have to be readable there; the lead
	// trusts nothing in GitDir.
	GitDir string
	// Private is a folder outside the worktree for the caller's notes on what
	// it keeps. It is emptied whenever the kept paths are lost.
	Private string

	pool    *Pool
	repo    *git.Repo
	slot    *slot
	leftOut []LeftOut
	savedTo string
	saved   Saved
	// dirty is what the last reset or snapshot found. MarkDirty makes it nil.
	dirty atomic.Pointer[dirtyPaths]
}

func (p *Pool) tree(s *slot) *Tree {
	top := filepath.Join(s.dir, "w", s.state.Name)
	return &Tree{
		Top: top, Dir: filepath.Join(top, p.repo.Prefix), Slot: s.number,
		GitDir: s.file("git"), Private: s.file("private"), pool: p, repo: p.repo, slot: s,
	}
}

// Commit is the commit of the last reset.
func (t *Tree) Commit() string { return t.slot.state.Commit }

// Release returns the tree to the pool. It may be called twice.
func (t *Tree) Release() error { return t.slot.lock.Unlock() }

// Keep replaces the list of untracked files and folders that resets spare and
// snapshots leave out, such as installed dependencies. The list stays with the
// worktree for its next holder.
func (t *Tree) Keep(paths ...string) error {
	t.MarkDirty() // What is no longer kept must go with the next reset.
	t.slot.state.Kept = t.repo.AllFromRoot(paths)
	return t.slot.save()
}

// Kept returns the list that Keep set.
func (t *Tree) Kept() []string { return t.repo.AllToRoot(t.slot.state.Kept) }

// Omit adds files and folders, tracked or not, whose changes no snapshot
// takes. The next reset undoes those changes and empties the list.
func (t *Tree) Omit(paths ...string) error {
	t.slot.state.Omitted = append(t.slot.state.Omitted, t.repo.AllFromRoot(paths)...)
	return t.slot.save()
}

// MarkUnsaved declares that the tree holds unsaved work from now until Snapshot.
// Whoever finds it in that state first saves it to ref, as a commit on parent.
func (t *Tree) MarkUnsaved(ref, parent string) error {
	t.slot.state.Unsaved = &unsavedWork{Ref: ref, Parent: parent, PID: os.Getpid()}
	return t.slot.save()
}

// saveUnsaved saves all that a reset would destroy. The mark stays on a tree that a
// person has had, since they may change more before that reset.
func (t *Tree) saveUnsaved(ctx context.Context) error {
	state := &t.slot.state
	t.noteVisit()
	switch err := t.commitUnsaved(ctx); {
	case err != nil:
		return err
	case state.Visit != "":
		return errors.Join(t.slot.save(), t.savePersonal(ctx, t.savedTo != ""))
	case state.Unsaved == nil:
		return nil
	}
	state.Unsaved = nil
	return t.slot.save()
}

// commitUnsaved puts unsaved work on its ref.
func (t *Tree) commitUnsaved(ctx context.Context) error {
	g := t.slot.state.Unsaved
	if g == nil {
		return nil
	}
	// The parent is gone when another repository has taken this one's path.
	_, known, err := t.repo.Refs.Resolve(ctx, g.Parent)
	if err == nil && known && disk.Exists(t.Top) {
		var commit string
		commit, err = t.commitWork(ctx, g.Parent, "Keep the work of an interrupted agent")
		if err == nil && commit != g.Parent {
			t.savedTo = g.Ref
			err = t.repo.Refs.Update(ctx, git.RefUpdate{Name: g.Ref, Old: git.Any, New: commit})
		}
	}
	if err != nil {
		return fmt.Errorf("saving the work in %s to %s: %w", t.Top, g.Ref, err)
	}
	return nil
}

// Reset makes the tree exactly commit, apart from the kept paths. Unsaved
// work is saved first.
func (t *Tree) Reset(ctx context.Context, commit string) error {
	commit, err := t.repo.Refs.CommitID(ctx, commit)
	if err != nil {
		return err
	}
	if err := t.saveUnsaved(ctx); err != nil {
		return err
	}
	state := &t.slot.state
	defer t.pool.priority.enter(ctx)()
	from, known := state.Commit, t.takeDirtyPaths()
	t.MarkDirty()
	state.Commit, state.Omitted, state.UsedAt = "", nil, time.Now()
	state.Unsaved, state.Visit, state.Given = nil, "", nil
	if err := t.slot.save(); err != nil {
		return err
	}
	if err := t.fill(ctx, from, commit, known); err != nil {
		return problem.ExplainFullDisk(fmt.Errorf("checking out %.7s in %s: %w", commit, t.Top, err))
	}
	if err := errors.Join(t.writeView(ctx, commit), os.MkdirAll(t.Dir, 0o777), os.MkdirAll(t.Private, 0o700)); err != nil {
		return problem.ExplainFullDisk(err)
	}
	state.Commit = commit
	if from == "" {
		state.FillTook = time.Since(state.UsedAt)
	}
	t.dirty.Store(&dirtyPaths{})
	return t.saveAfterClockTick()
}

func (t *Tree) fill(ctx context.Context, from, commit string, known *dirtyPaths) error {
	c, err := t.checkout(ctx)
	if err != nil {
		return err
	}
	c.dirty = known
	err = c.moveTo(ctx, from, commit)
	if err == nil || ctx.Err() != nil || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	// Whatever stood in the way goes with the rest of the slot.
	t.slot.state.Kept, c.kept = nil, nil
	if err := errors.Join(t.slot.wipe(), t.slot.save(), t.repo.Remotes.FetchMissing(ctx, commit)); err != nil {
		return err
	}
	return c.refill(ctx, commit)
}

func (t *Tree) checkout(ctx context.Context) (checkout, error) {
	g, err := t.repo.Isolated(ctx)
	return checkout{pool: t.pool, repo: t.repo, git: t.repo.WithLFS(g), top: t.Top, index: t.slot.file("index"), source: t.repo.Top, kept: t.slot.state.Kept}, err
}

// saveAfterClockTick saves the state once the file system's clock has ticked past the
// checkout. Until then a write could leave a file's stamp as it was.
func (t *Tree) saveAfterClockTick() error {
	index, err := os.Stat(t.slot.file("index"))
	if err != nil {
		return err
	}
	for {
		if err := t.slot.save(); err != nil {
			return err
		}
		now, err := os.Stat(t.slot.file("state.json"))
		if err != nil || !now.ModTime().Equal(index.ModTime()) {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}

// Untracked lists what the tree holds beyond its commit and its kept paths,
// ignored or not. A folder stands for all that is in it.
func (t *Tree) Untracked(ctx context.Context) ([]string, error) {
	c, err := t.checkout(ctx)
	if err != nil {
		return nil, err
	}
	m, err := c.manifest()
	if err != nil {
		return nil, err
	}
	d, err := scan(c.top, m, c.kept, nil)
	var names []string
	for _, f := range d.untracked {
		if f.path != ".git" {
			names = append(names, t.repo.ToRoot(f.path))
		}
	}
	return names, err
}
