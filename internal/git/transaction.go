package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/disk"
)

// Any, as the Old of a RefUpdate, accepts whatever the ref holds.
const Any = "*"

// ErrRefMoved means that a ref did not hold what an update expected.
var ErrRefMoved = errors.New("a ref has moved")

// RefUpdate moves one ref.
type RefUpdate struct {
	// Name is the full name, such as refs/heads/lead/SPEC-1.
	Name string
	// Old is what the ref must hold: a commit, "" for nothing, or Any.
	Old string
	// New is a commit, or "" to delete the ref.
	New string
}

// Update makes all of the updates or none, even if it is killed. It does
// not move a branch that the user has checked out.
func (rs *Refs) Update(ctx context.Context, updates ...RefUpdate) error {
	for _, u := range updates {
		if !strings.HasPrefix(u.Name, "refs/") || !validPath(u.Name) {
			return fmt.Errorf("%q is not the full name of a ref", u.Name)
		}
		if u.Old != u.New {
			if err := rs.Movable(ctx, u.Name); err != nil {
				return err
			}
		}
	}
	return rs.repo.withLock(ctx, "refs.lock", func() error {
		// Once begun, a transaction is quicker to finish than to recover.
		ctx := context.WithoutCancel(ctx)
		if err := rs.finishJournal(ctx); err != nil {
			return err
		}
		return rs.transact(ctx, updates)
	})
}

// journalFile exists while a transaction is under way. Git checks all refs
// first but then moves them one by one, so a kill can fall between two.
func (rs *Refs) journalFile() string { return filepath.Join(rs.repo.StateDir, "refs.journal") }

func (rs *Refs) transact(ctx context.Context, updates []RefUpdate) error {
	journal, err := json.Marshal(updates)
	if err != nil {
		return err
	}
	if err := disk.ReplaceFile(rs.journalFile(), journal); err != nil {
		return err
	}
	err = rs.applyUpdates(ctx, updates)
	if failed, ok := errors.AsType[*exitError](err); ok && failed.status < 0 {
		return err // Git alone was killed; the journal stays for the next reader.
	}
	if err := os.Remove(rs.journalFile()); err != nil {
		return err
	}
	if err == nil {
		return nil
	}
	if held, listErr := rs.list(ctx, refNames(updates)...); listErr == nil {
		return cmp.Or(firstMoved(updates, held), err)
	}
	return err
}

// firstMoved returns ErrRefMoved for a ref that does not hold what its update expects.
func firstMoved(updates []RefUpdate, held []Ref) error {
	for _, u := range updates {
		if now := CommitOf(held, u.Name); u.Old != Any && now != u.Old {
			return fmt.Errorf("%w: %s is at %s, not %s", ErrRefMoved, u.Name, describe(now), describe(u.Old))
		}
	}
	return nil
}

func describe(commit string) string {
	if commit == "" {
		return "nothing"
	}
	return fmt.Sprintf("%.7s", commit)
}

func (rs *Refs) applyUpdates(ctx context.Context, updates []RefUpdate) error {
	orZero := func(commit string) string {
		switch commit {
		case "":
			return rs.repo.zeroID()
		case Any:
			return ""
		}
		return commit
	}
	// Without the closing "commit", input that was cut short changes nothing.
	script := []string{"start"}
	for _, u := range updates {
		if err := removeStaleLock(filepath.Join(rs.repo.CommonDir, u.Name+".lock")); err != nil {
			return err
		}
		script = append(script, "update "+u.Name, orZero(u.New), orZero(u.Old))
	}
	// The reflog keeps work that a later snapshot replaces on its ref.
	return rs.repo.User().InputList(append(script, "commit")).Do(ctx, "update-ref", "--create-reflog", "-m", "lead", "-z", "--stdin")
}

// staleAfter is far longer than a live git holds the lock of a ref.
const staleAfter = 2 * time.Second

// removeStaleLock waits for a lock to go, and removes it if it grows stale instead.
func removeStaleLock(file string) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		info, err := os.Lstat(file)
		if err != nil {
			return nil
		}
		if max(time.Since(info.ModTime()), time.Since(start)) > staleAfter {
			return os.RemoveAll(file)
		}
	}
}

func refNames(updates []RefUpdate) []string {
	names := make([]string, len(updates))
	for i, u := range updates {
		names[i] = u.Name
	}
	return names
}

// recoverRefs keeps readers from seeing half a transaction that was killed.
func (rs *Refs) recoverRefs(ctx context.Context) error {
	if !disk.Exists(rs.journalFile()) {
		return nil
	}
	return rs.repo.withLock(ctx, "refs.lock", func() error { return rs.finishJournal(ctx) })
}

// finishJournal completes a killed transaction that had moved a ref, and
// forgets one that had not.
func (rs *Refs) finishJournal(ctx context.Context) error {
	journal, err := os.ReadFile(rs.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var updates []RefUpdate
	if json.Unmarshal(journal, &updates) != nil {
		return os.Remove(rs.journalFile())
	}
	held, err := rs.list(ctx, refNames(updates)...)
	if err != nil {
		return err
	}
	var begun, overtaken bool
	var rest []RefUpdate
	for _, u := range updates {
		err = errors.Join(err, removeStaleLock(filepath.Join(rs.repo.CommonDir, u.Name+".lock")))
		switch now := CommitOf(held, u.Name); {
		case now == u.New:
			begun = begun || u.Old != u.New
		case now == u.Old || u.Old == Any:
			rest = append(rest, u)
		default:
			overtaken = true
		}
	}
	if slices.ContainsFunc(updates, func(u RefUpdate) bool { return u.New == "" }) {
		err = errors.Join(err, removeStaleLock(filepath.Join(rs.repo.CommonDir, "packed-refs.lock")))
	}
	if err == nil && begun && !overtaken {
		err = rs.applyUpdates(ctx, rest)
	}
	if err != nil {
		return err
	}
	return os.Remove(rs.journalFile())
}
