package workspace_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/problem"
	"lead/internal/testkit"
	"lead/internal/workspace"
)

func TestNoRepositoryAndNoCommitAreBadInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := workspace.Open(t.Context(), dir)
	fails(t, err, "git init")
	equal(t, "kind", problem.KindOf(err), problem.KindInput)

	sh(t, dir, "git init -q")
	_, err = must(workspace.Open(t.Context(), dir)).Head(t.Context())
	fails(t, err, "has no commit")
	equal(t, "kind", problem.KindOf(err), problem.KindInput)
}

// Each kind of repository is carried through a milestone and a landing.
func TestEveryKindOfRepositoryWorks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, make, inside, want string }{
		{"linked worktree", `git worktree add -q ../p`, "git rev-list --count HEAD", "2"},
		{"shallow clone", `git clone -q --depth 1 "file://$PWD" ../p`, "git rev-list --count HEAD", "1"},
		{"shared clone", `git clone -q --shared . ../p`, "git rev-list --count HEAD", "2"},
		{"sparse partial clone", `git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse "file://$PWD" ../p`, "cat src/deep/b.txt", "two"},
		{"autocrlf", `git clone -q -c core.autocrlf=true . ../p`, "wc -c <src/a.txt | tr -d ' '", "2"},
		{"split index of version 4", `git clone -q -c core.splitIndex=true -c index.version=4 . ../p`, "git status --porcelain", ""},
		{"sha256", `git init -q --object-format=sha256 ../p; cd ../p; ` + usualFiles + `; git add -A; git commit -qm start`, "git ls-files | grep -c .", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			origin := setup(t, usualFiles)
			origin.commit("echo x >src/a.txt")
			origin.user(c.make)
			f := open(t, filepath.Join(origin.Top, "../p"))
			ctx := t.Context()

			tree := f.acquire(f.base)
			equal(t, c.inside, sh(t, tree.Dir, c.inside), c.want)
			first := must(f.Merge(ctx, f.base, f.author(f.base, "echo 1 >>src/a.txt"), "first")).Commit
			second := must(f.Merge(ctx, first, f.author(f.base, "echo 2 >new"), "second")).Commit
			equal(t, "work", f.changed(second), "A new, M src/a.txt")
			evidence := must(f.CommitFiles(ctx, "", "evidence", []workspace.File{{Path: "log", Data: []byte("ok")}}, second))
			ok(t, f.UpdateRefs(ctx, workspace.RefUpdate{Name: "refs/heads/lead/S", New: second}, workspace.RefUpdate{Name: "refs/lead/S/evidence", New: evidence}))

			equal(t, "a clean checkout's snapshot", must(f.SnapshotCheckout(ctx)), f.base)
			ok(t, f.Advance(ctx, workspace.Advance{Branch: must(f.Branch(ctx)), From: f.base, To: second, Reason: "land"}))
			equal(t, "landed", f.user("git status --porcelain; git rev-parse HEAD; tr -d '\r' <new"), second+"\n2")
		})
	}
}

func TestPathsAreRelativeToAProjectInASubfolder(t *testing.T) {
	t.Parallel()
	f := open(t, filepath.Join(setup(t, usualFiles).Top, "src"))
	ctx := t.Context()
	work := f.author(f.base, `mv a.txt moved.txt; echo x >../outside; rm deep/b.txt; mkdir -p .moai/state; echo x >.moai/state/log`)

	var listed []string
	for _, c := range must(f.Changes(ctx, f.base, work)) {
		listed = append(listed, fmt.Sprint(c.Status, " ", c.OldPath, ">", c.Path, " ", c.Mode, len(c.OldBlob), len(c.Blob)))
	}
	equal(t, "changes", strings.Join(listed, ", "), "added >../outside 1006440 40, deleted >deep/b.txt 40 0, renamed a.txt>moved.txt 10064440 40")
	equal(t, "files", fmt.Sprint(must(f.ListFiles(ctx, work))), "[../.gitignore ../outside moved.txt]")
	equal(t, "a file", string(must(f.ReadFile(ctx, work, "moved.txt"))), "one\n")
	for _, name := range []string{"a.txt", "../src", "../../above", "two\nlines"} {
		_, err := f.ReadFile(ctx, work, name)
		equal(t, name+" is absent", errors.Is(err, fs.ErrNotExist), true)
	}
	equal(t, "files in the diff", strings.Count(must(f.Diff(ctx, f.base, work, "deep")), "diff --git"), 1)
	equal(t, "graft", f.changed(must(f.Graft(ctx, work, f.base, []string{"deep", "a.txt", "../outside"}))), "A src/moved.txt")
}

func TestAHugeDiffIsCutOffAndSaysSo(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	diff := must(f.Diff(t.Context(), f.base, f.commit("seq 300000 >big")))
	if len(diff) > 1<<20+100 || !strings.HasSuffix(diff, "bytes left out …]\n") {
		t.Errorf("the diff has %d bytes and ends in %q", len(diff), diff[len(diff)-60:])
	}
}

func TestCommittedFilesAreReadBack(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	first := must(f.CommitFiles(ctx, "", "one", []workspace.File{
		{Path: "d/\"odd\"\n\\ 이름", Data: []byte("done\n\x00\r\n")}, {Path: "d/empty"}, {Path: "d/gone", Data: []byte("x")}, {Path: "other", Data: []byte("x")},
	}))
	second := must(f.CommitFiles(ctx, first, "two\x00", []workspace.File{{Path: "d/gone", Remove: true}}, f.base))

	var got string
	for _, file := range must(f.ReadFiles(ctx, second, "d")) {
		got += fmt.Sprintf("%q=%q ", file.Path, file.Data)
	}
	equal(t, "files", got, `"d/\"odd\"\n\\ 이름"="done\n\x00\r\n" "d/empty"="" `)
	equal(t, "parents", fmt.Sprint(must(f.Parents(ctx, second))), fmt.Sprint([]string{first, f.base}))
	_, err := f.CommitFiles(ctx, "", "bad", []workspace.File{{Path: "../x"}})
	fails(t, err, "cannot be a path")
}

func TestTheUsersCheckoutIsSnapshottedUntouched(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles+"; mkdir node_modules; echo x | tee progress.md node_modules/vendored")
	f.user(`git update-index --assume-unchanged src/a.txt; git update-index --skip-worktree src/deep/b.txt
		mkdir -p build src/__pycache__ .moai/reports; git init -q other
		echo y | tee src/a.txt src/deep/b.txt staged new progress.md build/x src/__pycache__/x .moai/reports/r node_modules/new; git add staged progress.md`)
	const state = `cksum .git/index; git for-each-ref; find . -name .git -prune -o -print`
	before := f.user(state)

	equal(t, "snapshot", f.changed(must(f.SnapshotCheckout(t.Context(), "progress.md"))), "A new, A node_modules/new, M src/a.txt, M src/deep/b.txt, A staged")
	equal(t, "uncommitted", fmt.Sprint(must(f.Uncommitted(t.Context()))), "[new node_modules/new other/ progress.md staged]")
	equal(t, "the checkout", f.user(state), before)
}

func TestInheritedGitVariablesAndAMissingIdentityDoNoHarm(t *testing.T) {
	f := setup(t, usualFiles)
	other := setup(t, "echo x >other")
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		t.Setenv(name, "")
		ok(t, os.Unsetenv(name))
	}
	t.Setenv("GIT_DIR", other.CommonDir)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.CommonDir, "index"))

	work := open(t, f.Top).author(f.base, "echo x >new")

	equal(t, "commit", f.user("unset GIT_DIR GIT_INDEX_FILE; git show --format=%ae --name-only "+work), "lead@localhost\n\nnew")
	equal(t, "the other repository", other.user("git status --porcelain"), "")
}

func TestSubmodulesAreFilledFromTheUsersClones(t *testing.T) {
	t.Parallel()
	lib := setup(t, "echo v1 >lib.txt")
	f := setup(t, fmt.Sprintf(`for name in lib unused; do git -c protocol.file.allow=always submodule -q add %q vendor/$name; done`, lib.Top))
	newer := f.commit(`git submodule -q deinit -f vendor/unused; cd vendor/lib; echo v2 >lib.txt; git commit -qam v2; cd ../..`)

	tree := f.acquire(f.base)
	equal(t, "content", sh(t, tree.Dir, "cat vendor/lib/lib.txt; ls vendor/unused; git status --porcelain"), "v1")
	sh(t, tree.Dir, "echo x | tee new vendor/lib/lib.txt vendor/lib/planted vendor/unused/planted")
	equal(t, "snapshot", f.changed(f.snapshot(tree)), "A new")
	equal(t, "left out", leftOut(tree), "vendor/lib/lib.txt vendor/lib/planted vendor/unused/planted")

	ok(t, tree.Reset(t.Context(), newer))
	equal(t, "content after a reset", sh(t, tree.Dir, "find vendor -type f | xargs cat"), "v2")
	without := f.commit("git rm -qf vendor/lib vendor/unused")
	ok(t, tree.Reset(t.Context(), without))
	f.sameAsClone(tree, without)
}

func TestLFSFilesHaveTheirContentAndStayPointers(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git-lfs")
	f := setup(t, `git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; echo large >a.bin
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 5\n' 1 >absent.bin`)

	tree := f.acquire(f.base)
	equal(t, "content", sh(t, tree.Dir, "cat a.bin; tail -1 absent.bin; touch a.bin; TMPDIR=$PWD/.. git status --porcelain"), "large\nsize 5")
	sh(t, tree.Dir, "echo larger >b.bin")
	work := f.snapshot(tree)
	equal(t, "snapshot", f.changed(work), "A b.bin")
	equal(t, "pointer", f.user("git show "+work+":b.bin | tail -1"), "size 7")
	equal(t, "content in another worktree", sh(t, f.acquire(work).Dir, "cat b.bin"), "larger")

	lean := f.commit("git rm -q absent.bin; git commit -q --amend -m start; git init -q --bare ../remote; git remote add origin \"file://$PWD/../remote\"; echo x >c.bin")
	ok(t, f.Push(t.Context(), "origin", workspace.RefUpdate{Name: "refs/heads/main", New: lean}))
	equal(t, "objects on the remote", f.user("find ../remote/lfs/objects -type f | grep -c ."), "2")
}
