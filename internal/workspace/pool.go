package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"lead/internal/wait"
)

// patience bounds a wait for a worktree, whatever other holders do.
const patience = 20 * time.Second

// Acquire returns a worktree that holds exactly commit and is the caller's
// alone until Release. A worktree only ever serves one class, so what authors
// keep in theirs never meets a check.
func (r *Repo) Acquire(ctx context.Context, class, commit string) (*Tree, error) {
	return r.acquire(ctx, commit, func(commit string) (*Tree, error) { return r.choose(ctx, class, commit, false) })
}

// Borrow is Acquire for a class whose holders are often quick. Where making
// another worktree would cost more than waiting for one of theirs, it waits.
func (r *Repo) Borrow(ctx context.Context, class, commit string) (*Tree, error) {
	began := time.Now()
	return r.acquire(ctx, commit, func(commit string) (*Tree, error) {
		r.queue.Lock()
		defer r.queue.Unlock()
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if t, err := r.choose(ctx, class, commit, time.Since(began) < patience); t != nil || err != nil {
				return t, err
			}
		}
		return nil, context.Cause(ctx)
	})
}

func (r *Repo) acquire(ctx context.Context, commit string, choose func(commit string) (*Tree, error)) (*Tree, error) {
	commit, err := r.commitID(ctx, commit)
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

// choose returns an idle tree or a new one, or nil if it is better to wait.
func (r *Repo) choose(ctx context.Context, class, commit string, mayWait bool) (*Tree, error) {
	r.choosing.Lock()
	defer r.choosing.Unlock()
	slots, err := r.slots()
	if err != nil {
		return nil, err
	}
	slots = slices.DeleteFunc(slots, func(s *slot) bool { return s.state.Class != class || s.state.Loan != "" })
	if t, err := r.idleTree(ctx, slots, class, commit); t != nil || err != nil {
		return t, err
	}
	// With a tree for each core, one more helps only if their holders are not
	// busy but waiting, as for a model. Those soon stand out by keeping theirs.
	// Nor does one help that would have to queue behind the making of others.
	crowded := len(slots) >= runtime.GOMAXPROCS(0) || r.fills.Load() > 0
	if mayWait && crowded && slices.ContainsFunc(slots, (*slot).justTaken) {
		return nil, nil
	}
	return r.newTree(class)
}

// idleTree prefers a worktree that is at commit, and then the one used last,
// which is the nearest to it as a branch grows.
func (r *Repo) idleTree(ctx context.Context, slots []*slot, class, commit string) (*Tree, error) {
	there := slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return s.state.Commit != commit })
	for _, s := range append(there, slots...) {
		claimed, err := s.claim(func(state slotState) bool { return state.Class == class && state.Loan == "" })
		if err != nil {
			return nil, err
		}
		if !claimed {
			continue
		}
		t := r.tree(s)
		if t.saveGuarded(ctx) == nil {
			return t, nil
		}
		// Work that cannot be saved stays where it is, and Rescue reports it.
		if err := errors.Join(t.Release(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (r *Repo) newTree(class string) (*Tree, error) {
	for number := 1; ; number++ {
		s := r.slot(number)
		claimed, err := s.claim(func(state slotState) bool { return state.Class == "" })
		if err != nil {
			return nil, err
		}
		if claimed {
			s.state = slotState{Class: class, Name: filepath.Base(r.Top)}
			if err := errors.Join(s.wipe(), s.save()); err != nil {
				return nil, errors.Join(err, s.lock.Unlock())
			}
			return r.tree(s), nil
		}
	}
}

// Rescue saves the work in every guarded worktree whose process has died.
func (r *Repo) Rescue(ctx context.Context) error {
	slots, err := r.slots()
	for _, s := range slots {
		err = errors.Join(err, r.rescue(ctx, s))
	}
	return err
}

// rescue waits for an abandoned slot that is still locked: by a child of its
// holder that is dying too, or by another process that is saving the work.
func (r *Repo) rescue(ctx context.Context, s *slot) error {
	for began := time.Now(); ; s.load() {
		claimed, err := s.claim(func(state slotState) bool { return state.Guard != nil && state.Loan == "" })
		if claimed {
			t := r.tree(s)
			return errors.Join(t.saveGuarded(ctx), t.Release())
		}
		if err != nil || !s.abandoned() || time.Since(began) > patience {
			return err
		}
		if !wait.For(ctx, 5*time.Millisecond) {
			return ctx.Err()
		}
	}
}
