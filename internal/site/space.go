package site

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/site/deps"
	"lead/internal/wait"
	"lead/internal/worktree"
)

// What a command leaves on disk, in bytes. While it runs it takes what it needs.
const (
	poolLimit     = 1 << 30
	installsLimit = 1 << 30
	toolsLimit    = 2 << 30
)

// Space keeps a repository's worktrees and caches within their limits. Every process that
// works from a cache shares a lock on it, and a cache is cut only by one that can have the lock alone.
type Space struct {
	pool *worktree.Pool
	// installs is this repository's, and tools is shared by all of the user's.
	installs, tools string

	mu   sync.Mutex
	held []*flock.Flock
}

// NewSpace touches nothing yet.
func NewSpace(pool *worktree.Pool) *Space {
	return &Space{pool: pool, installs: installsDir(pool.Repo()), tools: toolsDir(pool.Repo())}
}

func installsDir(repo *git.Repo) string { return filepath.Join(repo.CacheDir, "installs") }

func toolsDir(repo *git.Repo) string {
	dir, _ := filepath.Abs(cmp.Or(os.Getenv(ToolCacheVariable), filepath.Join(filepath.Dir(repo.CacheDir), "tools")))
	return dir
}

// The locks lie where no agent can take them.
func (s *Space) installsLock() string {
	return filepath.Join(s.pool.Repo().StateDir, "locks", "installs")
}
func (s *Space) toolsLock() string { return s.tools + ".lock" }

// use keeps other processes from cutting the caches until leave.
func (s *Space) use(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range []string{s.installsLock(), s.toolsLock()}[len(s.held):] {
		lock := flock.New(file)
		_ = os.MkdirAll(filepath.Dir(file), 0o700) // Where no lock can be made, nobody can take it to cut either.
		announced := wait.Announce(ctx, wait.Other, "waiting for another lead process to free disk space")
		_, _ = lock.TryRLockContext(ctx, 20*time.Millisecond)
		announced()
		if ctx.Err() != nil {
			return errors.Join(context.Cause(ctx), lock.Close())
		}
		s.held = append(s.held, lock)
	}
	return nil
}

// leave ends the use, and trims what no other process is using.
func (s *Space) leave(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.held) == 0 {
		return
	}
	for _, lock := range s.held {
		_ = lock.Close()
	}
	s.held = nil
	defer wait.Announce(ctx, wait.Other, "freeing disk space")()
	// What cannot be removed is no fault of the command's, and lead clean reports it.
	_ = alone(s.installsLock(), func() error { return s.trimRepository(ctx, poolLimit, installsLimit) })
	_ = alone(s.toolsLock(), func() error {
		return seldom(s.toolsLock(), func() error { return s.trimTools(toolsLimit) })
	})
}

// alone runs do unless another process holds the lock.
func alone(file string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	lock := flock.New(file)
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, ErrCacheInUse)
	}
	return do()
}

// ErrCacheInUse means that a cache was left because another lead process works from it.
var ErrCacheInUse = errors.New("another lead process is using it")

// seldom lets a hundred times as long as do took go by before it runs again. The
// time of the stamp file says when that is.
func seldom(stamp string, do func() error) error {
	began := time.Now()
	if info, err := os.Stat(stamp); err == nil && info.ModTime().After(began) {
		return nil
	}
	return errors.Join(do(), os.Chtimes(stamp, time.Time{}, began.Add(min(100*time.Since(began), time.Hour))))
}

func (s *Space) trimRepository(ctx context.Context, pool, installs int64) error {
	store := deps.Store{Dir: s.installs}
	if store.HasSpares() && disk.Measure(s.installs).Bytes > installs {
		store.DropSpares()
	}
	return s.pool.Trim(ctx, pool, Write.pool(), Check.pool())
}

// trimTools removes whole caches, such as the authors' of npm, the longest unwritten first.
// No tool is left with half of one.
func (s *Space) trimTools(limit int64) (err error) {
	type cache struct {
		dir string
		disk.Usage
	}
	dirs := []string{filepath.Join(s.tools, compiledCache)}
	for _, role := range []string{authorCache, readerCache, examinerCache} {
		entries, _ := os.ReadDir(filepath.Join(s.tools, role))
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(s.tools, role, entry.Name()))
		}
	}
	caches := make([]cache, len(dirs))
	for i, dir := range dirs {
		caches[i] = cache{dir, disk.Measure(dir)}
	}
	slices.SortFunc(caches, func(a, b cache) int { return b.Written.Compare(a.Written) })
	for _, c := range caches {
		if c.Bytes > limit {
			err = errors.Join(err, disk.RemoveAll(c.dir))
		} else {
			limit -= c.Bytes
		}
	}
	return err
}

// RemoveInstalls removes the repository's installs and downloads.
func (s *Space) RemoveInstalls() error {
	return alone(s.installsLock(), func() error {
		return errors.Join(disk.RemoveAll(s.installs), disk.RemoveAll(filepath.Join(s.pool.Repo().CacheDir, "downloads")))
	})
}

// RemoveTools removes the build and download caches that all repositories share.
func (s *Space) RemoveTools() error {
	return alone(s.toolsLock(), func() error { return s.trimTools(0) })
}
