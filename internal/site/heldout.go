package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"lead/internal/git"
)

// Held-out tests are written and run in worktrees that serve nothing else, and
// leave nothing in a folder that an author, or the code in another check, can read.

// examinerCache is the examiner's folder of the tool cache, since a build cache holds what was built.
const examinerCache = "examiner"

// pool names the worktrees that serve a request.
func (r Request) pool() string {
	switch {
	case !r.HeldOut:
		return r.Use.pool()
	case r.Use == Write:
		return "examiner"
	default:
		return "held-out"
	}
}

// writerCache is the folder of the tool cache for a site whose use is Write.
func (s *Site) writerCache() string {
	if s.heldOut {
		return examinerCache
	}
	return authorCache
}

// layOver writes the files of a held-out test over the tree.
func (s *Site) layOver(ctx context.Context, files []git.File) error {
	if len(files) == 0 {
		return nil
	}
	// Every check reads what this compiles, so it must not see the test.
	s.warm(ctx)
	s.Tree.MarkDirty()
	tree, err := os.OpenRoot(s.Tree.Top)
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, file := range files {
		if err := replaceIn(tree, s.sites.fromTop(file.Path), file); err != nil {
			return fmt.Errorf("writing a held-out test's file: %w", err)
		}
	}
	return nil
}

// replaceIn writes a file, in place of whatever the commit has at its path or in its folders' way.
func replaceIn(tree *os.Root, name string, file git.File) error {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := tree.Stat(dir); err != nil || !info.IsDir() {
			_ = tree.Remove(dir) // It may well be absent, and MkdirAll reports what stays.
		}
	}
	mode := fs.FileMode(0o644)
	if file.Executable {
		mode = 0o755
	}
	if err := errors.Join(tree.MkdirAll(filepath.Dir(name), 0o777), tree.RemoveAll(name)); err != nil {
		return err
	}
	return tree.WriteFile(name, file.Data, mode)
}

// wipeHeldOut takes the tests out of the tree before it goes back to the pool.
func (s *Site) wipeHeldOut() error {
	if !s.heldOut {
		return nil
	}
	s.heldOut = false
	s.Tree.MarkDirty()
	return s.Tree.Reset(context.Background(), s.Tree.Commit())
}
