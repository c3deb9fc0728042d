package worktree

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/problem"
)

// slot is one place in the pool: a numbered folder with a worktree and what
// the lead knows of it. Its lock is the kernel's, so it ends with its holder.
type slot struct {
	number int
	dir    string
	state  slotState
	lock   *flock.Flock
	// retired is set for a slot outside the pool's present folder. Its work is rescued, but it is not handed out.
	retired bool
}

// slotState outlives processes. Paths are from the top of the tree.
type slotState struct {
	// Class is empty for a slot that is not in use as anything yet.
	Class string `json:"class"`
	// Name is the worktree's folder, called after the user's.
	Name string `json:"name"`
	// Commit is what the index holds. It is empty while a reset is under way.
	Commit string    `json:"commit"`
	UsedAt time.Time `json:"used_at"`
	// FillTook is how long it took to make the worktree.
	FillTook time.Duration `json:"fill_took"`
	Kept     git.PathSet   `json:"kept,omitempty"`
	Omitted  git.PathSet   `json:"omitted,omitempty"`
	Unsaved  *unsavedWork  `json:"guard,omitempty"`
	// Reservation is the name under which the tree is kept for a person.
	Reservation string `json:"loan,omitempty"`
	// ReservedBy is the top of the checkout that last reserved the tree.
	ReservedBy string `json:"lender,omitempty"`
	// Visit names a person's use of the tree. It lasts until the next reset, as they may go on working there.
	Visit string `json:"visit,omitempty"`
	// Given holds the SHA-256 of each omitted file as that person found it.
	Given map[string]string `json:"given,omitempty"`
}

// unsavedWork says where a tree's unsaved work belongs.
type unsavedWork struct {
	Ref    string `json:"ref"`
	Parent string `json:"parent"`
	// PID is the process that held the tree.
	PID int `json:"pid"`
}

// slot returns a slot as it was last saved. Without its lock that is a hint.
func (p *Pool) slot(dir string, number int) *slot {
	s := &slot{number: number, dir: filepath.Join(dir, strconv.Itoa(number)), retired: dir != p.Dir()}
	s.load()
	return s
}

// slots returns the pool, the most recently used first.
func (p *Pool) slots() ([]*slot, error) {
	var all []*slot
	for _, dir := range p.dirs() {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if number, err := strconv.Atoi(entry.Name()); err == nil {
				all = append(all, p.slot(dir, number))
			}
		}
	}
	slices.SortFunc(all, func(a, b *slot) int { return b.state.UsedAt.Compare(a.state.UsedAt) })
	return all, nil
}

func (s *slot) file(name string) string { return filepath.Join(s.dir, name) }

// load takes a state that is absent or unreadable for that of a new slot.
func (s *slot) load() {
	s.state = slotState{}
	if data, err := os.ReadFile(s.file("state.json")); err == nil && json.Unmarshal(data, &s.state) != nil {
		s.state = slotState{}
	}
}

func (s *slot) save() error {
	data, err := json.Marshal(s.state)
	if err != nil {
		return err
	}
	return disk.ReplaceFile(s.file("state.json"), data)
}

// claim takes the slot if it is free and its state suits.
func (s *slot) claim(suits func(slotState) bool) (bool, error) {
	if !suits(s.state) {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(s.dir), 0o700); err != nil {
		return false, problem.ExplainFullDisk(err)
	}
	// The lock lies beside the folder, which may be removed while it is held.
	s.lock = flock.New(s.dir + ".lock")
	if locked, err := s.lock.TryLock(); !locked {
		return false, problem.ExplainFullDisk(err)
	}
	if s.load(); !suits(s.state) {
		return false, s.lock.Unlock()
	}
	return true, nil
}

// abandoned reports whether the slot holds unsaved work of a process that has ended.
func (s *slot) abandoned() bool {
	g := s.state.Unsaved
	return g != nil && s.state.Reservation == "" && s.state.Visit == "" && errors.Is(syscall.Kill(g.PID, 0), syscall.ESRCH)
}

// justTaken reports whether the slot's holder is still resetting it, or has
// had it for less time than it took to make.
func (s *slot) justTaken() bool {
	return s.state.Commit == "" || time.Since(s.state.UsedAt) < 2*s.state.FillTook
}

// wipe removes the slot's folder, the state first so that what an
// interruption leaves is not trusted.
func (s *slot) wipe() error {
	if err := os.RemoveAll(s.file("state.json")); err != nil {
		return err
	}
	return disk.RemoveAll(s.dir)
}
