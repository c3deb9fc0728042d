package workspace_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lead/internal/workspace"
)

const workRef = "refs/lead/S/work/M1-1"

// abandon leaves unsaved work in a worktree, as a killed lead does.
func (f *fixture) abandon(script string) *workspace.Tree {
	f.Helper()
	tree := f.acquire(f.base)
	ok(f, tree.Omit("spec.md"))
	ok(f, tree.Guard(workRef, f.base))
	sh(f, tree.Dir, script)
	ok(f, tree.Release())
	return tree
}

func TestEachHolderGetsAWorktreeOfItsOwn(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	trees := make([]*workspace.Tree, 8)
	var holders sync.WaitGroup
	for i := range trees {
		holders.Go(func() { trees[i] = must(f.Acquire(t.Context(), "write", f.base)) })
	}
	holders.Wait()
	slots := map[int]bool{}
	for _, tree := range trees {
		slots[tree.Slot] = true
		equal(t, "inside the repository", strings.HasPrefix(tree.Top, f.Top), false)
		ok(t, tree.Release())
	}
	equal(t, "distinct slots", len(slots), len(trees))

	check := must(f.Acquire(t.Context(), "check", f.base))
	defer check.Release()
	equal(t, "a check in an author's worktree", slots[check.Slot], false)
	equal(t, "reused", slots[f.acquire(f.base).Slot], true)
}

func TestTheWorktreeAlreadyAtTheCommitIsPreferred(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	old, recent := f.acquire(f.base), f.acquire(f.commit("echo x >new"))
	ok(t, old.Release())
	ok(t, recent.Release())
	equal(t, "slot", f.acquire(f.base).Slot, old.Slot)
}

func TestWhoeverFindsUnsavedWorkSavesIt(t *testing.T) {
	t.Parallel()
	for name, find := range map[string]func(*fixture){
		"rescue":  func(f *fixture) { ok(f, f.Rescue(f.Context())) },
		"acquire": func(f *fixture) { f.sameAsClone(f.acquire(f.base), f.base) },
		"clean":   func(f *fixture) { equal(f, "saved to", must(f.Clean(f.Context(), false))[0].SavedTo, workRef) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setup(t, usualFiles)
			f.abandon("echo x | tee new spec.md; touch ../../index.snapshot ../../index.snapshot.lock")
			find(open(t, f.Top))
			equal(t, "saved", f.changed(workRef), "A new")
		})
	}
}

func TestWorkThatCannotBeSavedIsLeftWhereItIs(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	f.user("git update-ref refs/lead/S/work HEAD") // A ref where a folder of refs is needed.
	tree := f.abandon("echo x >new")

	fails(t, f.Rescue(t.Context()), tree.Top)
	equal(t, "removed", must(f.Clean(t.Context(), false))[0].Removed, false)
	equal(t, "handed out again", f.acquire(f.base).Slot == tree.Slot, false)

	f.user("git update-ref -d refs/lead/S/work")
	ok(t, f.Rescue(t.Context()))
	equal(t, "saved", f.changed(workRef), "A new")
}

func TestADamagedSlotMendsItself(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{
		`touch index.lock`, `rm index`, `echo junk >index`, `head -c 100 index >cut; mv cut index`,
		`echo '{' >state.json`, `rm -r w`, `rm -r "$OLDPWD"; ln -s "$PWD/private" "$OLDPWD"`, `rm -r ../../git`,
	} {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			f := setup(t, usualFiles)
			next := f.commit("echo x >new")
			tree := f.acquire(f.base)
			ok(t, tree.Release())
			sh(t, tree.Top, "cd ../..; "+damage)
			f.sameAsClone(open(t, f.Top).acquire(next), next)
		})
	}
}

func TestCleanLeavesWorktreesThatAreInUseOrLent(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	_, lent, idle := f.acquire(f.base), f.acquire(f.base), f.acquire(f.base)
	ok(t, lent.Guard(workRef, f.base))
	ok(t, lent.Lend("S"))
	sh(t, lent.Dir, "echo x >by-hand")
	ok(t, idle.Release())

	var outcomes []string
	for _, cleaned := range must(f.Clean(ctx, false)) {
		outcomes = append(outcomes, fmt.Sprint(cleaned.Removed, " ", len(must(filepath.Glob(cleaned.Path))), " ", cleaned.Reason))
	}
	equal(t, "outcomes", strings.Join(outcomes, ", "), "false 1 in use, false 1 lent for a fix by hand, true 0 ")
	equal(t, "handed out while lent", f.acquire(f.base).Slot == lent.Slot, false)

	back := must(open(t, f.Top).Lent("S"))
	equal(t, "the fix", f.changed(f.snapshot(back)), "A by-hand")
	ok(t, back.EndLoan())
	ok(t, back.Release())
	equal(t, "after the loan", must(f.Lent("S")), nil)
}

func TestALentWorktreeGoesOnlyWithItsWorkSaved(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	lent := f.acquire(f.base)
	ok(t, lent.Guard(workRef, f.base))
	ok(t, lent.Lend("S"))
	sh(t, lent.Dir, "echo x >by-hand")

	equal(t, "cleaned", must(f.Clean(t.Context(), true))[0], workspace.Cleaned{Path: lent.Top, Removed: true, SavedTo: workRef})
	equal(t, "saved", f.changed(workRef), "A by-hand")
}

func TestWorktreesOfADeletedRepositoryGoUnlessTheyHoldWork(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	f, gone := setup(t, usualFiles), setup(t, usualFiles)
	ok(t, f.acquire(f.base).Release())
	idle := gone.acquire(gone.base)
	gone.abandon("echo x >new")
	ok(t, idle.Release())
	gone.user("rm -rf .git")

	cleaned := must(f.CleanOrphans(t.Context()))
	equal(t, "worktrees", len(cleaned), 2)
	equal(t, "the idle one", cleaned[0], workspace.Cleaned{Path: idle.Top, Removed: true})
	equal(t, "the unsaved work", sh(t, cleaned[1].Path, "cat new"), "x")
}
