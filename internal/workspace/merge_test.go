package workspace_test

import (
	"fmt"
	"testing"

	"lead/internal/testkit"
)

func TestMergeMakesOneCommitOnTheTip(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	first, second := f.author(f.base, "echo 1 >src/a.txt"), f.author(f.base, "echo 2 >new")
	equal(t, "work that is already on the tip", must(f.Merge(ctx, f.base, first, "work")).Commit, first)

	merged := must(f.Merge(ctx, first, second, "Add new"))
	equal(t, "changes", f.changed(merged.Commit), "A new, M src/a.txt")
	equal(t, "commit", f.user("git log -1 --format='%P %s' "+merged.Commit), first+" Add new")
	equal(t, "merged again", must(f.Merge(ctx, merged.Commit, second, "again")).Commit, merged.Commit)
}

func TestAConflictReachesTheAuthorWithMarkers(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles+"; echo '* merge=union' >.gitattributes")
	first, second := f.author(f.base, "echo 1 >src/a.txt; rm src/deep/b.txt"), f.author(f.base, "echo 2 | tee src/a.txt src/deep/b.txt")

	merged := must(f.Merge(t.Context(), first, second, "work"))
	equal(t, "conflicts", fmt.Sprint(merged.Conflicts), "[src/a.txt src/deep/b.txt]")
	equal(t, "markers", sh(t, f.acquire(merged.Commit).Dir, "cut -c1-7 src/a.txt"), "<<<<<<<\n1\n=======\n2\n>>>>>>>")
}

func TestJoinKeepsBothHistories(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	ours, theirs := f.author(f.base, "echo 1 >src/a.txt"), f.author(f.base, "echo 2 >new")

	equal(t, "fast-forward", must(f.Join(ctx, f.base, ours, "join")).Commit, ours)
	equal(t, "already merged", must(f.Join(ctx, ours, f.base, "join")).Commit, ours)
	joined := must(f.Join(ctx, ours, theirs, "join")).Commit
	equal(t, "parents", f.user("git log -1 --format=%P "+joined), ours+" "+theirs)
	equal(t, "changes", f.changed(joined), "A new, M src/a.txt")
	equal(t, "ancestry", fmt.Sprint(must(f.IsAncestor(ctx, theirs, joined)), must(f.IsAncestor(ctx, theirs, ours))), "true false")
	equal(t, "conflicts", fmt.Sprint(must(f.Join(ctx, ours, f.author(f.base, "echo 3 >src/a.txt"), "join")).Conflicts), "[src/a.txt]")
}

func TestASecondSquashBringsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	first := f.author(f.base, "echo 1 >src/a.txt")
	squashed := must(f.Merge(t.Context(), f.base, first, "squash")).Commit
	second := f.author(first, "echo 2 >src/a.txt")

	merged := must(f.Apply(t.Context(), squashed, second, []string{first}, "revise"))
	equal(t, "conflicts", len(merged.Conflicts), 0)
	equal(t, "commit", f.user("git log -1 --format=%P "+merged.Commit+"; git show "+merged.Commit+":src/a.txt"), squashed+"\n2")
}

func TestOnlyCommitsForABranchAreSigned(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "ssh-keygen")
	f := setup(t, usualFiles)
	f.user(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "test@example.com $(cat ../key.pub)" >../signers
		git config gpg.format ssh; git config user.signingkey "$PWD/../key"; git config gpg.ssh.allowedSignersFile "$PWD/../signers"; git config commit.gpgsign yes`)

	work := f.author(f.base, "echo x >new")
	merged := must(f.Merge(t.Context(), f.base, work, "work")).Commit
	equal(t, "signatures", f.user("git log --no-walk=unsorted --format=%G? "+work+" "+merged), "N\nG")

	f.user("rm ../key")
	_, err := f.Merge(t.Context(), f.base, work, "work")
	fails(t, err, "signing failed")
}
