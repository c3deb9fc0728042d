// Package project opens what every command works on: the repository, its
// settings and its store, and on demand the places in which processes run.
package project

import (
	"context"
	"errors"
	"sync"

	"lead/internal/agent"
	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/record"
	v1 "lead/internal/record/v1"
	"lead/internal/sandbox"
	"lead/internal/site"
	"lead/internal/site/secret"
	"lead/internal/store"
	"lead/internal/verify"
	"lead/internal/worktree"
)

// Project is safe for concurrent use.
type Project struct {
	// Root is the project's folder in the user's checkout.
	Root   string
	Config config.Config
	Repo   *git.Repo
	Pool   *worktree.Pool
	Store  *store.Store
	// Supervisor is shared by all of the process's work, and so are its limits.
	Supervisor *agent.Supervisor

	mu    sync.Mutex
	sites *site.Sites
	// userSecrets is nil until a commit is searched for them.
	userSecrets *secret.Redactor
}

// Open opens the project at root. The caller closes it.
func Open(ctx context.Context, root string, cfg config.Config) (*Project, error) {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, store.Options{Dir: repo.StateDir, URL: cfg.Store, Migrate: v1.NewLog(repo, record.EvidenceRef).Migrate})
	if err != nil {
		return nil, err
	}
	limits := agent.Limits{Timeout: cfg.AgentTimeout, Stall: cfg.StallTimeout, MaxWait: cfg.MaxWait}
	p := &Project{Root: root, Config: cfg, Repo: repo, Pool: worktree.NewPool(repo), Store: db, Supervisor: agent.NewSupervisor(limits)}
	if cfg.Store != "" {
		if err := p.claimStore(ctx); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return p, nil
}

// Sites returns the project's sandboxed worktrees. The first call chooses the sandbox.
func (p *Project) Sites(ctx context.Context) (*site.Sites, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sites == nil {
		box, err := sandbox.Choose(ctx, p.Config.Sandbox.Use)
		if err != nil {
			return nil, err
		}
		p.sites = site.New(p.Pool, p.Config, box)
	}
	return p.sites, nil
}

// Verifier returns a new verifier, which takes its own look at the machine, so
// that a long session never answers from a result that the machine has outlived.
func (p *Project) Verifier(ctx context.Context) (*verify.Verifier, error) {
	sites, err := p.Sites(ctx)
	if err != nil {
		return nil, err
	}
	return verify.New(p.Repo, sites, p.Config).KeepResults(), nil
}

// LenientVerifier is Verifier with known failures allowed, for work that was
// accepted with them by an earlier command.
func (p *Project) LenientVerifier(ctx context.Context) (*verify.Verifier, error) {
	sites, err := p.Sites(ctx)
	if err != nil {
		return nil, err
	}
	cfg := p.Config
	cfg.AllowKnownFailures = true
	return verify.New(p.Repo, sites, cfg).KeepResults(), nil
}

// Close ends the services that were started and closes the store.
func (p *Project) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var err error
	if p.sites != nil {
		err = p.sites.Close()
	}
	return errors.Join(err, p.Store.Close())
}
