package workspace_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"lead/internal/problem"
	"lead/internal/workspace"
)

const (
	branch   = "refs/heads/lead/S"
	evidence = "refs/lead/S/evidence"
)

func both(old, commit string) []workspace.RefUpdate {
	return []workspace.RefUpdate{{Name: branch, Old: old, New: commit}, {Name: evidence, Old: old, New: commit}}
}

func (f *fixture) at(ref string) string {
	f.Helper()
	commit, _, err := f.Resolve(f.Context(), ref)
	ok(f, err)
	return commit
}

func TestRefsMoveTogetherOrNotAtAll(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx, next := t.Context(), f.commit("echo x >new")
	ok(t, f.UpdateRefs(ctx, both("", f.base)...))

	err := f.UpdateRefs(ctx, workspace.RefUpdate{Name: branch, Old: f.base, New: next}, workspace.RefUpdate{Name: evidence, Old: "", New: next})
	equal(t, "moved", errors.Is(err, workspace.ErrRefMoved), true)
	equal(t, "refs", f.at(branch)+f.at(evidence), f.base+f.base)

	var won atomic.Int32
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() {
			if err := f.UpdateRefs(ctx, both(f.base, next)...); err == nil {
				won.Add(1)
			} else if !errors.Is(err, workspace.ErrRefMoved) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	equal(t, "winners", won.Load(), 1)
	equal(t, "listed", fmt.Sprint(must(f.Refs(ctx, "refs/lead/"))), fmt.Sprint([]workspace.Ref{{Name: evidence, Commit: next}}))

	ok(t, f.UpdateRefs(ctx, both(workspace.Any, "")...))
	equal(t, "deleted", f.at(branch)+f.at(evidence), "")
}

func TestACheckedOutBranchIsNotMoved(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	next := f.commit("echo x >new")
	ok(t, f.UpdateRefs(t.Context(), both("", f.base)...))
	f.user("git worktree add -q ../look lead/S")

	err := f.UpdateRefs(t.Context(), both(f.base, next)...)
	fails(t, err, "switch --detach")
	equal(t, "kind", problem.KindOf(err), problem.KindBlocked)
	equal(t, "refs", f.at(branch)+f.at(evidence), f.base+f.base)

	f.user("git -C ../look switch -q --detach")
	ok(t, f.UpdateRefs(t.Context(), both(f.base, next)...))
}

func TestAKilledTransactionIsFinishedOrForgotten(t *testing.T) {
	t.Parallel()
	for _, begun := range []bool{false, true} {
		f := setup(t, usualFiles)
		next := f.commit("echo x >new")
		ok(t, f.UpdateRefs(t.Context(), both("", f.base)...))
		ok(t, os.WriteFile(filepath.Join(f.StateDir, "refs.journal"), must(json.Marshal(both(f.base, next))), 0o600))
		f.user("touch -t 202001010000 .git/" + evidence + ".lock")
		want := f.base
		if begun {
			f.user("git update-ref " + branch + " " + next)
			want = next
		}
		equal(t, "refs", f.at(evidence)+f.at(branch), want+want)
		equal(t, "locks", f.user("find .git/refs -name '*.lock'"), "")
	}
}

func TestRefsTravelThroughARemoteUnderALease(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	f.user("git clone -q --bare . ../remote; git remote add origin ../remote; git clone -q ../remote ../lane")
	lane := open(t, filepath.Join(f.Top, "../lane"))
	work := f.author(f.base, "echo x >new")
	equal(t, "nothing there yet", len(must(lane.Fetch(ctx, "origin", branch))), 0)

	ok(t, f.Push(ctx, "origin", append(both("", work), workspace.RefUpdate{Name: branch + "2", New: f.base})...))
	before := lane.user("git for-each-ref")
	fetched := must(lane.Fetch(ctx, "origin", branch, "refs/lead/"))
	equal(t, "fetched", fmt.Sprint(fetched), fmt.Sprint([]workspace.Ref{{Name: branch, Commit: work}, {Name: evidence, Commit: work}}))
	equal(t, "content", string(must(lane.ReadFile(ctx, work, "new"))), "x\n")
	equal(t, "the lane's refs", lane.user("git for-each-ref"), before)

	more := lane.author(work, "echo y >new")
	err := lane.Push(ctx, "origin", workspace.RefUpdate{Name: branch, Old: work, New: more}, workspace.RefUpdate{Name: evidence, Old: f.base, New: more})
	equal(t, "lease lost", errors.Is(err, workspace.ErrRefMoved), true)
	equal(t, "the remote's branch", f.user("git -C ../remote rev-parse "+branch), work)

	ok(t, lane.Push(ctx, "origin", workspace.RefUpdate{Name: branch, Old: workspace.Any, New: f.base}, workspace.RefUpdate{Name: evidence, Old: work}))
	equal(t, "forced and deleted", fmt.Sprint(must(f.Fetch(ctx, "origin", branch, evidence))), fmt.Sprint([]workspace.Ref{{Name: branch, Commit: f.base}}))

	_, err = f.Fetch(ctx, "../absent", branch)
	fails(t, err, "git ls-remote ../absent")
}
