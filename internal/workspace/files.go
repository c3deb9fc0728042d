package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"lead/internal/problem"
)

// replaceFile writes a file whole or not at all. It does not wait for the
// disk: these files have to outlast a killed process, several times a
// milestone, and git does not sync the objects that they name either.
func replaceFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return problem.ExplainFullDisk(err)
	}
	temp, err := os.CreateTemp(filepath.Dir(name), ".new-*")
	if err != nil {
		return problem.ExplainFullDisk(err)
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		return problem.ExplainFullDisk(errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}

// RemoveAll is os.RemoveAll for trees with folders that were made read-only,
// such as Go's module cache.
func RemoveAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	// What cannot be opened up is reported by the second try.
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}

// removeEmptyParents removes the folders above name that hold nothing, as git does.
func removeEmptyParents(top, name string) {
	for dir := parentOf(name); dir != ""; dir = parentOf(dir) {
		if err := syscall.Rmdir(filepath.Join(top, dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// pathSet holds files and folders, as paths from the top of a tree.
type pathSet []string

// covers reports whether name is in the set, or in a folder that is.
func (s pathSet) covers(name string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return name == member || within(name, member) })
}

// leadsTo reports whether the folder dir holds a member of the set.
func (s pathSet) leadsTo(dir string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return within(member, dir) })
}

func within(name, dir string) bool {
	return len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir)
}

// recordPaths are where the lead keeps its record. No snapshot holds them.
func (r *Repo) recordPaths() pathSet {
	return pathSet{r.fromRoot(".moai/state"), r.fromRoot(".moai/reports")}
}

// isDropping reports whether an untracked file or folder is what a tool leaves
// behind, and so no one's work even if no .gitignore says so.
func isDropping(top, name string, isDir bool) bool {
	base := path.Base(name)
	if !isDir {
		return base == ".DS_Store" || base == ".coverage" || base == ".eslintcache" || base == "node_modules" || path.Ext(base) == ".pyc"
	}
	switch base {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".nyc_output", ".pnpm-store":
		return true
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if folder == "testdata" || folder == "fixtures" || folder == "__fixtures__" {
			return false
		}
	}
	return base == "node_modules" || path.Ext(base) == ".egg-info" ||
		exists(filepath.Join(top, name, "CACHEDIR.TAG")) || exists(filepath.Join(top, name, "pyvenv.cfg"))
}
