package site

import (
	"context"

	"lead/internal/site/deps"
)

// Prepare readies worktrees for the first authors in the background, so that their Open is quick.
// Those of earlier calls count. It reports nothing: that Open meets any fault again.
func (s *Sites) Prepare(ctx context.Context, commit string, authors int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.begun < min(authors, cap(s.prepared)); s.begun++ {
		s.background.Go(func() {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(s.closing, cancel)()
			if site, err := s.open(ctx, Request{Use: Write, Commit: commit}); err == nil {
				_ = site.Close()
			}
			s.prepared <- struct{}{}
		})
	}
}

// awaitPrepared waits for a worktree that is being prepared, which is quicker than to make another.
func (s *Sites) awaitPrepared(ctx context.Context) {
	s.mu.Lock()
	due := s.claimed < s.begun
	s.claimed = min(s.claimed+1, s.begun)
	s.mu.Unlock()
	if due {
		select {
		case <-s.prepared:
		case <-ctx.Done():
		}
	}
}

// NeedSetUp reports whether a site of the commit may need more than its files, so that to open one could fail.
func (s *Sites) NeedSetUp(ctx context.Context, commit string) bool {
	files, err := s.filesOf(ctx, commit)
	project := deps.Project{Files: files, Root: s.fromTop(".")}
	return err != nil || s.cfg.Setup != "" || len(s.cfg.Services) > 0 || len(project.ManifestDirs()) > 0
}
