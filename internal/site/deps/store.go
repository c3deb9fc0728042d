package deps

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lead/internal/disk"
	"lead/internal/wait"
)

// Of each step the store keeps the installs that were used last, and any that a
// check may still be using.
const (
	keptInstalls = 3
	inUseFor     = time.Hour
)

// Store holds what a repository's install steps left, for any worktree to copy.
// Only the lead writes it.
type Store struct{ Dir string }

// Install is one run of a step.
type Install struct {
	// ID is its folder in the store.
	ID  string    `json:"id"`
	Key string    `json:"key"`
	At  time.Time `json:"at"`
	// Machine is what else the result rests on.
	Machine string `json:"machine"`
	// RanOn is set when the step ran on a commit that is not the user's own, and
	// so may have run an author's code.
	RanOn string `json:"ran_on,omitempty"`
	// Top is the worktree that it ran in, and Downloads the cache that it filled.
	Top       string `json:"top"`
	Downloads string `json:"downloads"`
	// Paths are the files and folders that it left, from the top of the tree.
	Paths []string `json:"paths"`
	// WithPaths are the text files and links among them that name Top or pnpm's store.
	WithPaths []string `json:"with_paths"`
	// Movable is false when a compiled file names Top, so that it serves only there.
	Movable bool `json:"movable"`

	used time.Time
}

func (s Store) folderOf(step Step) string {
	return fmt.Sprintf("%s-%.6x", step.Tool, sha256.Sum256([]byte(step.Dir)))
}

// LockFile is the file whose holder may call Add and CopyOut for the step.
func (s Store) LockFile(step Step) string { return filepath.Join(s.Dir, s.folderOf(step)+".lock") }

func (s Store) recordOf(i Install) string { return filepath.Join(s.Dir, i.ID, "install.json") }
func (s Store) filesOf(i Install) string  { return filepath.Join(s.Dir, i.ID, "files") }

// list returns the whole installs in the folders that match, the last used first.
func (s Store) list(folder string) (installs []Install) {
	names, _ := fs.Glob(os.DirFS(s.Dir), folder+"/*/install.json") // It fails only on a malformed pattern.
	for _, name := range names {
		var i Install
		data, _ := os.ReadFile(filepath.Join(s.Dir, name))
		if info, err := os.Stat(filepath.Join(s.Dir, name)); err == nil && json.Unmarshal(data, &i) == nil {
			i.used = info.ModTime()
			installs = append(installs, i)
		}
	}
	slices.SortFunc(installs, func(a, b Install) int { return b.used.Compare(a.used) })
	return installs
}

// Find returns an install of the step that serves, and notes its use.
func (s Store) Find(step Step, serves func(Install) bool) (Install, bool) {
	for _, i := range s.list(s.folderOf(step)) {
		if serves(i) && os.Chtimes(s.recordOf(i), time.Time{}, time.Now()) == nil {
			return i, true
		}
	}
	return Install{}, false
}

// Add stores the Paths that a step has just left in Top. The record is written
// last, so an install that a crash cut short is never found.
func (s Store) Add(ctx context.Context, step Step, i Install) (Install, error) {
	s.prune(step)
	i.ID, i.At, i.Movable = filepath.Join(s.folderOf(step), rand.Text()[:12]), time.Now(), true
	if err := os.MkdirAll(s.filesOf(i), 0o700); err != nil {
		return Install{}, err
	}
	if err := copyPaths(ctx, i.Top, s.filesOf(i), i.Paths, failIfThere); err != nil {
		return Install{}, fmt.Errorf("storing the installed dependencies: %w", err)
	}
	// Cargo itself copes with a target folder that has moved.
	if step.Tool != Cargo {
		if err := i.findPaths(s.filesOf(i)); err != nil {
			return Install{}, err
		}
	}
	data, err := json.Marshal(i)
	if err == nil {
		err = disk.ReplaceFile(s.recordOf(i), data)
	}
	if err != nil {
		return Install{}, err
	}
	return i, nil
}

// CopyOut copies an install's files into a worktree that lacks them.
func (s Store) CopyOut(ctx context.Context, i Install, top string) error {
	if err := copyPaths(ctx, s.filesOf(i), top, i.Paths, failIfThere); err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(s.recordOf(i)) // Part of it was deleted, so the next try installs anew.
		}
		return fmt.Errorf("copying the installed dependencies: %w", err)
	}
	return nil
}

const downloadsFolder = "downloads"

// DownloadsOf returns the download cache for installs on an author's commit. It
// begins as a copy of another.
func (s Store) DownloadsOf(ctx context.Context, commit, from string) (string, error) {
	dir := filepath.Join(s.Dir, downloadsFolder, commit)
	unlock, err := wait.Lock(ctx, filepath.Join(s.Dir, downloadsFolder+".lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if os.Chtimes(dir, time.Time{}, time.Now()) == nil {
		return dir, nil
	}
	defer wait.Announce(ctx, wait.Install, "copying the download cache for a changed lock file")()
	draft := dir + ".draft"
	empty := func() error { return errors.Join(disk.RemoveAll(draft), os.MkdirAll(draft, 0o700)) }
	if err := empty(); err != nil {
		return "", err
	}
	if copyPaths(ctx, from, draft, []string{"."}, failIfThere) != nil {
		// Another install was changing the cache. Half a package is worse than none.
		if err := errors.Join(ctx.Err(), empty()); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(draft, dir)
}

// prune makes room for one more install of the step. What cannot be removed is tried again next time.
func (s Store) prune(step Step) {
	var kept []string
	for n, i := range s.list(s.folderOf(step)) {
		if n < keptInstalls-1 || time.Since(i.used) < inUseFor {
			kept = append(kept, filepath.Base(i.ID))
		} else {
			_ = os.Remove(s.recordOf(i))
		}
	}
	s.removeFrom(s.folderOf(step), func(name string, _ time.Time) bool { return !slices.Contains(kept, name) })
	all := s.list("*")
	s.removeFrom(downloadsFolder, func(name string, changed time.Time) bool {
		return time.Since(changed) > inUseFor && !slices.ContainsFunc(all, func(i Install) bool { return i.RanOn == name })
	})
}

func (s Store) removeFrom(folder string, unwanted func(name string, changed time.Time) bool) {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && unwanted(entry.Name(), info.ModTime()) {
			_ = disk.RemoveAll(filepath.Join(s.Dir, folder, entry.Name()))
		}
	}
}
