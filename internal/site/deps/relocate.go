package deps

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// pnpmStore is the store in a download cache. pnpm refuses to add to a
// node_modules that was linked from another.
func pnpmStore(cache string) string { return filepath.Join(cache, "pnpm") }

// findPaths fills WithPaths and Movable from the copy of the install in dir.
func (i *Install) findPaths(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	top, store := []byte(i.Top), []byte(pnpmStore(i.Downloads))
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		// Python corrects the file names in bytecode as it loads it.
		if err != nil || entry.IsDir() || path.Ext(name) == ".pyc" {
			return err
		}
		content, err := contentOf(root, name, entry.Type())
		switch namesTop := bytes.Contains(content, top); {
		case !namesTop && !bytes.Contains(content, store):
		case bytes.IndexByte(content, 0) < 0:
			i.WithPaths = append(i.WithPaths, name)
		case namesTop:
			i.Movable = false
		}
		return err
	})
}

// contentOf returns what a file holds, or where a link points.
func contentOf(root *os.Root, name string, mode fs.FileMode) ([]byte, error) {
	if mode&fs.ModeSymlink == 0 {
		return root.ReadFile(name)
	}
	link, err := root.Readlink(name)
	return []byte(link), err
}

// Relocate turns the paths in a copy of the install, such as those of scripts'
// interpreters and of editable packages, to the worktree top and its download cache.
func (i Install) Relocate(top, downloads string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	replacer := strings.NewReplacer(i.Top, top, pnpmStore(i.Downloads), pnpmStore(downloads))
	for _, name := range i.WithPaths {
		if err := rewrite(root, name, replacer); err != nil {
			return err
		}
	}
	return nil
}

func rewrite(root *os.Root, name string, replacer *strings.Replacer) error {
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	old, err := contentOf(root, name, info.Mode())
	content := replacer.Replace(string(old))
	if err != nil || content == string(old) {
		return err
	}
	if err := root.Remove(name); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return root.Symlink(content, name)
	}
	// Python would trust the old bytecode of a file of the same size and second.
	return errors.Join(root.WriteFile(name, []byte(content), info.Mode().Perm()), root.Chtimes(name, time.Time{}, info.ModTime().Add(-2*time.Second)))
}
