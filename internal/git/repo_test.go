package git_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/testkit/gittest"
)

func TestMain(m *testing.M) { os.Exit(gittest.Run(m)) }

func TestNoRepositoryAndNoCommitAreBadInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := git.Open(t.Context(), dir)
	gittest.Fails(t, err, "git init")
	gittest.Equal(t, "kind", problem.KindOf(err), problem.KindInput)

	gittest.Sh(t, dir, "git init -q")
	_, err = gittest.Must(git.Open(t.Context(), dir)).Refs.Head(t.Context())
	gittest.Fails(t, err, "has no commit")
	gittest.Equal(t, "kind", problem.KindOf(err), problem.KindInput)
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
		{"sha256", `git init -q --object-format=sha256 ../p; cd ../p; ` + gittest.UsualFiles + `; git add -A; git commit -qm start`, "git ls-files | grep -c .", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			origin := gittest.Setup(t, gittest.UsualFiles)
			origin.Commit("echo x >src/a.txt")
			origin.Shell(c.make)
			f := gittest.Open(t, filepath.Join(origin.Top, "../p"))
			ctx := t.Context()

			tree := f.Tree(f.Base)
			gittest.Equal(t, c.inside, gittest.Sh(t, tree.Dir, c.inside), c.want)
			first := gittest.Must(f.Merges.Merge(ctx, f.Base, f.Author(f.Base, "echo 1 >>src/a.txt"), "first")).Commit
			second := gittest.Must(f.Merges.Merge(ctx, first, f.Author(f.Base, "echo 2 >new"), "second")).Commit
			gittest.Equal(t, "work", f.Changed(second), "A new, M src/a.txt")
			proof := gittest.Must(f.Commits.CommitFiles(ctx, "", "evidence", []git.File{{Path: "log", Data: []byte("ok")}}, second))
			gittest.OK(t, f.Refs.Update(ctx, git.RefUpdate{Name: "refs/heads/lead/S", New: second}, git.RefUpdate{Name: "refs/lead/S/evidence", New: proof}))

			gittest.Equal(t, "a clean checkout's snapshot", gittest.Must(f.Checkout.Snapshot(ctx)), f.Base)
			gittest.OK(t, f.Checkout.Advance(ctx, git.Advance{Branch: gittest.Must(f.Refs.Branch(ctx)), From: f.Base, To: second, Reason: "land"}))
			gittest.Equal(t, "landed", f.Shell("git status --porcelain; git rev-parse HEAD; tr -d '\r' <new"), second+"\n2")
		})
	}
}

func TestPathsAreRelativeToAProjectInASubfolder(t *testing.T) {
	t.Parallel()
	f := gittest.Open(t, filepath.Join(gittest.Setup(t, gittest.UsualFiles).Top, "src"))
	ctx := t.Context()
	work := f.Author(f.Base, `mv a.txt moved.txt; echo x >../outside; rm deep/b.txt; mkdir -p .moai/state; echo x >.moai/state/log`)

	var listed []string
	for _, c := range gittest.Must(f.Diffs.Changes(ctx, f.Base, work)) {
		listed = append(listed, fmt.Sprint(c.Status, " ", c.OldPath, ">", c.Path, " ", c.Mode, len(c.OldBlob), len(c.Blob)))
	}
	gittest.Equal(t, "changes", strings.Join(listed, ", "), "added >../outside 1006440 40, deleted >deep/b.txt 40 0, renamed a.txt>moved.txt 10064440 40")
	gittest.Equal(t, "files", fmt.Sprint(gittest.Must(f.Files.ListFiles(ctx, work))), "[../.gitignore ../outside moved.txt]")
	gittest.Equal(t, "a file", string(gittest.Must(f.Files.ReadFile(ctx, work, "moved.txt"))), "one\n")
	for _, name := range []string{"a.txt", "../src", "../../above", "two\nlines"} {
		_, err := f.Files.ReadFile(ctx, work, name)
		gittest.Equal(t, name+" is absent", errors.Is(err, fs.ErrNotExist), true)
	}
	gittest.Equal(t, "files in the diff", strings.Count(gittest.Must(f.Diffs.Diff(ctx, f.Base, work, "deep")), "diff --git"), 1)
	gittest.Equal(t, "graft", f.Changed(gittest.Must(f.Commits.Graft(ctx, work, f.Base, []string{"deep", "a.txt", "../outside"}))), "A src/moved.txt")
}

func TestAHugeDiffIsCutOffAndSaysSo(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	diff := gittest.Must(f.Diffs.Diff(t.Context(), f.Base, f.Commit("seq 300000 >big")))
	if len(diff) > 1<<20+100 || !strings.HasSuffix(diff, "bytes left out …]\n") {
		t.Errorf("the diff has %d bytes and ends in %q", len(diff), diff[len(diff)-60:])
	}
}

func TestCommittedFilesAreReadBack(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	first := gittest.Must(f.Commits.CommitFiles(ctx, "", "one", []git.File{
		{Path: "d/\"odd\"\n\\ 이름", Data: []byte("done\n\x00\r\n")}, {Path: "d/empty"}, {Path: "d/gone", Data: []byte("x")}, {Path: "other", Data: []byte("x")},
	}))
	second := gittest.Must(f.Commits.CommitFiles(ctx, first, "two\x00", []git.File{{Path: "d/gone", Remove: true}}, f.Base))

	var got string
	for _, file := range gittest.Must(f.Files.ReadFiles(ctx, second, "d")) {
		got += fmt.Sprintf("%q=%q ", file.Path, file.Data)
	}
	gittest.Equal(t, "files", got, `"d/\"odd\"\n\\ 이름"="done\n\x00\r\n" "d/empty"="" `)
	gittest.Equal(t, "parents", fmt.Sprint(gittest.Must(f.Commits.Parents(ctx, second))), fmt.Sprint([]string{first, f.Base}))
	_, err := f.Commits.CommitFiles(ctx, "", "bad", []git.File{{Path: "../x"}})
	gittest.Fails(t, err, "cannot be a path")
}

func TestTheUsersCheckoutIsSnapshottedUntouched(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles+"; mkdir node_modules; echo x | tee progress.md node_modules/vendored")
	f.Shell(`git update-index --assume-unchanged src/a.txt; git update-index --skip-worktree src/deep/b.txt
		mkdir -p build src/__pycache__ .moai/reports; git init -q other
		echo y | tee src/a.txt src/deep/b.txt staged new progress.md build/x src/__pycache__/x .moai/reports/r node_modules/new; git add staged progress.md`)
	const state = `cksum .git/index; git for-each-ref; find . -name .git -prune -o -print`
	before := f.Shell(state)

	gittest.Equal(t, "snapshot", f.Changed(gittest.Must(f.Checkout.Snapshot(t.Context(), "progress.md"))), "A new, A node_modules/new, M src/a.txt, M src/deep/b.txt, A staged")
	gittest.Equal(t, "uncommitted", fmt.Sprint(gittest.Must(f.Checkout.Uncommitted(t.Context()))), "[new node_modules/new other/ progress.md staged]")
	gittest.Equal(t, "the checkout", f.Shell(state), before)
}

func TestInheritedGitVariablesAndAMissingIdentityDoNoHarm(t *testing.T) {
	f := gittest.Setup(t, gittest.UsualFiles)
	other := gittest.Setup(t, "echo x >other")
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		t.Setenv(name, "")
		gittest.OK(t, os.Unsetenv(name))
	}
	t.Setenv("GIT_DIR", other.CommonDir)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.CommonDir, "index"))

	work := gittest.Open(t, f.Top).Author(f.Base, "echo x >new")

	gittest.Equal(t, "commit", f.Shell("unset GIT_DIR GIT_INDEX_FILE; git show --format=%ae --name-only "+work), "lead@localhost\n\nnew")
	gittest.Equal(t, "the other repository", other.Shell("git status --porcelain"), "")
}
