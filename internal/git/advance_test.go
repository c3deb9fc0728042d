package git_test

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit/gittest"
)

// landing is a checkout on main, and work that edits, adds, deletes and swaps.
func landing(t *testing.T) (*gittest.Fixture, git.Advance) {
	t.Helper()
	f := gittest.Setup(t, gittest.UsualFiles+"; mkdir spec; echo x | tee spec/progress.md gone other")
	to := f.Commit(`echo edited >src/a.txt; rm -r gone src/deep; mkdir lib build; echo added | tee lib/new build/kept src/deep spec/plan.md spec/progress.md; git add -f build`)
	f.Shell("git reset -q --hard " + f.Base)
	return f, git.Advance{Branch: "main", From: f.Base, To: to, Reason: "land", Spare: []string{"spec"}}
}

func TestLandingKeepsTheUsersChanges(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, script, status string }{
		{"clean", `touch src/a.txt`, ""},
		{"unrelated files", `echo 1 | tee other staged loose; git add other staged; echo 2 >other`, "MM other\nA  staged\n?? loose"},
		{"spared files", `echo mine | tee spec/plan.md spec/progress.md`, " M spec/plan.md\n M spec/progress.md"},
		{"files that are already right", `mkdir lib; echo added >lib/new; echo edited >src/a.txt; rm gone`, ""},
		{"killed among the files", `echo 'lead land' >.git/index.lock; mkdir lib .git/lead-landing; touch .git/lead-landing/after.lock; printf add >lib/new; rm src/a.txt`, ""},
		{"killed before the branch moved", `git read-tree -m -u HEAD ORIG_HEAD; echo 'lead land' >.git/index.lock; touch -t 202001010000 .git/HEAD.lock`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f, advance := landing(t)
			f.Shell(c.script)
			gittest.OK(t, f.Checkout.CanAdvance(t.Context(), advance))
			gittest.OK(t, f.Checkout.Advance(t.Context(), advance))
			gittest.Equal(t, "branch", f.At("main"), advance.To)
			gittest.Equal(t, "status", f.Shell("git status --porcelain; find .git -maxdepth 1 -name 'lead-*' -o -name '*.lock'"), c.status)
		})
	}
}

func TestALandingThatCannotFinishChangesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, script, want string }{
		{"edited file", `echo mine >src/a.txt`, "1 file:\n    src/a.txt"},
		{"edit that git was told to overlook", `git update-index --assume-unchanged src/a.txt; echo mine >src/a.txt`, "src/a.txt"},
		{"staged and undone on disk", `echo mine >gone; git add gone; echo x >gone`, "gone"},
		{"untracked file", `mkdir lib; printf add >lib/new`, "lib/new"},
		{"ignored file", `mkdir build; echo mine >build/kept`, "build/kept"},
		{"file where a folder goes", `echo mine >lib`, "    lib\n"},
		{"ignored file in a folder that goes", `mkdir src/deep/build; echo mine >src/deep/build/x`, "src/deep/build/x"},
		{"git at work", `touch .git/index.lock`, "another git command"},
		{"merge under way", `git rev-parse HEAD >.git/MERGE_HEAD`, "git merge --abort"},
		{"detached", `git switch -q --detach`, "HEAD is detached"},
		{"another branch", `git switch -qc topic`, "no longer on main"},
		{"failure among the files", `echo 'spec/plan.md filter=f' >.git/info/attributes; git config filter.f.smudge false; git config filter.f.required true; echo mine >other`, "nothing was landed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f, advance := landing(t)
			f.Shell(c.script)
			const state = "git rev-parse HEAD; git ls-files -sv; ls .git/*.lock .git/lead-* 2>&1 || true"
			files, before := gittest.Contents(f.Top), f.Shell(state)

			gittest.Fails(t, f.Checkout.Advance(t.Context(), advance), c.want)

			gittest.Equal(t, "git's state", f.Shell(state), before)
			if now := gittest.Contents(f.Top); !maps.Equal(now, files) {
				t.Errorf("the files were\n%q\nand are\n%q", files, now)
			}
		})
	}
}

func TestLandingRefusesABranchThatMovedMeanwhile(t *testing.T) {
	t.Parallel()
	f, advance := landing(t)
	moved := f.Commit("echo 1 >other")
	err := f.Checkout.Advance(t.Context(), advance)
	gittest.Equal(t, fmt.Sprint(err), errors.Is(err, git.ErrRefMoved), true)
	gittest.Equal(t, "branch", f.At("main"), moved)
}
