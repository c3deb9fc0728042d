// Package worktree keeps a pool of worktrees for a repository. It resets each to
// a commit, and saves what an agent wrote there as a commit.
//
// Paths are relative to the project's root, as in package git.
package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lead/internal/git"
	"lead/internal/wait"
)

// Pool hands out the worktrees of one repository. It is safe for concurrent use,
// and several processes may each have a Pool for the same repository.
type Pool struct {
	repo *git.Repo
	dirs func() []string
	// dirtyBySlot has the dirtyPaths of idle trees.
	dirtyBySlot sync.Map
	// submoduleObjects has the folder of objects of each of the user's submodules, by its path.
	submoduleObjects sync.Map
	// queue is held by the caller of AcquireOrWait whose turn it is.
	queue sync.Mutex
	// choosing is held while a tree is picked or added, so that each choice sees the last.
	choosing sync.Mutex
	// filling has a place for each core, which is held while a tree is written whole.
	filling chan struct{}
	// fillingAtLeisure is held while one that no agent waits for is.
	fillingAtLeisure sync.Mutex
	// fills counts those that hold such a place or wait for one.
	fills    atomic.Int32
	priority priority

	mu         sync.Mutex
	pinnedRefs []byte
}

// NewPool returns the pool of repo. It touches nothing yet.
func NewPool(repo *git.Repo) *Pool {
	dirs := sync.OnceValue(func() []string { return chooseDirs(repo) })
	return &Pool{repo: repo, dirs: dirs, filling: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Repo is the repository that the worktrees belong to.
func (p *Pool) Repo() *git.Repo { return p.repo }

// maxWait bounds a wait for a worktree, whatever other holders do.
const maxWait = 20 * time.Second

// Acquire returns a worktree that holds exactly commit and is the caller's
// alone until Release. A worktree only ever serves one class, so what authors
// keep in theirs never meets a check.
func (p *Pool) Acquire(ctx context.Context, class, commit string) (*Tree, error) {
	return p.acquire(ctx, commit, func(commit string) (*Tree, error) { return p.choose(ctx, class, commit, maxWait) })
}

// AcquireOrWait is Acquire for a class whose holders are often quick. Where making
// another worktree would cost more than waiting for one of theirs, it waits.
func (p *Pool) AcquireOrWait(ctx context.Context, class, commit string) (*Tree, error) {
	began := time.Now()
	return p.acquire(ctx, commit, func(commit string) (*Tree, error) {
		p.queue.Lock()
		defer p.queue.Unlock()
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if p.busy() {
				began = time.Now() // No other tree would have come sooner.
			}
			if t, err := p.choose(ctx, class, commit, time.Since(began)); t != nil || err != nil {
				return t, err
			}
		}
		return nil, context.Cause(ctx)
	})
}

func (p *Pool) acquire(ctx context.Context, commit string, choose func(commit string) (*Tree, error)) (*Tree, error) {
	commit, err := p.repo.Refs.CommitID(ctx, commit)
	if err != nil {
		return nil, err
	}
	t, err := choose(commit)
	if err != nil {
		return nil, err
	}
	if err := t.Reset(ctx, commit); err != nil {
		return nil, errors.Join(err, t.Release())
	}
	return t, nil
}

// choose returns an idle tree or a new one, or nil if it is better to wait longer.
func (p *Pool) choose(ctx context.Context, class, commit string, waited time.Duration) (*Tree, error) {
	p.choosing.Lock()
	defer p.choosing.Unlock()
	slots, err := p.slots()
	if err != nil {
		return nil, err
	}
	slots = slices.DeleteFunc(slots, func(s *slot) bool { return s.retired || s.state.Class != class || s.state.Reservation != "" })
	if t, err := p.idleTree(ctx, slots, class, commit); t != nil || err != nil {
		return t, err
	}
	// Another tree does not help when there is one for each core, or when others are
	// still being written. So wait for one that was just taken. A holder that keeps
	// its tree for long is probably waiting for a model, and leaves its core free.
	crowded := len(slots) >= runtime.GOMAXPROCS(0) || p.busy()
	// Nor does it before the wait has cost as much as making one would.
	worthWaiting := func(s *slot) bool { return s.justTaken() && (crowded || waited < s.state.FillTook) }
	if waited < maxWait && slices.ContainsFunc(slots, worthWaiting) {
		return nil, nil
	}
	return p.newTree(class)
}

// busy reports whether a new tree would have to wait for others to be written.
func (p *Pool) busy() bool { return p.fills.Load() > 0 || p.priority.holdsBack() }

// idleTree prefers a worktree that is at commit, and then the one used last,
// which is the nearest to it as a branch grows.
func (p *Pool) idleTree(ctx context.Context, slots []*slot, class, commit string) (*Tree, error) {
	there := slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return s.state.Commit != commit })
	for _, s := range append(there, slots...) {
		claimed, err := s.claim(func(state slotState) bool { return state.Class == class && state.Reservation == "" })
		if err != nil {
			return nil, err
		}
		if !claimed {
			continue
		}
		t := p.tree(s)
		if t.saveUnsaved(ctx) == nil {
			return t, nil
		}
		// Work that cannot be saved stays where it is, and SaveAbandoned reports it.
		if err := errors.Join(t.Release(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (p *Pool) newTree(class string) (*Tree, error) {
	for number := 1; ; number++ {
		s := p.slot(p.Dir(), number)
		claimed, err := s.claim(func(state slotState) bool { return state.Class == "" })
		if err != nil {
			return nil, err
		}
		if claimed {
			s.state = slotState{Class: class, Name: filepath.Base(p.repo.Top)}
			if err := errors.Join(s.wipe(), s.save()); err != nil {
				return nil, errors.Join(err, s.lock.Unlock())
			}
			return p.tree(s), nil
		}
	}
}

// SaveAbandoned saves the work in every worktree whose process has died.
func (p *Pool) SaveAbandoned(ctx context.Context) error {
	slots, err := p.slots()
	for _, s := range slots {
		err = errors.Join(err, p.saveAbandoned(ctx, s))
	}
	return err
}

// saveAbandoned waits for an abandoned slot that is still locked: by a child of its
// holder that is dying too, or by another process that is saving the work.
func (p *Pool) saveAbandoned(ctx context.Context, s *slot) error {
	for began := time.Now(); ; s.load() {
		claimed, err := s.claim(func(state slotState) bool {
			return state.Unsaved != nil && state.Reservation == "" && state.Visit == ""
		})
		if claimed {
			t := p.tree(s)
			return errors.Join(t.saveUnsaved(ctx), t.Release())
		}
		if err != nil || !s.abandoned() || time.Since(began) > maxWait {
			return err
		}
		if !wait.For(ctx, 5*time.Millisecond) {
			return ctx.Err()
		}
	}
}
