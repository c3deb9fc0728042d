package workspace

import (
	"slices"
	"time"
)

// Walking a large worktree is most of what a reset costs. When the last holder
// could say where the tree may differ from its commit, the reset looks only there.
const (
	// suspectsLast is short because nothing guards an idle tree from, say, a cache cleaner.
	suspectsLast = 30 * time.Second
	// Beyond mostSuspects, walking everything is as quick.
	mostSuspects = 200
)

// suspects are the only paths at or below which a tree may differ from its
// manifest. Nil means that any may.
type suspects struct {
	paths pathSet
	// reset tells which use of the slot they describe.
	reset, released time.Time
}

// Expose declares that something is about to write anywhere in the tree. It is
// safe for concurrent use.
func (t *Tree) Expose() { t.suspects.Store(nil) }

// Vouch is the holder's word, just before Release, that nothing was able to
// write in the tree except to omitted paths or after a call of Expose.
func (t *Tree) Vouch() {
	known := t.suspects.Swap(nil)
	if known == nil {
		return
	}
	if paths := slices.Concat(known.paths, t.slot.state.Omitted); len(paths) <= mostSuspects {
		t.repo.vouched.Store(t.Slot, &suspects{paths, t.slot.state.UsedAt, time.Now()})
	}
}

// takeSuspects returns what the last holder vouched for, if that was in this
// process and a moment ago.
func (t *Tree) takeSuspects() *suspects {
	stored, _ := t.repo.vouched.LoadAndDelete(t.Slot)
	known, ok := stored.(*suspects)
	if !ok || !known.reset.Equal(t.slot.state.UsedAt) || time.Since(known.released) > suspectsLast {
		return nil
	}
	return known
}

func suspectsIn(d drift) *suspects {
	paths := slices.Clone(d.missing)
	for _, f := range slices.Concat(d.changed, d.strays) {
		paths = append(paths, f.path)
	}
	return &suspects{paths: paths}
}

// reach reports whether a path is a suspect, or lies above or below one.
func (s *suspects) reach(name string) bool {
	return s == nil || s.paths.covers(name) || s.paths.leadsTo(name)
}

// unlessLinked returns nil if a write to a suspect could have followed a link to elsewhere.
func (s *suspects) unlessLinked(m manifest) *suspects {
	if slices.ContainsFunc(m, func(e entry) bool { return e.mode == symlinkMode && s.reach(e.path) }) {
		return nil
	}
	return s
}
