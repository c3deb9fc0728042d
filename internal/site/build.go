package site

import (
	"errors"
	"sync"

	"lead/internal/disk"
	"lead/internal/site/deps"
)

// Cargo and Maven compile into the worktree, and judge what is up to date by files' times.
// So checks of one commit can share a build, as long as no other file of the tree has changed.

// BeginBuild records the worktree as it is before the first command that may write it.
func (s *Site) BeginBuild() {
	// A service holds state that only a new site would be rid of.
	if s.build == nil && len(s.buildFolders) > 0 && len(s.services) == 0 {
		if build, err := deps.BeginBuild(s.Tree.Top, s.buildFolders); err == nil {
			s.build = build
		}
	}
}

// MayHoldBuild reports whether it is worth keeping the site for Renew.
func (s *Site) MayHoldBuild() bool { return s.build != nil }

// Renew makes the site as it was when it was opened, apart from what a tool has
// compiled in it. If it reports false, the site is good for nothing but Close.
func (s *Site) Renew(tool deps.Tool) bool {
	if s.build == nil || !portFree(s.lease.port) || !s.build.KeepOnlyCompiled(tool) {
		return false
	}
	s.warmed = new(sync.Once)
	return errors.Join(s.rememberGoVariants(), disk.RemoveAll(s.Temp), disk.RemoveAll(s.Home), s.makeFolders(s.lease.dir)) == nil
}
