package worktree_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"lead/internal/testkit/gittest"
)

var rounds = flag.Int("rounds", 20, "how many rounds TestAnyResetEqualsAClone plays")

// Few names, so that files, folders and links keep taking each other's place.
func TestAnyResetEqualsAClone(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	mess := func() string {
		var script strings.Builder
		for range 5 {
			name := pick("a", "a.b", "a/a", "a/b", "a/b/c", "b", "b/a")
			action := pick("echo $RANDOM >$n", "echo same >$n", "echo same >$n; chmod +x $n", "ln -s "+pick("a", "b", "nowhere")+" $n", "mkdir $n", ":")
			fmt.Fprintf(&script, `n=%s; for d in "${n%%%%/*}" "${n%%/*}"; do [ -d $d -a ! -L $d ] || { rm -f $d; mkdir $d; }; done; rm -rf $n; %s`+"\n", name, action)
		}
		return script.String()
	}
	f := gittest.Setup(t, mess())
	tree, commits := f.Tree(f.Base), []string{f.Base}
	// A slot that is rebuilt loses this, and would hide a reset that failed.
	gittest.Sh(t, tree.Private, "touch mark")

	for range *rounds {
		tree.MarkDirty()
		gittest.Sh(t, tree.Dir, mess())
		work := f.Snapshot(tree)
		gittest.Equal(t, "git's own snapshot", gittest.Must(f.Commits.TreeID(t.Context(), work)), gittest.Sh(t, tree.Dir, "git add -A; git write-tree"))
		commits = append(commits, work)

		commit := commits[random.IntN(len(commits))]
		if random.IntN(2) == 0 {
			tree.ConfirmNoOtherWrites()
		}
		gittest.OK(t, tree.Reset(t.Context(), commit))
		f.SameAsClone(tree, commit)
		gittest.Equal(t, "files", strings.Join(gittest.Must(f.Files.ListFiles(t.Context(), commit)), "\n"), f.Shell("git ls-tree -r --name-only "+commit))
	}
	gittest.Sh(t, tree.Private, "test -e mark")
}
