package worktree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// Each case is something an author does in its worktree. The snapshot must
// hold exactly the work, and resets to it and back must each equal a clone.
func TestSnapshotTakesTheWorkAndResetUndoesEverything(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, script, want, leftOut string }{
		{"nothing", `touch src/a.txt`, "", ""},
		{"edit, add and delete", `echo x >>src/a.txt; rm -r src/deep; mkdir -p n/e; echo n >'n/e/새 file'; echo c >:colon`,
			"A :colon, A n/e/새 file, M src/a.txt, D src/deep/b.txt", ""},
		{"same size and time", `touch -r src/a.txt .t; echo ONE >src/a.txt; touch -r .t src/a.txt; rm .t`, "M src/a.txt", ""},
		{"index flags", `git update-index --assume-unchanged src/a.txt; git update-index --skip-worktree src/deep/b.txt; echo x | tee src/a.txt src/deep/b.txt`,
			"M src/a.txt, M src/deep/b.txt", ""},
		{"own commits", `echo x >src/a.txt; git commit -qam mine; git tag v9; echo y >new`, "A new, M src/a.txt", ""},
		{"own exclude file", `echo new >>"$(git rev-parse --git-dir)/info/exclude"; echo y >new`, "A new", ""},
		{"replaced .git", `rm .git; git init -q; echo x >src/a.txt`, "M src/a.txt", ""},
		{"nested repositories", `git init -q lib; echo x >lib/x; git init -q src`, "A lib/x", ""},
		{"ignored files", `mkdir -p build lib/build; echo x | tee build/x lib/build/x lib/y`, "A lib/y", "build lib/build/x"},
		{"what tools leave", `mkdir -p src/__pycache__ node_modules/m out testdata/node_modules; echo x | tee src/__pycache__/a node_modules/m/i.js a.pyc out/CACHEDIR.TAG testdata/node_modules/f`,
			"A testdata/node_modules/f", ""},
		{"the record", `mkdir -p .moai/{state,reports,other}; echo x | tee .moai/{state,reports,other}/f`, "A .moai/other/f", ""},
		{"link for a folder", `mv src/deep real; ln -s ../real src/deep`, "A real/b.txt, A src/deep, D src/deep/b.txt", ""},
		{"links out of the tree", `ln -s /etc abs; ln -s ../../x src/up; ln -s . here; ln -s here/.. sly; ln -s absent dangling`,
			"A dangling, A here", "abs sly src/up"},
		{"file and folder swapped", `rm -r src/a.txt src/deep; mkdir src/a.txt; echo x | tee src/a.txt/f src/deep`,
			"D src/a.txt, A src/a.txt/f, A src/deep, D src/deep/b.txt", ""},
		{"permissions", `mkdir shut; echo x | tee shut/f src/a.txt; chmod 0 shut/f shut src/a.txt; chmod 444 src/deep/b.txt; chmod 555 src/deep .`,
			"A shut/f, M src/a.txt", ""},
		{"names that git refuses", `ln -s src/a.txt .gitmodules; mkdir .GIT 'git~1'; echo x | tee .GIT/f 'git~1/f' new`, "A new", ""},
		{"executable bit", `chmod +x src/a.txt`, "M src/a.txt", ""},
		{"pipes and empty folders", `mkdir -p empty lib; mkfifo pipe src/.gitignore lib/.gitattributes; echo x | tee src/new lib/new`, "A lib/new, A src/new", ""},
		{"line ends", `echo '*.txt text eol=crlf' >.gitattributes; printf 'x\r\n' >new.txt`, "A .gitattributes, A new.txt", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := gittest.Setup(t, gittest.UsualFiles)
			tree := f.Tree(f.Base)
			gittest.Sh(t, tree.Dir, c.script)

			work := f.Snapshot(tree)
			gittest.Equal(t, "snapshot", f.Changed(work), c.want)
			gittest.Equal(t, "the parent stands for no change", work == f.Base, c.want == "")
			gittest.Equal(t, "left out", leftOut(tree), c.leftOut)

			for _, commit := range []string{work, f.Base} {
				gittest.OK(t, tree.Reset(t.Context(), commit))
				f.SameAsClone(tree, commit)
				gittest.Equal(t, "git inside", gittest.Sh(t, tree.Dir, "git status --porcelain; git tag; git rev-parse HEAD"), commit)
			}
		})
	}
}

func leftOut(tree *worktree.Tree) string {
	var paths []string
	for _, left := range tree.LeftOut() {
		paths = append(paths, left.Path)
	}
	return strings.Join(paths, " ")
}

func TestResetWritesOnlyTheFilesThatDiffer(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	next := f.Commit("echo x >src/a.txt")
	tree := f.Tree(f.Base)
	untouched := filepath.Join(tree.Dir, "src/deep/b.txt")
	before := gittest.Must(os.Stat(untouched)).ModTime()

	gittest.OK(t, tree.Reset(t.Context(), next))
	gittest.Sh(t, tree.Dir, "echo y >src/a.txt")
	gittest.OK(t, tree.Reset(t.Context(), next))

	f.SameAsClone(tree, next)
	gittest.Equal(t, "time of an untouched file", gittest.Must(os.Stat(untouched)).ModTime(), before)
}

func TestNothingThatAnAuthorCanNameIsRun(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(t.TempDir(), "ran")
	f := gittest.Setup(t, gittest.UsualFiles)
	// The user's own settings point into the tree, as husky's do.
	f.Shell(`git config core.hooksPath hooks; git config core.fsmonitor ./hooks/run
		for key in filter.f.clean filter.f.smudge diff.f.textconv diff.f.command merge.f.driver; do git config $key ./hooks/run; done`)
	plant := fmt.Sprintf(`mkdir hooks; printf '#!/bin/sh\ntouch %q\n' >hooks/run; chmod +x hooks/run
		for hook in reference-transaction post-index-change post-checkout; do cp hooks/run hooks/$hook; done
		echo '* filter=f diff=f merge=f ident working-tree-encoding=UTF-16' >.gitattributes
		git config core.fsmonitor "$PWD/hooks/run"
		`, ran)
	ours := f.Author(f.Base, plant+`echo '$Id$ ours' >src/a.txt`)
	theirs := f.Author(f.Base, `echo theirs >src/a.txt`)

	tree := f.Tree(ours)
	gittest.Equal(t, "content", gittest.Sh(t, tree.Dir, "cat src/a.txt"), "$Id$ ours")
	gittest.Sh(t, tree.Dir, "echo more >new")
	gittest.Must(tree.Snapshot(t.Context(), worktree.Snapshot{Parent: ours, Message: "more", Ref: "refs/lead/S/work/M1-1"}))
	gittest.Equal(t, "conflicts", fmt.Sprint(gittest.Must(f.Merges.Merge(t.Context(), ours, theirs, "merge")).Conflicts), "[src/a.txt]")
	gittest.Equal(t, "diff shown", strings.Contains(gittest.Must(f.Diffs.Diff(t.Context(), f.Base, ours)), "+$Id$ ours"), true)
	if _, err := os.Stat(ran); err == nil {
		t.Error("the author's script was run")
	}
}

func TestKeptPathsOutliveResetsAndStayOutOfSnapshots(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	tree := f.Tree(f.Base)
	gittest.OK(t, tree.Keep("web/deps", "src/deep"))
	gittest.Sh(t, tree.Dir, "mkdir -p web/deps; echo x | tee web/deps/lib web/new src/deep/made src/deep/b.txt")
	gittest.Equal(t, "snapshot", f.Changed(f.Snapshot(tree)), "M src/deep/b.txt, A web/new")
	gittest.OK(t, tree.Release())

	tree = f.Tree(f.Base)
	gittest.Equal(t, "kept", gittest.Sh(t, tree.Dir, "ls web; cat web/deps/lib src/deep/made src/deep/b.txt"), "deps\nx\nx\ntwo")

	// A link in place of its parent does not pass for the kept folder.
	gittest.Sh(t, tree.Dir, "mv web ../elsewhere; ln -s ../elsewhere web; rm src/deep/made")
	gittest.OK(t, tree.Reset(t.Context(), f.Base))
	f.SameAsClone(tree, f.Base)
}

func TestACommittedFileReplacesAKeptOne(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	next := f.Commit("mkdir deps; echo committed >deps/lib")
	tree := f.Tree(f.Base)
	gittest.OK(t, tree.Keep("deps"))
	gittest.Sh(t, tree.Dir, "mkdir deps; echo installed >deps/lib")
	gittest.OK(t, tree.Reset(t.Context(), next))
	f.SameAsClone(tree, next)
}

func TestOmittedPathsAreNeverSnapshotted(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, "mkdir spec; echo x | tee spec/plan.md spec/gone.md")
	tree := f.Tree(f.Base)
	gittest.OK(t, tree.Omit("spec", ".env"))
	gittest.Sh(t, tree.Dir, "rm spec/gone.md; echo y | tee spec/plan.md spec/new.md .env special")
	gittest.Equal(t, "snapshot", f.Changed(f.Snapshot(tree)), "A special")
	gittest.OK(t, tree.Reset(t.Context(), f.Base))
	f.SameAsClone(tree, f.Base)
}

func TestGitInsideShowsHistoryAndPinnedRefs(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	next := f.Commit("git tag -a v1 -m v1; echo x >src/a.txt")
	gittest.OK(t, f.Pool.PinRefs(t.Context(), "session"))
	f.Commit("git tag later; echo y >src/a.txt")

	resumed := gittest.Open(t, f.Top)
	gittest.OK(t, resumed.Pool.PinRefs(t.Context(), "session"))
	tree := resumed.Tree(next)
	gittest.Equal(t, "git", gittest.Sh(t, tree.Dir, `echo z >>src/a.txt; git rev-parse main; git describe --abbrev=0; git tag; git log --format=%s; git diff --name-only`),
		next+"\nv1\nv1\nchange\nstart\nsrc/a.txt")
	gittest.Equal(t, "the user's worktrees", f.Shell("git worktree list | grep -c .; git status --porcelain"), "1")
}
