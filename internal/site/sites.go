// Package site makes a pooled worktree a place to work in: dependencies, the
// user's untracked files, services, a port, a private home, and a sandbox policy.
package site

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/site/secret"
	"lead/internal/wait"
	"lead/internal/worktree"
)

// Use is what a site is for. It decides what can be written there.
type Use int

const (
	// Write is for an author.
	Write Use = iota
	// Read is for a role that only looks. Nothing is installed or started for it.
	Read
	// Check is for the lead's own commands. What they write goes with the next reset.
	Check
)

// pool names the worktrees that serve a use. A reader cannot write, and so may
// share those of checks.
func (u Use) pool() string {
	if u == Write {
		return "author"
	}
	return "check"
}

// Request asks for a site.
type Request struct {
	Use    Use
	Commit string
	// Extra are files or folders, relative to the project's root, that are copied
	// from the user's checkout and never reach a snapshot.
	Extra []string
	// Throwaway marks a commit that no later check builds on, so what it compiles to need not be shared.
	Throwaway bool
	// HeldOut asks for a worktree in which held-out tests are written or run, and Files are those of one test.
	HeldOut bool
	Files   []git.File
}

func (r Request) forAuthor() bool { return r.Use == Write && !r.HeldOut }

// Sites opens the sites of one repository. It is safe for concurrent use.
type Sites struct {
	repo     *git.Repo
	pool     *worktree.Pool
	cfg      config.Config
	box      *sandbox.Sandbox
	host     func() *host
	redactor secret.Redactor

	closing    context.Context //nolint:containedctx // It spans the life of Sites.
	startClose context.CancelFunc
	background sync.WaitGroup

	store deps.Store
	space *Space
	// failedSteps describes, by key, the dispensable installs that checks go without.
	failedSteps sync.Map

	includeMu sync.Mutex
	included  []string // nil until listed

	mu sync.Mutex
	// prepared gets a value as each worktree of Prepare is ready. Of those begun, some are claimed by an Open.
	prepared       chan struct{}
	begun, claimed int
	listed         listing
}

// New returns the sites of a pool. It touches nothing yet.
func New(pool *worktree.Pool, cfg config.Config, box *sandbox.Sandbox) *Sites {
	s := &Sites{repo: pool.Repo(), pool: pool, cfg: cfg, box: box, prepared: make(chan struct{}, config.MaxParallel)}
	s.store = deps.Store{Dir: installsDir(s.repo)}
	s.space = NewSpace(pool)
	s.host = sync.OnceValue(func() *host { return newHost(pool, cfg, &s.redactor) })
	s.closing, s.startClose = context.WithCancel(context.Background())
	s.redactor.LearnEnvironment(append(os.Environ(), "store="+cfg.Store))
	return s
}

// Close ends what Prepare started, and trims the pool and the caches. Open sites are closed by their holders.
func (s *Sites) Close() error {
	s.startClose()
	s.background.Wait()
	s.space.leave(context.Background())
	return nil
}

// Sandbox is the name of the sandbox in use.
func (s *Sites) Sandbox() string { return s.box.Name() }

// Guarantees is what that sandbox enforces.
func (s *Sites) Guarantees() sandbox.Guarantees { return s.box.Guarantees() }

// blocksAllWrites reports whether a command can change nothing at all in a folder that it may not write.
func (s *Sites) blocksAllWrites() bool { return s.Guarantees().Files && s.Guarantees().Metadata }

// Redact returns text without the secrets of the environment, of the files that
// worktrees were given and of agents, and without anything shaped like a token.
func (s *Sites) Redact(text []byte) []byte { return s.redactor.Redact(text) }

// Open returns a worktree at the commit, ready for use and the caller's alone
// until Close.
//
// If the commit's dependencies cannot be installed or a service does not come
// up, a Check fails with a *SetupError. An author gets the site all the same,
// since mending that may be the very task.
func (s *Sites) Open(ctx context.Context, req Request) (*Site, error) {
	if req.forAuthor() {
		s.awaitPrepared(ctx)
	}
	site, err := s.open(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := site.startServices(ctx); err != nil {
		return nil, errors.Join(err, site.Close())
	}
	return site, nil
}

// open makes a site without its services.
func (s *Sites) open(ctx context.Context, req Request) (*Site, error) {
	if !s.cfg.Sandbox.Network && s.box.Name() == sandbox.None {
		return nil, problem.Input("sandbox.network is off, and only a sandbox can enforce that").
			Fix("drop --no-sandbox, or set sandbox.network to true in %s", config.FileName)
	}
	// A policy can hide only what exists.
	if err := os.MkdirAll(s.repo.StateDir, 0o700); err != nil {
		return nil, err
	}
	if err := s.space.use(ctx); err != nil {
		return nil, err
	}
	acquire := s.pool.AcquireOrWait
	if req.Use == Write {
		acquire = s.pool.Acquire
	}
	if req.forAuthor() {
		ctx = worktree.Urgently(ctx)
	}
	acquired := wait.Announce(ctx, wait.Other, fmt.Sprintf("checking out %.7s in a worktree", req.Commit))
	tree, err := acquire(ctx, req.pool(), req.Commit)
	acquired()
	if err != nil {
		return nil, err
	}
	site := &Site{Tree: tree, Dir: tree.Dir, sites: s, use: req.Use, heldOut: req.HeldOut, throwaway: req.Throwaway, warmed: new(sync.Once)}
	// A plan that lies outside the repository has no place in a worktree.
	extra := slices.DeleteFunc(slices.Clone(req.Extra), func(name string) bool { return !filepath.IsLocal(s.fromTop(name)) })
	if err := site.setUp(ctx, extra); err != nil {
		return nil, errors.Join(err, site.Close())
	}
	if err := site.layOver(ctx, req.Files); err != nil {
		return nil, errors.Join(err, site.Close())
	}
	return site, nil
}

// fromTop turns a path relative to the project's root into one from the top of the tree.
func (s *Sites) fromTop(name string) string {
	// Rel fails only when one of the two is relative.
	name, _ = filepath.Rel(s.repo.Top, filepath.Join(s.repo.Root, name))
	return name
}

// fromRoot is the inverse of fromTop.
func (s *Sites) fromRoot(name string) string {
	name, _ = filepath.Rel(s.repo.Root, filepath.Join(s.repo.Top, name))
	return name
}
