package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"lead/internal/problem"
)

// Reserve releases the tree but keeps it out of the pool, so that a person can
// work in it after this process has ended. Pool.Reserved finds it again.
func (t *Tree) Reserve(name string) error {
	t.MarkDirty()
	if state := &t.slot.state; state.Reservation == "" && state.Visit == "" {
		state.Given = map[string]string{}
		for _, name := range state.Omitted {
			if digest := digestOf(filepath.Join(t.Top, name)); digest != "" {
				state.Given[name] = digest
			}
		}
	}
	t.slot.state.Reservation, t.slot.state.ReservedBy = name, t.repo.Top
	t.noteVisit()
	return errors.Join(t.slot.save(), t.Release())
}

// Reserved returns the tree that is reserved under name, as the person left it,
// or nil if there is none. It stays reserved until EndReservation.
func (p *Pool) Reserved(name string) (*Tree, error) {
	slots, err := p.slots()
	if err != nil {
		return nil, err
	}
	isReserved := func(state slotState) bool { return state.Reservation == name }
	for _, s := range slots {
		claimed, err := s.claim(isReserved)
		switch {
		case err != nil:
			return nil, err
		case claimed:
			return p.tree(s), nil
		case isReserved(s.state):
			return nil, problem.Blocked("another lead command is using the worktree %s", p.tree(s).Top).Fix("try again when it has ended")
		}
	}
	return nil, nil
}

// UserDir returns the folder of the user's checkout that dir stands for, if dir is
// in a worktree that was reserved, and otherwise dir.
func UserDir(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		s := slot{dir: filepath.Dir(filepath.Dir(top))}
		if filepath.Base(filepath.Dir(s.dir)) != "pool" {
			continue
		}
		if s.load(); s.state.ReservedBy != "" {
			return s.state.ReservedBy + strings.TrimPrefix(dir, top)
		}
	}
	return dir
}

// noteVisit also covers a tree that an earlier version of the lead reserved.
func (t *Tree) noteVisit() {
	if state := &t.slot.state; state.Reservation != "" && state.Visit == "" {
		state.Visit = fmt.Sprintf("%s-%d", time.Now().UTC().Format("20060102-150405"), t.Slot)
	}
}

// EndReservation saves what the person left, and lets Release return the tree to the pool.
func (t *Tree) EndReservation(ctx context.Context) (Saved, error) {
	if err := t.saveUnsaved(ctx); err != nil {
		return Saved{}, err
	}
	t.slot.state.Reservation = ""
	return t.saved, t.slot.save()
}
