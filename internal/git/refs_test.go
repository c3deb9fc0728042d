package git_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/testkit/gittest"
)

func TestRefsMoveTogetherOrNotAtAll(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx, next := t.Context(), f.Commit("echo x >new")
	gittest.OK(t, f.Refs.Update(ctx, gittest.Both("", f.Base)...))

	err := f.Refs.Update(ctx, git.RefUpdate{Name: gittest.Branch, Old: f.Base, New: next}, git.RefUpdate{Name: gittest.Evidence, Old: "", New: next})
	gittest.Equal(t, "moved", errors.Is(err, git.ErrRefMoved), true)
	gittest.Equal(t, "refs", f.At(gittest.Branch)+f.At(gittest.Evidence), f.Base+f.Base)

	var won atomic.Int32
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() {
			if err := f.Refs.Update(ctx, gittest.Both(f.Base, next)...); err == nil {
				won.Add(1)
			} else if !errors.Is(err, git.ErrRefMoved) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	gittest.Equal(t, "winners", won.Load(), 1)
	gittest.Equal(t, "listed", fmt.Sprint(gittest.Must(f.Refs.List(ctx, "refs/lead/"))), fmt.Sprint([]git.Ref{{Name: gittest.Evidence, Commit: next}}))

	gittest.OK(t, f.Refs.Update(ctx, gittest.Both(git.Any, "")...))
	gittest.Equal(t, "deleted", f.At(gittest.Branch)+f.At(gittest.Evidence), "")
}

func TestACheckedOutBranchIsNotMoved(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	next := f.Commit("echo x >new")
	gittest.OK(t, f.Refs.Update(t.Context(), gittest.Both("", f.Base)...))
	f.Shell("git worktree add -q ../look lead/S")

	err := f.Refs.Update(t.Context(), gittest.Both(f.Base, next)...)
	gittest.Fails(t, err, "switch --detach")
	gittest.Equal(t, "kind", problem.KindOf(err), problem.KindBlocked)
	gittest.Equal(t, "refs", f.At(gittest.Branch)+f.At(gittest.Evidence), f.Base+f.Base)

	f.Shell("git -C ../look switch -q --detach")
	gittest.OK(t, f.Refs.Update(t.Context(), gittest.Both(f.Base, next)...))
}

func TestAKilledTransactionIsFinishedOrForgotten(t *testing.T) {
	t.Parallel()
	for _, begun := range []bool{false, true} {
		f := gittest.Setup(t, gittest.UsualFiles)
		next := f.Commit("echo x >new")
		gittest.OK(t, f.Refs.Update(t.Context(), gittest.Both("", f.Base)...))
		gittest.OK(t, os.WriteFile(filepath.Join(f.StateDir, "refs.journal"), gittest.Must(json.Marshal(gittest.Both(f.Base, next))), 0o600))
		f.Shell("touch -t 202001010000 .git/" + gittest.Evidence + ".lock")
		want := f.Base
		if begun {
			f.Shell("git update-ref " + gittest.Branch + " " + next)
			want = next
		}
		gittest.Equal(t, "refs", f.At(gittest.Evidence)+f.At(gittest.Branch), want+want)
		gittest.Equal(t, "locks", f.Shell("find .git/refs -name '*.lock'"), "")
	}
}

func TestRefsTravelThroughARemoteUnderALease(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	f.Shell("git clone -q --bare . ../remote; git remote add origin ../remote; git clone -q ../remote ../lane")
	lane := gittest.Open(t, filepath.Join(f.Top, "../lane"))
	work := f.Author(f.Base, "echo x >new")
	gittest.Equal(t, "nothing there yet", len(gittest.Must(lane.Remotes.Fetch(ctx, "origin", gittest.Branch))), 0)

	gittest.OK(t, f.Remotes.Push(ctx, "origin", append(gittest.Both("", work), git.RefUpdate{Name: gittest.Branch + "2", New: f.Base})...))
	before := lane.Shell("git for-each-ref")
	fetched := gittest.Must(lane.Remotes.Fetch(ctx, "origin", gittest.Branch, "refs/lead/"))
	gittest.Equal(t, "fetched", fmt.Sprint(fetched), fmt.Sprint([]git.Ref{{Name: gittest.Branch, Commit: work}, {Name: gittest.Evidence, Commit: work}}))
	gittest.Equal(t, "content", string(gittest.Must(lane.Files.ReadFile(ctx, work, "new"))), "x\n")
	gittest.Equal(t, "the lane's refs", lane.Shell("git for-each-ref"), before)

	more := lane.Author(work, "echo y >new")
	err := lane.Remotes.Push(ctx, "origin", git.RefUpdate{Name: gittest.Branch, Old: work, New: more}, git.RefUpdate{Name: gittest.Evidence, Old: f.Base, New: more})
	gittest.Equal(t, "lease lost", errors.Is(err, git.ErrRefMoved), true)
	gittest.Equal(t, "the remote's branch", f.Shell("git -C ../remote rev-parse "+gittest.Branch), work)

	gittest.OK(t, lane.Remotes.Push(ctx, "origin", git.RefUpdate{Name: gittest.Branch, Old: git.Any, New: f.Base}, git.RefUpdate{Name: gittest.Evidence, Old: work}))
	gittest.Equal(t, "forced and deleted", fmt.Sprint(gittest.Must(f.Remotes.Fetch(ctx, "origin", gittest.Branch, gittest.Evidence))), fmt.Sprint([]git.Ref{{Name: gittest.Branch, Commit: f.Base}}))

	_, err = f.Remotes.Fetch(ctx, "../absent", gittest.Branch)
	gittest.Fails(t, err, "git ls-remote ../absent")
}
