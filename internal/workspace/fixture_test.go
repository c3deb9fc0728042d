package workspace_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/testkit"
	"lead/internal/workspace"
)

func TestMain(m *testing.M) {
	if repo := os.Getenv(victimRepo); repo != "" {
		workUntilKilled(repo)
	}
	home, err := os.MkdirTemp("", "workspace-test-")
	if err != nil {
		panic(err)
	}
	testkit.Export("HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home)
	status := m.Run()
	if err := workspace.RemoveAll(home); err != nil {
		panic(err)
	}
	os.Exit(status)
}

// fixture is a user's repository with one commit.
type fixture struct {
	testing.TB
	*workspace.Repo
	base string
}

const usualFiles = `mkdir -p src/deep; echo one >src/a.txt; echo two >src/deep/b.txt; echo 'build/' >.gitignore`

// setup commits what script makes, in a folder with an awkward name.
func setup(t testing.TB, script string) *fixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "내 repo")
	sh(t, filepath.Dir(dir), "git init -q -b main '내 repo'; cd '내 repo'\n"+script+"\ngit add -A; git commit -q --allow-empty -m start")
	return open(t, dir)
}

func open(t testing.TB, dir string) *fixture {
	t.Helper()
	repo := must(workspace.Open(t.Context(), dir))
	return &fixture{TB: t, Repo: repo, base: must(repo.Head(t.Context()))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func sh(t testing.TB, dir, script string) string {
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

// user runs a script in the user's checkout.
func (f *fixture) user(script string) string {
	f.Helper()
	return sh(f, f.Top, script)
}

// commit has the user commit what script changes.
func (f *fixture) commit(script string) string {
	f.Helper()
	return f.user("{ " + script + "\n} >&2; git add -A; git commit -qm change; git rev-parse HEAD")
}

func (f *fixture) acquire(commit string) *workspace.Tree {
	f.Helper()
	tree, err := f.Acquire(f.Context(), "write", commit)
	ok(f, err)
	f.Cleanup(func() { ok(f, tree.Release()) })
	return tree
}

func (f *fixture) snapshot(tree *workspace.Tree) string {
	f.Helper()
	commit, err := tree.Snapshot(f.Context(), workspace.Snapshot{Parent: tree.Commit(), Message: "work"})
	ok(f, err)
	return commit
}

// author returns the snapshot of what script does in a worktree at commit.
func (f *fixture) author(commit, script string) string {
	f.Helper()
	tree := f.acquire(commit)
	defer tree.Release()
	sh(f, tree.Dir, script)
	return f.snapshot(tree)
}

// changed gives git's own account of a commit against the base, as "A new, M old".
func (f *fixture) changed(commit string) string {
	f.Helper()
	out := f.user("git -c core.quotePath=false diff-tree -r --name-status " + f.base + " " + commit)
	return strings.NewReplacer("\t", " ", "\n", ", ").Replace(out)
}

// sameAsClone requires the tree to hold what a fresh clone of commit would.
func (f *fixture) sameAsClone(tree *workspace.Tree, commit string) {
	f.Helper()
	clone := f.TempDir()
	f.user("git clone -q --shared --no-checkout . '" + clone + "'; git -C '" + clone + "' checkout -q --detach " + commit)
	if got, want := contents(tree.Top), contents(clone); !maps.Equal(got, want) {
		f.Errorf("the worktree holds\n%q\nbut a clone holds\n%q", got, want)
	}
}

// contents describes everything in a tree but its own .git.
func contents(top string) map[string]string {
	all := map[string]string{}
	must(0, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == top {
			return err
		}
		rel := must(filepath.Rel(top, name))
		switch mode := must(entry.Info()).Mode(); {
		case rel == ".git" && entry.IsDir():
			return fs.SkipDir
		case rel == ".git":
		case mode.IsRegular():
			all[rel] = mode.String() + string(must(os.ReadFile(name)))
		case mode&fs.ModeSymlink != 0:
			all[rel] = "-> " + must(os.Readlink(name))
		default:
			all[rel] = mode.String()
		}
		return nil
	}))
	return all
}
