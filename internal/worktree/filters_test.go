package worktree_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit"
	"lead/internal/testkit/gittest"
)

func TestEncryptedFilesAreNeverStoredInClear(t *testing.T) {
	for name, setup := range map[string]string{
		"git-crypt": "git-crypt init >/dev/null",
		// Its name gives nothing away, and its script is one that an author can edit.
		"scramble": `echo 'tr a-zA-Z n-za-mN-ZA-M' >rot; git config filter.scramble.clean 'sh rot'; git config filter.scramble.smudge 'sh rot'`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "git-crypt" {
				testkit.Need(t, name)
			}
			f := gittest.Setup(t, setup+"\necho 'secrets/** filter="+name+"' >.gitattributes; mkdir secrets; echo old >secrets/a; echo moved >secrets/m")
			tree := f.Tree(f.Base)
			gittest.Sh(t, tree.Dir, "echo cat >rot; mv .gitattributes attributes; echo PLAIN >secrets/b; echo PLAIN >>secrets/a; mv secrets/m secrets/n")
			f.Snapshot(tree)
			gittest.Equal(t, "left out", fmt.Sprint(tree.LeftOut()), "[{secrets/a the filter "+name+" hides its content, so only the user can change it}]")

			gittest.Sh(t, tree.Dir, "git checkout -q -- rot 2>/dev/null || rm rot; mv attributes .gitattributes")
			work := f.Snapshot(tree)
			// The next attempt finds the stored form, and must not encrypt it again.
			gittest.Equal(t, "a retry that touches it", f.Author(work, "touch secrets/*"), work)
			gittest.Equal(t, "objects in clear", strings.Contains(f.Shell("git cat-file --batch-all-objects --batch"), "PLAIN"), false)
			gittest.OK(t, f.Checkout.Advance(t.Context(), git.Advance{Branch: "main", From: f.Base, To: work, Reason: "land"}))
			gittest.Equal(t, "after landing", f.Shell("cat secrets/a secrets/b secrets/n; git status --short"), "old\nPLAIN\nmoved")
		})
	}
}

func TestFileIsLeftOutWhenItsFilterCannotEncrypt(t *testing.T) {
	f := gittest.Setup(t, `printf 'locked filter=git-crypt\nbroken filter=broken\nbook* filter=strip\nabsent filter=nbstripout\n' >.gitattributes
		git config filter.broken.clean false; git config filter.strip.clean 'grep -v output'; git config filter.strip.smudge cat; echo cell >book`)
	tree := f.Tree(f.Base)
	gittest.Sh(t, tree.Dir, `echo 'new filter=git-crypt' >>.gitattributes; echo PLAIN | tee locked broken new absent; printf 'more\noutput\n' >>book`)
	work := f.Snapshot(tree)
	gittest.Equal(t, "changes", f.Changed(work), "M .gitattributes, A absent, M book")
	gittest.Equal(t, "a file that a filter only tidies", f.Shell("git cat-file blob "+work+":book"), "cell\nmore")
	gittest.Equal(t, "files reported", len(tree.LeftOut()), 3)
}
