package worktree

import (
	"slices"
	"time"

	"lead/internal/git"
)

// Walking a large worktree is most of what a reset costs. When the last holder
// could say where the tree may differ from its commit, the reset looks only there.
const (
	// dirtyPathsLast is short because nothing guards an idle tree from, say, a cache cleaner.
	dirtyPathsLast = 30 * time.Second
	// Beyond maxDirtyPaths, walking everything is as quick.
	maxDirtyPaths = 200
)

// dirtyPaths are the only paths at or below which a tree may differ from its
// manifest. Nil means that any may.
type dirtyPaths struct {
	paths git.PathSet
	// reset tells which use of the slot they describe.
	reset, released time.Time
}

// MarkDirty declares that something is about to write anywhere in the tree. It is
// safe for concurrent use.
func (t *Tree) MarkDirty() { t.dirty.Store(nil) }

// ConfirmNoOtherWrites lets the next reset skip most of the tree. Call it just
// before Release, and only if every write to the tree was to an omitted path or
// followed a call of MarkDirty.
func (t *Tree) ConfirmNoOtherWrites() {
	known := t.dirty.Swap(nil)
	if known == nil {
		return
	}
	if paths := slices.Concat(known.paths, t.slot.state.Omitted); len(paths) <= maxDirtyPaths {
		t.pool.dirtyBySlot.Store(t.Slot, &dirtyPaths{paths, t.slot.state.UsedAt, time.Now()})
	}
}

// takeDirtyPaths returns what the last holder confirmed, if that was in this
// process and a moment ago.
func (t *Tree) takeDirtyPaths() *dirtyPaths {
	stored, _ := t.pool.dirtyBySlot.LoadAndDelete(t.Slot)
	known, ok := stored.(*dirtyPaths)
	if !ok || !known.reset.Equal(t.slot.state.UsedAt) || time.Since(known.released) > dirtyPathsLast {
		return nil
	}
	return known
}

func dirtyPathsIn(d drift) *dirtyPaths {
	paths := slices.Clone(d.missing)
	for _, f := range slices.Concat(d.changed, d.untracked) {
		paths = append(paths, f.path)
	}
	return &dirtyPaths{paths: paths}
}

// reach reports whether a path is dirty, or lies above or below one.
func (d *dirtyPaths) reach(name string) bool {
	return d == nil || d.paths.Covers(name) || d.paths.LeadsTo(name)
}

// unlessLinked returns nil if a write to a dirty path could have followed a link to elsewhere.
func (d *dirtyPaths) unlessLinked(m manifest) *dirtyPaths {
	if slices.ContainsFunc(m, func(e entry) bool { return e.mode == symlinkMode && d.reach(e.path) }) {
		return nil
	}
	return d
}
