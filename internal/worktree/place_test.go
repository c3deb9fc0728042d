package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// inUsualHome moves the fixture's cache, with the pool in it, to where a user's lies. It returns the pool as a new process sees it.
func inUsualHome(t *testing.T, f *gittest.Fixture) *worktree.Pool {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	repo := gittest.Must(git.Open(t.Context(), f.Root))
	gittest.OK(t, os.MkdirAll(filepath.Dir(repo.CacheDir), 0o700))
	if disk.Exists(f.CacheDir) {
		gittest.OK(t, os.Rename(f.CacheDir, repo.CacheDir))
	}
	pool := worktree.NewPool(repo)
	pool.Dir() // The choice is made while this home folder is set.
	t.Cleanup(func() { gittest.OK(t, pool.Destroy()) })
	return pool
}

func TestWorktreesLieOutsideTheHomeFolderOnAPlainPrivatePath(t *testing.T) {
	f := gittest.Setup(t, gittest.UsualFiles)
	pool := inUsualHome(t, f)
	tree := gittest.Must(pool.Acquire(t.Context(), "check", f.Base))
	gittest.OK(t, tree.Release())
	if strings.Contains(tree.Top, "/.") || sandbox.Within(tree.Top, disk.RealPath(os.Getenv("HOME"))) {
		t.Errorf("the worktree is at %s", tree.Top)
	}
	gittest.Equal(t, "mode", gittest.Must(os.Stat(filepath.Dir(filepath.Dir(pool.Dir())))).Mode().Perm(), 0o700)
	gittest.Equal(t, "in another process", worktree.NewPool(pool.Repo()).Dir(), pool.Dir())
}

func TestWorkInThePoolUnderTheCacheFolderIsRescuedAndNotReused(t *testing.T) {
	f := gittest.Setup(t, gittest.UsualFiles)
	lent, idle := f.Tree(f.Base), f.Tree(f.Base)
	gittest.Sh(t, lent.Top, "echo x >by-hand")
	gittest.OK(t, lent.Reserve("fix"))
	abandon(f, "echo x >unsaved")
	gittest.OK(t, idle.Release())
	pool := inUsualHome(t, f)

	fresh := gittest.Must(pool.Acquire(t.Context(), "author", f.Base))
	gittest.Equal(t, "in the new folder", sandbox.Within(fresh.Top, pool.Dir()), true)
	gittest.OK(t, fresh.Release())
	gittest.OK(t, pool.SaveAbandoned(t.Context()))
	gittest.Equal(t, "saved", f.Changed(gittest.WorkRef), "A unsaved")
	found := gittest.Must(pool.Reserved("fix"))
	gittest.OK(t, found.Release())

	gittest.Equal(t, "worktrees", len(gittest.Must(pool.Clean(t.Context(), false))), 4)
	left := gittest.Must(filepath.Glob(filepath.Join(pool.Repo().CacheDir, "pool", "*", "w", "*")))
	gittest.Equal(t, "left", strings.Join(left, " "), found.Top)
	gittest.Equal(t, "lent", gittest.Sh(t, found.Top, "cat by-hand"), "x")
}
