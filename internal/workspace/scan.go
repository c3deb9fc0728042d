package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// drift is how a tree differs from its manifest.
type drift struct {
	// changed are tracked paths that are still a file or a link, but were touched.
	changed []found
	// missing are tracked paths that are gone, or are now of another kind.
	missing []string
	// strays are untracked. A stray folder stands for all that is in it.
	strays []found
}

// found is something on disk.
type found struct {
	path string
	// mode is st_mode: the kind and the permissions.
	mode uint32
}

func (f found) is(kind uint32) bool { return f.mode&unix.S_IFMT == kind }

// storable reports whether git can hold it.
func (f found) storable() bool { return f.is(unix.S_IFREG) || f.is(unix.S_IFLNK) }

// scan compares the tree at top with m. It follows no link, leaves submodules
// and untracked kept paths alone, and opens up folders that it cannot use.
func scan(top string, m *manifest, kept pathSet) (drift, error) {
	s := &scanner{top: top, manifest: m, kept: kept, seen: make([]bool, len(m.entries))}
	s.group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	s.group.Go(func() error { return s.folder("") })
	if err := s.group.Wait(); err != nil {
		return drift{}, err
	}
	for i, seen := range s.seen {
		if !seen {
			s.missing = append(s.missing, m.entries[i].path)
		}
	}
	return s.drift, nil
}

type scanner struct {
	top      string
	manifest *manifest
	kept     pathSet
	group    errgroup.Group
	seen     []bool

	mu sync.Mutex
	drift
}

func (s *scanner) folder(dir string) error {
	var below []string
	err := eachIn(s.top, dir, func(f found, st *unix.Stat_t) {
		i, tracked := s.manifest.byPath[f.path]
		switch {
		case tracked && s.manifest.entries[i].mode == gitlinkMode && f.is(unix.S_IFDIR):
			s.seen[i] = true
		case tracked && s.manifest.entries[i].mode != gitlinkMode && f.storable():
			s.seen[i] = true
			if s.manifest.entries[i].stamp != stampOf(st) {
				s.note(&s.changed, f)
			}
		case f.is(unix.S_IFDIR) && !tracked && (s.manifest.dirs[f.path] || s.kept.leadsTo(f.path)):
			below = append(below, f.path)
		case tracked || s.manifest.dirs[f.path] || !s.kept.covers(f.path):
			s.note(&s.strays, f)
		}
	})
	if err != nil {
		return err
	}
	for _, dir := range below {
		if s.group.TryGo(func() error { return s.folder(dir) }) {
			continue
		}
		if err := s.folder(dir); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) note(list *[]found, f found) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, f)
}

// eachIn visits what the folder dir of the tree at top holds.
func eachIn(top, dir string, visit func(found, *unix.Stat_t)) error {
	full := filepath.Join(top, dir)
	var st unix.Stat_t
	if err := unix.Lstat(full, &st); err != nil {
		return &fs.PathError{Op: "lstat", Path: full, Err: err}
	}
	if st.Mode&unix.S_IFMT == unix.S_IFDIR && st.Mode&0o700 != 0o700 {
		if err := os.Chmod(full, 0o755); err != nil {
			return err
		}
	}
	fd, err := unix.Open(full, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: full, Err: err}
	}
	folder := os.NewFile(uintptr(fd), full)
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	if dir != "" {
		dir += "/"
	}
	for _, name := range names {
		switch err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err {
		case nil:
			visit(found{dir + name, uint32(st.Mode)}, &st)
		case unix.ENOENT: // A service that is still running has removed it.
		default:
			return &fs.PathError{Op: "lstat", Path: filepath.Join(full, name), Err: err}
		}
	}
	return nil
}
