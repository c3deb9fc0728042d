package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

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

	repo      *Repo
	slot      *slot
	leftOut   []LeftOut
	rescuedTo string
	// suspects is what the last reset or snapshot left, until Expose.
	suspects atomic.Pointer[suspects]
}

func (r *Repo) tree(s *slot) *Tree {
	top := filepath.Join(s.dir, "w", s.state.Name)
	return &Tree{
		Top: top, Dir: filepath.Join(top, r.prefix), Slot: s.number,
		GitDir: s.file("git"), Private: s.file("private"), repo: r, slot: s,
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
	t.Expose() // What is no longer kept is now a stray.
	t.slot.state.Kept = t.repo.allFromRoot(paths)
	return t.slot.save()
}

// Kept returns the list that Keep set.
func (t *Tree) Kept() []string { return t.repo.allToRoot(t.slot.state.Kept) }

// Omit adds files and folders, tracked or not, whose changes no snapshot
// takes. The next reset undoes those changes and empties the list.
func (t *Tree) Omit(paths ...string) error {
	t.slot.state.Omitted = append(t.slot.state.Omitted, t.repo.allFromRoot(paths)...)
	return t.slot.save()
}

// Guard declares that the tree holds unsaved work from now until Snapshot.
// Whoever finds it in that state first saves it to ref, as a commit on parent.
func (t *Tree) Guard(ref, parent string) error {
	t.slot.state.Guard = &guard{Ref: ref, Parent: parent, PID: os.Getpid()}
	return t.slot.save()
}

// saveGuarded puts unsaved work on its ref, and lifts the guard.
func (t *Tree) saveGuarded(ctx context.Context) error {
	g := t.slot.state.Guard
	if g == nil {
		return nil
	}
	// The parent is gone when another repository has taken this one's path.
	_, known, err := t.repo.Resolve(ctx, g.Parent)
	if err == nil && known && exists(t.Top) {
		var commit string
		commit, err = t.commitWork(ctx, g.Parent, "Keep the work of an interrupted agent")
		if err == nil && commit != g.Parent {
			t.rescuedTo = g.Ref
			err = t.repo.UpdateRefs(ctx, RefUpdate{Name: g.Ref, Old: Any, New: commit})
		}
	}
	if err != nil {
		return fmt.Errorf("saving the work in %s to %s: %w", t.Top, g.Ref, err)
	}
	t.slot.state.Guard = nil
	return t.slot.save()
}

// Reset makes the tree exactly commit, apart from the kept paths. Guarded
// work is saved first.
func (t *Tree) Reset(ctx context.Context, commit string) error {
	commit, err := t.repo.commitID(ctx, commit)
	if err != nil {
		return err
	}
	if err := t.saveGuarded(ctx); err != nil {
		return err
	}
	state := &t.slot.state
	from, known := state.Commit, t.takeSuspects()
	t.Expose()
	state.Commit, state.Omitted, state.UsedAt = "", nil, time.Now()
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
	t.suspects.Store(&suspects{})
	return t.settle()
}

func (t *Tree) fill(ctx context.Context, from, commit string, known *suspects) error {
	c, err := t.checkout(ctx)
	if err != nil {
		return err
	}
	c.suspects = known
	err = c.moveTo(ctx, from, commit)
	if err == nil || ctx.Err() != nil || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	// Whatever stood in the way goes with the rest of the slot.
	t.slot.state.Kept, c.kept = nil, nil
	if err := errors.Join(t.slot.wipe(), t.slot.save(), t.repo.fetchMissing(ctx, commit)); err != nil {
		return err
	}
	return c.refill(ctx, commit)
}

func (t *Tree) checkout(ctx context.Context) (checkout, error) {
	g, err := t.repo.sealedGit(ctx)
	return checkout{repo: t.repo, git: t.repo.withLFS(g), top: t.Top, index: t.slot.file("index"), source: t.repo.Top, kept: t.slot.state.Kept}, err
}

// settle saves the state once the file system's clock has ticked past the
// checkout. Until then a write could leave a file's stamp as it was.
func (t *Tree) settle() error {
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
