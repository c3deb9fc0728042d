package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
)

// Acquire returns a worktree that holds exactly commit and is the caller's
// alone until Release. A worktree only ever serves one class, so what authors
// keep in theirs never meets a check.
func (r *Repo) Acquire(ctx context.Context, class, commit string) (*Tree, error) {
	commit, err := r.commitID(ctx, commit)
	if err != nil {
		return nil, err
	}
	t, err := r.idleTree(ctx, class, commit)
	if t == nil && err == nil {
		t, err = r.newTree(class)
	}
	if err != nil {
		return nil, err
	}
	if err := t.Reset(ctx, commit); err != nil {
		return nil, errors.Join(err, t.Release())
	}
	return t, nil
}

// idleTree prefers a worktree that is at commit, and then the one used last,
// which is the nearest to it as a branch grows.
func (r *Repo) idleTree(ctx context.Context, class, commit string) (*Tree, error) {
	slots, err := r.slots()
	if err != nil {
		return nil, err
	}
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
			if err := s.wipe(); err != nil {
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
		claimed, claimErr := s.claim(func(state slotState) bool { return state.Guard != nil && state.Loan == "" })
		err = errors.Join(err, claimErr)
		if claimed {
			t := r.tree(s)
			err = errors.Join(err, t.saveGuarded(ctx), t.Release())
		}
	}
	return err
}

// Lend releases the tree but keeps it out of the pool, so that a person can
// work in it after this process has ended. Lent finds it again.
func (t *Tree) Lend(loan string) error {
	t.slot.state.Loan, t.slot.state.Lender = loan, t.repo.Top
	return errors.Join(t.slot.save(), t.Release())
}

// Lent returns the tree of a loan as the person left it, or nil if there is
// none. The loan lasts until EndLoan.
func (r *Repo) Lent(loan string) (*Tree, error) {
	slots, err := r.slots()
	if err != nil {
		return nil, err
	}
	isLoan := func(state slotState) bool { return state.Loan == loan }
	for _, s := range slots {
		claimed, err := s.claim(isLoan)
		switch {
		case err != nil:
			return nil, err
		case claimed:
			return r.tree(s), nil
		case isLoan(s.state):
			return nil, problem.Blocked("another lead command is using the worktree %s", r.tree(s).Top).Fix("try again when it has ended")
		}
	}
	return nil, nil
}

// Home returns the folder of the user's checkout that dir stands for, if dir is
// in a worktree that was lent, and otherwise dir.
func Home(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		s := slot{dir: filepath.Dir(filepath.Dir(top))}
		if filepath.Base(filepath.Dir(s.dir)) != "pool" {
			continue
		}
		if s.load(); s.state.Lender != "" {
			return s.state.Lender + strings.TrimPrefix(dir, top)
		}
	}
	return dir
}

// EndLoan lets Release return the tree to the pool.
func (t *Tree) EndLoan() error {
	t.slot.state.Loan = ""
	return t.slot.save()
}
