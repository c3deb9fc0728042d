package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/workspace"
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
		{"droppings", `mkdir -p src/__pycache__ node_modules/m out testdata/node_modules; echo x | tee src/__pycache__/a node_modules/m/i.js a.pyc out/CACHEDIR.TAG testdata/node_modules/f`,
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
			f := setup(t, usualFiles)
			tree := f.acquire(f.base)
			sh(t, tree.Dir, c.script)

			work := f.snapshot(tree)
			equal(t, "snapshot", f.changed(work), c.want)
			equal(t, "the parent stands for no change", work == f.base, c.want == "")
			equal(t, "left out", leftOut(tree), c.leftOut)

			for _, commit := range []string{work, f.base} {
				ok(t, tree.Reset(t.Context(), commit))
				f.sameAsClone(tree, commit)
				equal(t, "git inside", sh(t, tree.Dir, "git status --porcelain; git tag; git rev-parse HEAD"), commit)
			}
		})
	}
}

func leftOut(tree *workspace.Tree) string {
	var paths []string
	for _, left := range tree.LeftOut() {
		paths = append(paths, left.Path)
	}
	return strings.Join(paths, " ")
}

func TestResetWritesOnlyTheFilesThatDiffer(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	next := f.commit("echo x >src/a.txt")
	tree := f.acquire(f.base)
	untouched := filepath.Join(tree.Dir, "src/deep/b.txt")
	before := must(os.Stat(untouched)).ModTime()

	ok(t, tree.Reset(t.Context(), next))
	sh(t, tree.Dir, "echo y >src/a.txt")
	ok(t, tree.Reset(t.Context(), next))

	f.sameAsClone(tree, next)
	equal(t, "time of an untouched file", must(os.Stat(untouched)).ModTime(), before)
}

func TestNothingThatAnAuthorCanNameIsRun(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(t.TempDir(), "ran")
	f := setup(t, usualFiles)
	// The user's own settings point into the tree, as husky's do.
	f.user(`git config core.hooksPath hooks; git config core.fsmonitor ./hooks/run
		for key in filter.f.clean filter.f.smudge diff.f.textconv diff.f.command merge.f.driver; do git config $key ./hooks/run; done`)
	plant := fmt.Sprintf(`mkdir hooks; printf '#!/bin/sh\ntouch %q\n' >hooks/run; chmod +x hooks/run
		for hook in reference-transaction post-index-change post-checkout; do cp hooks/run hooks/$hook; done
		echo '* filter=f diff=f merge=f ident working-tree-encoding=UTF-16' >.gitattributes
		git config core.fsmonitor "$PWD/hooks/run"
		`, ran)
	ours := f.author(f.base, plant+`echo '$Id$ ours' >src/a.txt`)
	theirs := f.author(f.base, `echo theirs >src/a.txt`)

	tree := f.acquire(ours)
	equal(t, "content", sh(t, tree.Dir, "cat src/a.txt"), "$Id$ ours")
	sh(t, tree.Dir, "echo more >new")
	must(tree.Snapshot(t.Context(), workspace.Snapshot{Parent: ours, Message: "more", Ref: "refs/lead/S/work/M1-1"}))
	equal(t, "conflicts", fmt.Sprint(must(f.Merge(t.Context(), ours, theirs, "merge")).Conflicts), "[src/a.txt]")
	equal(t, "diff shown", strings.Contains(must(f.Diff(t.Context(), f.base, ours)), "+$Id$ ours"), true)
	if _, err := os.Stat(ran); err == nil {
		t.Error("the author's script was run")
	}
}

func TestKeptPathsOutliveResetsAndStayOutOfSnapshots(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	tree := f.acquire(f.base)
	ok(t, tree.Keep("web/deps", "src/deep"))
	sh(t, tree.Dir, "mkdir -p web/deps; echo x | tee web/deps/lib web/new src/deep/made src/deep/b.txt")
	equal(t, "snapshot", f.changed(f.snapshot(tree)), "M src/deep/b.txt, A web/new")
	ok(t, tree.Release())

	tree = f.acquire(f.base)
	equal(t, "kept", sh(t, tree.Dir, "ls web; cat web/deps/lib src/deep/made src/deep/b.txt"), "deps\nx\nx\ntwo")

	// A link in place of its parent does not pass for the kept folder.
	sh(t, tree.Dir, "mv web ../elsewhere; ln -s ../elsewhere web; rm src/deep/made")
	ok(t, tree.Reset(t.Context(), f.base))
	f.sameAsClone(tree, f.base)
}

func TestACommittedFileReplacesAKeptOne(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	next := f.commit("mkdir deps; echo committed >deps/lib")
	tree := f.acquire(f.base)
	ok(t, tree.Keep("deps"))
	sh(t, tree.Dir, "mkdir deps; echo installed >deps/lib")
	ok(t, tree.Reset(t.Context(), next))
	f.sameAsClone(tree, next)
}

func TestOmittedPathsAreNeverSnapshotted(t *testing.T) {
	t.Parallel()
	f := setup(t, "mkdir spec; echo x | tee spec/plan.md spec/gone.md")
	tree := f.acquire(f.base)
	ok(t, tree.Omit("spec", ".env"))
	sh(t, tree.Dir, "rm spec/gone.md; echo y | tee spec/plan.md spec/new.md .env special")
	equal(t, "snapshot", f.changed(f.snapshot(tree)), "A special")
	ok(t, tree.Reset(t.Context(), f.base))
	f.sameAsClone(tree, f.base)
}

func TestGitInsideShowsHistoryAndPinnedRefs(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	next := f.commit("git tag -a v1 -m v1; echo x >src/a.txt")
	ok(t, f.PinRefs(t.Context(), "session"))
	f.commit("git tag later; echo y >src/a.txt")

	resumed := open(t, f.Top)
	ok(t, resumed.PinRefs(t.Context(), "session"))
	tree := resumed.acquire(next)
	equal(t, "git", sh(t, tree.Dir, `echo z >>src/a.txt; git rev-parse main; git describe --abbrev=0; git tag; git log --format=%s; git diff --name-only`),
		next+"\nv1\nv1\nchange\nstart\nsrc/a.txt")
	equal(t, "the user's worktrees", f.user("git worktree list | grep -c .; git status --porcelain"), "1")
}
