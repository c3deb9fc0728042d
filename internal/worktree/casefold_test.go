package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit/casefold"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// withFiles returns a commit on the base, made without a disk. Each file holds its own name; "-name" removes one.
func withFiles(t *testing.T, f *gittest.Fixture, parent string, names ...string) string {
	var files []git.File
	for _, name := range names {
		name, remove := strings.CutPrefix(name, "-")
		files = append(files, git.File{Path: name, Data: []byte(name + "\n"), Remove: remove})
	}
	return gittest.Must(f.Commits.CommitFiles(t.Context(), parent, "files", files))
}

func TestSnapshotOnADiskThatIgnoresCase(t *testing.T) {
	f := gittest.Setup(t, "echo >README")
	pool := worktree.NewPool(f.Repo)
	gittest.OK(t, os.MkdirAll(filepath.Dir(pool.Dir()), 0o700))
	gittest.OK(t, os.Symlink(casefold.Dir(t), pool.Dir()))
	f.Base = withFiles(t, f, f.Base, "Notes.md", "notes.md", "Docs/a", "docs/b", "docs/deep/c", "button.js", "Lib/x")
	tree := f.Tree(f.Base)
	gittest.Equal(t, "names on disk", gittest.Sh(t, tree.Dir, "ls | grep -ci 'notes\\|docs'"), "2")
	for _, step := range []struct{ script, want string }{
		{"echo >new", "A new"},
		{"echo >new", "A new"}, // After a reset the other twin is on disk.
		{"echo more >>docs/b; echo more >>docs/a; rm docs/deep/c", "M Docs/a, M docs/b, D docs/deep/c"},
		{"mv button.js x; mv x Button.js; echo changed >Button.js", "A Button.js, D button.js"},
		{"mv Lib x; mv x lib; echo changed >lib/x", "D Lib/x, A lib/x"},
	} {
		gittest.OK(t, tree.Reset(t.Context(), f.Base))
		gittest.Sh(t, tree.Dir, step.script)
		gittest.Equal(t, step.script, f.Changed(f.Snapshot(tree)), step.want)
	}
	for _, removed := range []string{"Notes.md", "notes.md"} {
		for range 2 {
			next := withFiles(t, f, f.Base, "-"+removed)
			gittest.OK(t, tree.Reset(t.Context(), f.Base))
			gittest.OK(t, tree.Reset(t.Context(), next))
			gittest.Equal(t, "the snapshot without "+removed, f.Snapshot(tree), next)
			gittest.Equal(t, "the wrong twin is left", gittest.Sh(t, tree.Dir, "cat notes.md") == removed, false)
		}
	}
}

func TestLandingOnADiskThatIgnoresCase(t *testing.T) {
	dir := casefold.Dir(t)
	gittest.Sh(t, dir, `git init -q -b main; echo old >button.js; mkdir Lib; echo Lib/x >Lib/x; echo mine.txt >.gitignore
		git add -A; git commit -qm start; echo precious >mine.txt`)
	f := gittest.Open(t, dir)
	gittest.Equal(t, "core.ignoreCase", f.Shell("git config core.ignorecase"), "true")
	land := func(to string) error {
		return f.Checkout.Advance(t.Context(), git.Advance{Branch: "main", From: f.Base, To: to, Reason: "land"})
	}
	gittest.Fails(t, land(withFiles(t, f, f.Base, "Mine.txt")), "would overwrite")
	renamed := gittest.Must(f.Commits.CommitFiles(t.Context(), f.Base, "rename", []git.File{
		{Path: "button.js", Remove: true}, {Path: "Button.js", Data: []byte("old\n")}, {Path: "Lib/x", Remove: true}, {Path: "lib/x", Data: []byte("new\n")},
	}))
	f.Shell("echo edited >button.js")
	gittest.Fails(t, land(renamed), "would overwrite")
	f.Shell("git checkout -q button.js")
	gittest.OK(t, land(renamed))
	gittest.Equal(t, "the checkout", f.Shell("LC_ALL=C ls; cat Button.js lib/x mine.txt; git status --short"), "Button.js\nlib\nmine.txt\nold\nnew\nprecious")
}
