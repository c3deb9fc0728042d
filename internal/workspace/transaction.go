package workspace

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

	"lead/internal/problem"
	"lead/internal/wait"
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

// UpdateRefs makes all of the updates or none, even if it is killed. It does
// not move a branch that the user has checked out.
func (r *Repo) UpdateRefs(ctx context.Context, updates ...RefUpdate) error {
	for _, u := range updates {
		if !strings.HasPrefix(u.Name, "refs/") || !validPath(u.Name) {
			return fmt.Errorf("%q is not the full name of a ref", u.Name)
		}
		if u.Old != u.New {
			if err := r.Movable(ctx, u.Name); err != nil {
				return err
			}
		}
	}
	return r.withLock(ctx, "refs.lock", func() error {
		// Once begun, a transaction is quicker to finish than to recover.
		ctx := context.WithoutCancel(ctx)
		if err := r.finishJournal(ctx); err != nil {
			return err
		}
		return r.transact(ctx, updates)
	})
}

// withLock runs do while no other of the lead's processes holds the named lock.
func (r *Repo) withLock(ctx context.Context, name string, do func() error) error {
	file := filepath.Join(r.StateDir, name)
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	unlock, err := wait.Lock(limited, file)
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return problem.Failure("another lead process has held %s for a minute", file).Fix("resume or end that process, then run the same command again")
	case err != nil:
		return problem.ExplainFullDisk(err)
	}
	defer unlock()
	return do()
}

// journalFile exists while a transaction is under way. Git checks all refs
// first but then moves them one by one, so a kill can fall between two.
func (r *Repo) journalFile() string { return filepath.Join(r.StateDir, "refs.journal") }

func (r *Repo) transact(ctx context.Context, updates []RefUpdate) error {
	journal, err := json.Marshal(updates)
	if err != nil {
		return err
	}
	if err := ReplaceFile(r.journalFile(), journal); err != nil {
		return err
	}
	err = r.applyUpdates(ctx, updates)
	if failed, ok := errors.AsType[*gitError](err); ok && failed.status < 0 {
		return err // Git alone was killed; the journal stays for the next reader.
	}
	if err := os.Remove(r.journalFile()); err != nil {
		return err
	}
	if err == nil {
		return nil
	}
	if held, listErr := r.listRefs(ctx, refNames(updates)...); listErr == nil {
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

func (r *Repo) applyUpdates(ctx context.Context, updates []RefUpdate) error {
	orZero := func(commit string) string {
		switch commit {
		case "":
			return r.zeroID()
		case Any:
			return ""
		}
		return commit
	}
	// Without the closing "commit", input that was cut short changes nothing.
	script := []string{"start"}
	for _, u := range updates {
		if err := removeStaleLock(filepath.Join(r.CommonDir, u.Name+".lock")); err != nil {
			return err
		}
		script = append(script, "update "+u.Name, orZero(u.New), orZero(u.Old))
	}
	// The reflog keeps work that a later snapshot replaces on its ref.
	return r.user().inputList(append(script, "commit")).do(ctx, "update-ref", "--create-reflog", "-m", "lead", "-z", "--stdin")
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
func (r *Repo) recoverRefs(ctx context.Context) error {
	if !exists(r.journalFile()) {
		return nil
	}
	return r.withLock(ctx, "refs.lock", func() error { return r.finishJournal(ctx) })
}

// finishJournal completes a killed transaction that had moved a ref, and
// forgets one that had not.
func (r *Repo) finishJournal(ctx context.Context) error {
	journal, err := os.ReadFile(r.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var updates []RefUpdate
	if json.Unmarshal(journal, &updates) != nil {
		return os.Remove(r.journalFile())
	}
	held, err := r.listRefs(ctx, refNames(updates)...)
	if err != nil {
		return err
	}
	var begun, overtaken bool
	var rest []RefUpdate
	for _, u := range updates {
		err = errors.Join(err, removeStaleLock(filepath.Join(r.CommonDir, u.Name+".lock")))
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
		err = errors.Join(err, removeStaleLock(filepath.Join(r.CommonDir, "packed-refs.lock")))
	}
	if err == nil && begun && !overtaken {
		err = r.applyUpdates(ctx, rest)
	}
	if err != nil {
		return err
	}
	return os.Remove(r.journalFile())
}
