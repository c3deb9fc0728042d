package git_test

import (
	"fmt"
	"testing"

	"lead/internal/testkit"
	"lead/internal/testkit/gittest"
)

func TestMergeMakesOneCommitOnTheTip(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	first, second := f.Author(f.Base, "echo 1 >src/a.txt"), f.Author(f.Base, "echo 2 >new")
	gittest.Equal(t, "work that is already on the tip", gittest.Must(f.Merges.Merge(ctx, f.Base, first, "work")).Commit, first)

	merged := gittest.Must(f.Merges.Merge(ctx, first, second, "Add new"))
	gittest.Equal(t, "changes", f.Changed(merged.Commit), "A new, M src/a.txt")
	gittest.Equal(t, "commit", f.Shell("git log -1 --format='%P %s' "+merged.Commit), first+" Add new")
	gittest.Equal(t, "merged again", gittest.Must(f.Merges.Merge(ctx, merged.Commit, second, "again")).Commit, merged.Commit)
}

func TestAConflictReachesTheAuthorWithMarkers(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles+"; echo '* merge=union' >.gitattributes")
	first, second := f.Author(f.Base, "echo 1 >src/a.txt; rm src/deep/b.txt"), f.Author(f.Base, "echo 2 | tee src/a.txt src/deep/b.txt")

	merged := gittest.Must(f.Merges.Merge(t.Context(), first, second, "work"))
	gittest.Equal(t, "conflicts", fmt.Sprint(merged.Conflicts), "[src/a.txt src/deep/b.txt]")
	gittest.Equal(t, "markers", gittest.Sh(t, f.Tree(merged.Commit).Dir, "cut -c1-7 src/a.txt"), "<<<<<<<\n1\n=======\n2\n>>>>>>>")
}

func TestJoinKeepsBothHistories(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	ours, theirs := f.Author(f.Base, "echo 1 >src/a.txt"), f.Author(f.Base, "echo 2 >new")

	gittest.Equal(t, "fast-forward", gittest.Must(f.Merges.Join(ctx, f.Base, ours, "join")).Commit, ours)
	gittest.Equal(t, "already merged", gittest.Must(f.Merges.Join(ctx, ours, f.Base, "join")).Commit, ours)
	joined := gittest.Must(f.Merges.Join(ctx, ours, theirs, "join")).Commit
	gittest.Equal(t, "parents", f.Shell("git log -1 --format=%P "+joined), ours+" "+theirs)
	gittest.Equal(t, "changes", f.Changed(joined), "A new, M src/a.txt")
	gittest.Equal(t, "ancestry", fmt.Sprint(gittest.Must(f.History.IsAncestor(ctx, theirs, joined)), gittest.Must(f.History.IsAncestor(ctx, theirs, ours))), "true false")
	gittest.Equal(t, "conflicts", fmt.Sprint(gittest.Must(f.Merges.Join(ctx, ours, f.Author(f.Base, "echo 3 >src/a.txt"), "join")).Conflicts), "[src/a.txt]")
}

func TestASecondSquashBringsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	first := f.Author(f.Base, "echo 1 >src/a.txt")
	squashed := gittest.Must(f.Merges.Merge(t.Context(), f.Base, first, "squash")).Commit
	second := f.Author(first, "echo 2 >src/a.txt")

	merged := gittest.Must(f.Merges.Apply(t.Context(), squashed, second, []string{first}, "revise"))
	gittest.Equal(t, "conflicts", len(merged.Conflicts), 0)
	gittest.Equal(t, "commit", f.Shell("git log -1 --format=%P "+merged.Commit+"; git show "+merged.Commit+":src/a.txt"), squashed+"\n2")
}

func TestOnlyCommitsForABranchAreSigned(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "ssh-keygen")
	f := gittest.Setup(t, gittest.UsualFiles)
	f.Shell(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "test@example.com $(cat ../key.pub)" >../signers
		git config gpg.format ssh; git config user.signingkey "$PWD/../key"; git config gpg.ssh.allowedSignersFile "$PWD/../signers"; git config commit.gpgsign yes`)

	work := f.Author(f.Base, "echo x >new")
	merged := gittest.Must(f.Merges.Merge(t.Context(), f.Base, work, "work")).Commit
	gittest.Equal(t, "signatures", f.Shell("git log --no-walk=unsorted --format=%G? "+work+" "+merged), "N\nG")

	f.Shell("rm ../key")
	_, err := f.Merges.Merge(t.Context(), f.Base, work, "work")
	gittest.Fails(t, err, "signing failed")
}
