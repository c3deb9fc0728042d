// Package disk has the file operations that package os lacks.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"lead/internal/problem"
)

// ReplaceFile writes a file whole or not at all. It does not wait for the
// disk: these files have to outlast a killed process, several times a
// milestone, and git does not sync the objects that they name either.
func ReplaceFile(name string, data []byte) error {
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

// RemoveEmptyParents removes the folders above name that hold nothing, as git does.
func RemoveEmptyParents(top, name string) {
	for dir := Parent(name); dir != ""; dir = Parent(dir) {
		if err := syscall.Rmdir(filepath.Join(top, dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

// Exists reports whether there is anything at name, even a link that leads nowhere.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// RealPath resolves the links in as much of name as Exists. Sandboxes and
// tools compare real paths.
func RealPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(RealPath(parent), filepath.Base(name))
	}
	return name
}

// Parent returns the folder of a slash-separated relative path, or "" at the top.
func Parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// FileInTheWay returns the file or link that stands where name needs a folder.
func FileInTheWay(top, name string) string {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := os.Lstat(filepath.Join(top, name[:i])); err == nil && !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}
