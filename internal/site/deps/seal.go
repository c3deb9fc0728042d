package deps

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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
	// Empty are the folders that hold nothing.
	Empty []string `json:"empty,omitempty"`
}

// NewSeal records paths as they are now.
func NewSeal(top string, paths []string) (Seal, error) {
	s, sum := Seal{Paths: paths}, sha256.New()
	err := walk(top, paths, func(e entry) (bool, error) {
		s.Newest = max(s.Newest, e.changed)
		if e.empty {
			s.Empty = append(s.Empty, e.name)
		}
		return true, e.addTo(sum)
	})
	s.Digest = hex.EncodeToString(sum.Sum(nil))
	return s, err
}

// Restore deletes each file and folder that was added or changed since the seal,
// and reports whether all that was sealed is still there. The caches that tools
// leave among dependencies so cost no new install.
func (s Seal) Restore(top string) bool {
	sum := sha256.New()
	err := walk(top, s.Paths, func(e entry) (bool, error) {
		if e.changed > s.Newest || e.empty && !slices.Contains(s.Empty, e.name) {
			return false, os.Remove(filepath.Join(top, e.name))
		}
		return true, e.addTo(sum)
	})
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == s.Digest
}

// entry is a file, a link or a folder.
type entry struct {
	name string
	mode uint32
	// changed is 0 for a folder, whose time moves with every file that comes and goes.
	changed  int64
	modified int64
	// empty is set for a folder in which nothing is left.
	empty bool
}

func (e entry) addTo(sum io.Writer) error {
	_, err := fmt.Fprintf(sum, "%s\x00%o %d\x00", e.name, e.mode, e.changed)
	return err
}

// visitor reports whether the entry is still there.
type visitor func(entry) (stays bool, err error)

// walk visits, in a fixed order, all at or below paths, each folder after what it holds.
// It follows no link, not even on the way to a path.
func walk(top string, paths []string, visit visitor) error {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return err
	}
	for _, name := range paths {
		parent := filepath.Dir(filepath.Join(top, name))
		if real, err := filepath.EvalSymlinks(parent); err != nil || real != parent {
			return errors.Join(fs.ErrNotExist, err)
		}
		if _, err := walkAt(unix.AT_FDCWD, filepath.Join(top, name), name, visit); err != nil {
			return err
		}
	}
	return nil
}

func walkAt(parent int, base, name string, visit visitor) (stays bool, err error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, base, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return false, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	e := entry{name: name, modified: stat.Mtim.Nano(), mode: uint32(stat.Mode)} //nolint:unconvert // It is 16 bits on macOS.
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		e.changed = stat.Ctim.Nano()
		return visit(e)
	}
	fd, err := unix.Openat(parent, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	folder := os.NewFile(uintptr(fd), name)
	defer folder.Close()
	children, err := folder.Readdirnames(-1)
	if err != nil {
		return false, err
	}
	slices.Sort(children)
	e.empty = true
	for _, child := range children {
		stays, err := walkAt(fd, child, path.Join(name, child), visit)
		if err != nil {
			return false, err
		}
		e.empty = e.empty && !stays
	}
	return visit(e)
}
