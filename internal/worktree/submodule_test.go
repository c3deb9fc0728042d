package worktree_test

import (
	"fmt"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit"
	"lead/internal/testkit/gittest"
)

func TestSubmodulesAreFilledFromTheUsersClones(t *testing.T) {
	t.Parallel()
	lib := gittest.Setup(t, "echo v1 >lib.txt")
	f := gittest.Setup(t, fmt.Sprintf(`for name in lib unused; do git -c protocol.file.allow=always submodule -q add %q vendor/$name; done`, lib.Top))
	newer := f.Commit(`git submodule -q deinit -f vendor/unused; cd vendor/lib; echo v2 >lib.txt; git commit -qam v2; cd ../..`)

	tree := f.Tree(f.Base)
	gittest.Equal(t, "content", gittest.Sh(t, tree.Dir, "cat vendor/lib/lib.txt; ls vendor/unused; git status --porcelain"), "v1")
	gittest.Sh(t, tree.Dir, "echo x | tee new vendor/lib/lib.txt vendor/lib/planted vendor/unused/planted")
	gittest.Equal(t, "snapshot", f.Changed(f.Snapshot(tree)), "A new")
	gittest.Equal(t, "left out", leftOut(tree), "vendor/lib/lib.txt vendor/lib/planted vendor/unused/planted")

	gittest.OK(t, tree.Reset(t.Context(), newer))
	gittest.Equal(t, "content after a reset", gittest.Sh(t, tree.Dir, "find vendor -type f | xargs cat"), "v2")
	without := f.Commit("git rm -qf vendor/lib vendor/unused")
	gittest.OK(t, tree.Reset(t.Context(), without))
	f.SameAsClone(tree, without)
}

func TestLFSFilesHaveTheirContentAndStayPointers(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git-lfs")
	f := gittest.Setup(t, `git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; echo large >a.bin
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 5\n' 1 >absent.bin`)

	tree := f.Tree(f.Base)
	gittest.Equal(t, "content", gittest.Sh(t, tree.Dir, "cat a.bin; tail -1 absent.bin; touch a.bin; TMPDIR=$PWD/.. git status --porcelain"), "large\nsize 5")
	gittest.Sh(t, tree.Dir, "echo larger >b.bin")
	work := f.Snapshot(tree)
	gittest.Equal(t, "snapshot", f.Changed(work), "A b.bin")
	gittest.Equal(t, "pointer", f.Shell("git show "+work+":b.bin | tail -1"), "size 7")
	gittest.Equal(t, "content in another worktree", gittest.Sh(t, f.Tree(work).Dir, "cat b.bin"), "larger")

	lean := f.Commit("git rm -q absent.bin; git commit -q --amend -m start; git init -q --bare ../remote; git remote add origin \"file://$PWD/../remote\"; echo x >c.bin")
	gittest.OK(t, f.Remotes.Push(t.Context(), "origin", git.RefUpdate{Name: "refs/heads/main", New: lean}))
	gittest.Equal(t, "objects on the remote", f.Shell("find ../remote/lfs/objects -type f | grep -c ."), "2")
}
