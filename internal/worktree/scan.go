package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"lead/internal/git"
)

// drift is how a tree differs from its manifest.
type drift struct {
	// changed are tracked paths that are still a file or a link, but were touched.
	changed []found
	// missing are tracked paths that are gone, or are now of another kind.
	missing []string
	// untracked are not in the manifest. A folder stands for all that is in it.
	untracked []found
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
// If only is set, it does not enter the folders that only does not reach.
func scan(top string, m manifest, kept git.PathSet, only *dirtyPaths) (drift, error) {
	info, err := os.Lstat(top)
	if err != nil {
		return drift{}, err
	}
	s := &scanner{top: top, kept: kept, only: only.unlessLinked(m)}
	s.group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	seen := make([]bool, len(m))
	s.group.Go(func() error { return s.folder(folder{found{mode: uint32(info.Mode().Perm())}, m, seen}) })
	if err := s.group.Wait(); err != nil {
		return drift{}, err
	}
	for i, e := range m {
		if !seen[i] {
			s.missing = append(s.missing, e.path)
		}
	}
	return s.drift, nil
}

type scanner struct {
	top   string
	kept  git.PathSet
	only  *dirtyPaths
	group errgroup.Group

	mu sync.Mutex
	drift
}

// folder has the part of the manifest that lies in it, and a flag for each entry.
type folder struct {
	found
	tracked manifest
	seen    []bool
}

func (s *scanner) folder(dir folder) error {
	var below []folder
	err := eachIn(s.top, dir.found, func(f found, st *unix.Stat_t) {
		if i, tracked := dir.tracked.search(f.path); tracked {
			dir.seen[i] = s.compare(dir.tracked[i], f, st)
			return
		}
		switch start, end := dir.tracked.below(f.path); {
		case f.is(unix.S_IFDIR) && start < end && !s.only.reach(f.path):
			for i := start; i < end; i++ {
				dir.seen[i] = true
			}
		case f.is(unix.S_IFDIR) && (start < end || s.kept.LeadsTo(f.path)):
			below = append(below, folder{f, dir.tracked[start:end], dir.seen[start:end]})
		case start < end || !s.kept.Covers(f.path):
			s.note(&s.untracked, f)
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

// compare notes how f differs from its entry, and reports whether it is of that kind at all.
func (s *scanner) compare(e entry, f found, st *unix.Stat_t) bool {
	switch {
	case e.mode == gitlinkMode && f.is(unix.S_IFDIR):
	case e.mode == gitlinkMode || !f.storable():
		s.note(&s.untracked, f)
		return false
	case e.stamp != stampOf(st):
		s.note(&s.changed, f)
	}
	return true
}

func (s *scanner) note(list *[]found, f found) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, f)
}

// eachIn visits what a folder of the tree at top holds. This is where the
// lead spends its time on a large repository, hence the bare system calls.
func eachIn(top string, dir found, visit func(found, *unix.Stat_t)) error {
	full := filepath.Join(top, dir.path)
	if dir.mode&0o700 != 0o700 {
		if err := os.Chmod(full, 0o755); err != nil {
			return err
		}
	}
	fd, err := unix.Open(full, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: full, Err: err}
	}
	opened := os.NewFile(uintptr(fd), full)
	defer opened.Close()
	names, err := opened.Readdirnames(-1)
	if err != nil {
		return err
	}
	prefix := strings.TrimPrefix(dir.path+"/", "/")
	var st unix.Stat_t
	for _, name := range names {
		switch err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); {
		case err == nil:
			visit(found{prefix + name, uint32(st.Mode)}, &st) //nolint:unconvert // It is 16 bits on macOS.
		case !errors.Is(err, unix.ENOENT): // A running service may have removed it.
			return &fs.PathError{Op: "lstat", Path: filepath.Join(full, name), Err: err}
		}
	}
	return nil
}
