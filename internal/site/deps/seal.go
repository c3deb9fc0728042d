package deps

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Seal is the state of installed files. It rests on each file's change time,
// which the kernel sets on every write, rename and chmod, and no program can set back.
type Seal struct {
	// Paths are files and folders, from the top of the tree.
	Paths []string `json:"paths"`
	// Newest is the latest change time among their files, in nanoseconds.
	Newest int64  `json:"newest"`
	Digest string `json:"digest"`
}

// NewSeal records paths as they are now.
func NewSeal(top string, paths []string) (Seal, error) {
	s, sum := Seal{Paths: paths}, sha256.New()
	err := walk(top, paths, func(name string, changed int64) error {
		s.Newest = max(s.Newest, changed)
		_, err := fmt.Fprintf(sum, "%s\x00%d\x00", name, changed)
		return err
	})
	s.Digest = hex.EncodeToString(sum.Sum(nil))
	return s, err
}

// Restore deletes each file that was added or changed since the seal, and
// reports whether all that was sealed is still there. The caches that tools
// leave among dependencies so cost no new install.
func (s Seal) Restore(top string) bool {
	sum := sha256.New()
	err := walk(top, s.Paths, func(name string, changed int64) error {
		if changed > s.Newest {
			return os.Remove(filepath.Join(top, name))
		}
		_, err := fmt.Fprintf(sum, "%s\x00%d\x00", name, changed)
		return err
	})
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == s.Digest
}

// walk visits, in a fixed order, all at or below paths that is not a folder. It
// follows no link, not even on the way to a path.
func walk(top string, paths []string, visit func(name string, changed int64) error) error {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return err
	}
	for _, name := range paths {
		parent := filepath.Dir(filepath.Join(top, name))
		if real, err := filepath.EvalSymlinks(parent); err != nil || real != parent {
			return errors.Join(fs.ErrNotExist, err)
		}
		if err := walkAt(unix.AT_FDCWD, filepath.Join(top, name), name, visit); err != nil {
			return err
		}
	}
	return nil
}

func walkAt(parent int, entry, name string, visit func(string, int64) error) error {
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, entry, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return visit(name, stat.Ctim.Nano())
	}
	fd, err := unix.Openat(parent, entry, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: name, Err: err}
	}
	folder := os.NewFile(uintptr(fd), name)
	defer folder.Close()
	entries, err := folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	slices.Sort(entries)
	for _, entry := range entries {
		if err := walkAt(fd, entry, path.Join(name, entry), visit); err != nil {
			return err
		}
	}
	return nil
}
