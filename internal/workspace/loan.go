package workspace

import (
	"errors"
	"path/filepath"
	"strings"

	"lead/internal/problem"
)

// Lend releases the tree but keeps it out of the pool, so that a person can
// work in it after this process has ended. Lent finds it again.
func (t *Tree) Lend(loan string) error {
	t.Expose()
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
