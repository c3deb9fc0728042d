package worktree_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// abandon leaves unsaved work in a worktree, as a killed lead does.
func abandon(f *gittest.Fixture, script string) *worktree.Tree {
	f.Helper()
	tree := f.Tree(f.Base)
	gittest.OK(f, tree.Omit("spec.md"))
	gittest.OK(f, tree.MarkUnsaved(gittest.WorkRef, f.Base))
	gittest.Sh(f, tree.Dir, script)
	gittest.OK(f, tree.Release())
	return tree
}

func TestEachHolderGetsAWorktreeOfItsOwn(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	trees := make([]*worktree.Tree, 8)
	var holders sync.WaitGroup
	for i := range trees {
		holders.Go(func() { trees[i] = gittest.Must(f.Pool.Acquire(t.Context(), "write", f.Base)) })
	}
	holders.Wait()
	slots := map[int]bool{}
	for _, tree := range trees {
		slots[tree.Slot] = true
		gittest.Equal(t, "inside the repository", strings.HasPrefix(tree.Top, f.Top), false)
		gittest.OK(t, tree.Release())
	}
	gittest.Equal(t, "distinct slots", len(slots), len(trees))

	check := gittest.Must(f.Pool.Acquire(t.Context(), "check", f.Base))
	defer check.Release()
	gittest.Equal(t, "a check in an author's worktree", slots[check.Slot], false)
	gittest.Equal(t, "reused", slots[f.Tree(f.Base).Slot], true)
}

func TestTheWorktreeAlreadyAtTheCommitIsPreferred(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	old, recent := f.Tree(f.Base), f.Tree(f.Commit("echo x >new"))
	gittest.OK(t, old.Release())
	gittest.OK(t, recent.Release())
	gittest.Equal(t, "slot", f.Tree(f.Base).Slot, old.Slot)
}

func TestWhoeverFindsUnsavedWorkSavesIt(t *testing.T) {
	t.Parallel()
	for name, find := range map[string]func(*gittest.Fixture){
		"rescue":  func(f *gittest.Fixture) { gittest.OK(f, f.Pool.SaveAbandoned(f.Context())) },
		"acquire": func(f *gittest.Fixture) { f.SameAsClone(f.Tree(f.Base), f.Base) },
		"clean": func(f *gittest.Fixture) {
			gittest.Equal(f, "saved to", gittest.Must(f.Pool.Clean(f.Context(), false))[0].SavedTo, gittest.WorkRef)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := gittest.Setup(t, gittest.UsualFiles)
			abandon(f, "echo x | tee new spec.md; touch ../../index.snapshot ../../index.snapshot.lock")
			find(gittest.Open(t, f.Top))
			gittest.Equal(t, "saved", f.Changed(gittest.WorkRef), "A new")
		})
	}
}

func TestWorkThatCannotBeSavedIsLeftWhereItIs(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	f.Shell("git update-ref refs/lead/S/work HEAD") // A ref where a folder of refs is needed.
	tree := abandon(f, "echo x >new")

	gittest.Fails(t, f.Pool.SaveAbandoned(t.Context()), tree.Top)
	gittest.Equal(t, "removed", gittest.Must(f.Pool.Clean(t.Context(), false))[0].Removed, false)
	gittest.Equal(t, "handed out again", f.Tree(f.Base).Slot == tree.Slot, false)

	f.Shell("git update-ref -d refs/lead/S/work")
	gittest.OK(t, f.Pool.SaveAbandoned(t.Context()))
	gittest.Equal(t, "saved", f.Changed(gittest.WorkRef), "A new")
}

func TestADamagedSlotMendsItself(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{
		`touch index.lock`, `rm index`, `echo junk >index`, `head -c 100 index >cut; mv cut index`,
		`echo '{' >state.json`, `rm -r w`, `rm -r "$OLDPWD"; ln -s "$PWD/private" "$OLDPWD"`, `rm -r ../../git`,
	} {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			f := gittest.Setup(t, gittest.UsualFiles)
			next := f.Commit("echo x >new")
			tree := f.Tree(f.Base)
			gittest.OK(t, tree.Release())
			gittest.Sh(t, tree.Top, "cd ../..; "+damage)
			f.SameAsClone(gittest.Open(t, f.Top).Tree(next), next)
		})
	}
}

func TestCleanLeavesWorktreesThatAreInUseOrReserved(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	_, lent, idle := f.Tree(f.Base), f.Tree(f.Base), f.Tree(f.Base)
	gittest.OK(t, lent.MarkUnsaved(gittest.WorkRef, f.Base))
	gittest.OK(t, lent.Reserve("S"))
	gittest.Sh(t, lent.Dir, "echo x >by-hand")
	gittest.OK(t, idle.Release())

	var outcomes []string
	for _, cleaned := range gittest.Must(f.Pool.Clean(ctx, false)) {
		outcomes = append(outcomes, fmt.Sprint(cleaned.Removed, " ", len(gittest.Must(filepath.Glob(cleaned.Path))), " ", cleaned.Reason))
	}
	gittest.Equal(t, "outcomes", strings.Join(outcomes, ", "), "false 1 in use, false 1 lent for a fix by hand, true 0 ")
	gittest.Equal(t, "handed out while lent", f.Tree(f.Base).Slot == lent.Slot, false)

	back := gittest.Must(gittest.Open(t, f.Top).Pool.Reserved("S"))
	gittest.Equal(t, "the fix", f.Changed(f.Snapshot(back)), "A by-hand")
	gittest.Must(back.EndReservation(t.Context()))
	gittest.OK(t, back.Release())
	gittest.Equal(t, "after the reservation", gittest.Must(f.Pool.Reserved("S")), nil)
}

func TestAReservedWorktreeGoesOnlyWithItsWorkSaved(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	lent := f.Tree(f.Base)
	gittest.OK(t, lent.MarkUnsaved(gittest.WorkRef, f.Base))
	gittest.OK(t, lent.Reserve("S"))
	gittest.Sh(t, lent.Dir, "echo x >by-hand")

	gittest.Equal(t, "cleaned", gittest.Must(f.Pool.Clean(t.Context(), true))[0], worktree.Cleaned{Path: lent.Top, Removed: true, SavedTo: gittest.WorkRef})
	gittest.Equal(t, "saved", f.Changed(gittest.WorkRef), "A by-hand")
}

func TestWorktreesOfADeletedRepositoryGoUnlessTheyHoldWork(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	f, gone := gittest.Setup(t, gittest.UsualFiles), gittest.Setup(t, gittest.UsualFiles)
	gittest.OK(t, f.Tree(f.Base).Release())
	idle := gone.Tree(gone.Base)
	abandon(gone, "echo x >new")
	gittest.OK(t, idle.Release())
	gone.Shell("rm -rf .git")

	cleaned := gittest.Must(f.Pool.CleanOrphans(t.Context()))
	gittest.Equal(t, "worktrees", len(cleaned), 2)
	gittest.Equal(t, "the idle one", cleaned[0], worktree.Cleaned{Path: idle.Top, Removed: true})
	gittest.Equal(t, "the unsaved work", gittest.Sh(t, cleaned[1].Path, "cat new"), "x")
}
