// Package gittest makes real repositories for the tests of packages git and worktree.
package gittest

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/testkit"
	"lead/internal/worktree"
)

// Run runs the tests of a package with an empty home folder, and returns their exit status.
func Run(m *testing.M) int {
	home, err := os.MkdirTemp("", "git-test-")
	if err != nil {
		panic(err)
	}
	cache := home + "-cache"
	testkit.Export("HOME="+home, "XDG_CACHE_HOME="+cache, "XDG_CONFIG_HOME="+home)
	status := m.Run()
	if err := errors.Join(disk.RemoveAll(home), disk.RemoveAll(cache)); err != nil {
		panic(err)
	}
	return status
}

// Fixture is a user's repository with one commit.
type Fixture struct {
	testing.TB
	*git.Repo
	Pool *worktree.Pool
	// Base is the first commit.
	Base string
}

// The refs of a run.
const (
	Branch   = "refs/heads/lead/S"
	Evidence = "refs/lead/S/evidence"
	WorkRef  = "refs/lead/S/work/M1-1"
)

// UsualFiles is a script for Setup.
const UsualFiles = `mkdir -p src/deep; echo one >src/a.txt; echo two >src/deep/b.txt; echo 'build/' >.gitignore`

// Setup commits what script makes, in a folder with an awkward name.
func Setup(t testing.TB, script string) *Fixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "내 repo")
	Sh(t, filepath.Dir(dir), "git init -q -b main '내 repo'; cd '내 repo'\n"+script+"\ngit add -A; git commit -q --allow-empty -m start")
	return Open(t, dir)
}

// Open is Setup for a repository that exists.
func Open(t testing.TB, dir string) *Fixture {
	t.Helper()
	repo := Must(git.Open(t.Context(), dir))
	return &Fixture{TB: t, Repo: repo, Pool: worktree.NewPool(repo), Base: Must(repo.Refs.Head(t.Context()))}
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// OK ends the test on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal reports a difference.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// Fails requires an error whose text holds want.
func Fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

// Sh runs a script in dir, and returns its output.
func Sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euc", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Shell runs a script in the user's checkout.
func (f *Fixture) Shell(script string) string {
	f.Helper()
	return Sh(f, f.Top, script)
}

// Commit has the user commit what script changes.
func (f *Fixture) Commit(script string) string {
	f.Helper()
	return f.Shell("{ " + script + "\n} >&2; git add -A; git commit -qm change; git rev-parse HEAD")
}

// Tree takes a worktree at commit until the test ends.
func (f *Fixture) Tree(commit string) *worktree.Tree {
	f.Helper()
	tree, err := f.Pool.Acquire(f.Context(), "write", commit)
	OK(f, err)
	f.Cleanup(func() { OK(f, tree.Release()) })
	return tree
}

// Snapshot saves the files of a worktree.
func (f *Fixture) Snapshot(tree *worktree.Tree) string {
	f.Helper()
	commit, err := tree.Snapshot(f.Context(), worktree.Snapshot{Parent: tree.Commit(), Message: "work"})
	OK(f, err)
	return commit
}

// Author returns the snapshot of what script does in a worktree at commit.
func (f *Fixture) Author(commit, script string) string {
	f.Helper()
	tree := f.Tree(commit)
	defer func() { OK(f, tree.Release()) }()
	Sh(f, tree.Dir, script)
	return f.Snapshot(tree)
}

// Changed gives git's own account of a commit against the base, as "A new, M old".
func (f *Fixture) Changed(commit string) string {
	f.Helper()
	out := f.Shell("git -c core.quotePath=false diff-tree -r --name-status " + f.Base + " " + commit)
	return strings.NewReplacer("\t", " ", "\n", ", ").Replace(out)
}

// SameAsClone requires the tree to hold what a fresh clone of commit would.
func (f *Fixture) SameAsClone(tree *worktree.Tree, commit string) {
	f.Helper()
	clone := f.TempDir()
	f.Shell("git clone -q --shared --no-checkout . '" + clone + "'; git -C '" + clone + "' checkout -q --detach " + commit)
	if got, want := Contents(tree.Top), Contents(clone); !maps.Equal(got, want) {
		f.Errorf("the worktree holds\n%q\nbut a clone holds\n%q", got, want)
	}
}

// Contents describes everything in a tree but its own .git.
func Contents(top string) map[string]string {
	all := map[string]string{}
	Must(0, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == top {
			return err
		}
		rel := Must(filepath.Rel(top, name))
		switch mode := Must(entry.Info()).Mode(); {
		case rel == ".git" && entry.IsDir():
			return fs.SkipDir
		case rel == ".git":
		case mode.IsRegular():
			all[rel] = mode.String() + string(Must(os.ReadFile(name)))
		case mode&fs.ModeSymlink != 0:
			all[rel] = "-> " + Must(os.Readlink(name))
		default:
			all[rel] = mode.String()
		}
		return nil
	}))
	return all
}

// Both moves Branch and Evidence together.
func Both(old, commit string) []git.RefUpdate {
	return []git.RefUpdate{{Name: Branch, Old: old, New: commit}, {Name: Evidence, Old: old, New: commit}}
}

// At returns the commit of a ref, or "".
func (f *Fixture) At(ref string) string {
	f.Helper()
	commit, _, err := f.Refs.Resolve(f.Context(), ref)
	OK(f, err)
	return commit
}
