package worktree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/git"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// sized is a repository of 2 kB files, ten to a folder.
func sized(b *testing.B, files int) *gittest.Fixture {
	b.Helper()
	f := gittest.Setup(b, "git config gc.auto 0")
	written := make([]git.File, files)
	for i := range written {
		written[i] = git.File{Path: fmt.Sprintf("p%d/q%d/f%d.go", i/400, i/10, i), Data: []byte(strings.Repeat(fmt.Sprintf("line %10d\n", i), 128))}
	}
	f.Base = gittest.Must(f.Commits.CommitFiles(b.Context(), f.Base, "files", written))
	return f
}

// cpuTime counts git's as well.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		gittest.Must(0, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// BenchmarkMilestone does all of one milestone's git work on a warm pool, one
// step after another: the author's reset, a snapshot, three check resets, a
// merge, the evidence commit and the ref transaction.
func BenchmarkMilestone(b *testing.B) {
	for _, files := range []int{50, 15000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f, ctx := sized(b, files), b.Context()
			tip, proof := f.Base, f.Base
			gittest.OK(b, f.Refs.Update(ctx, gittest.Both("", tip)...))
			check := func(commit string) { gittest.OK(b, gittest.Must(f.Pool.Acquire(ctx, "check", commit)).Release()) }
			milestone := func(n int) {
				author := gittest.Must(f.Pool.Acquire(ctx, "write", tip))
				gittest.OK(b, author.MarkUnsaved(gittest.WorkRef, tip))
				check(tip)
				for _, name := range []string{"p0/q0/f0.go", "p0/q1/f10.go", fmt.Sprint("p0/new", n)} {
					gittest.OK(b, os.WriteFile(filepath.Join(author.Dir, name), fmt.Append(nil, n), 0o666))
				}
				work := gittest.Must(author.Snapshot(ctx, worktree.Snapshot{Parent: tip, Message: "work", Ref: gittest.WorkRef}))
				gittest.OK(b, author.Release())
				merged := gittest.Must(f.Merges.Merge(ctx, tip, work, "milestone")).Commit
				check(merged)
				check(merged)
				next := gittest.Must(f.Commits.CommitFiles(ctx, proof, "evidence", []git.File{{Path: fmt.Sprint("log", n), Data: []byte("ok")}}))
				gittest.OK(b, f.Refs.Update(ctx, git.RefUpdate{Name: gittest.Branch, Old: tip, New: merged}, git.RefUpdate{Name: gittest.Evidence, Old: proof, New: next}))
				tip, proof = merged, next
			}
			milestone(0)
			before := cpuTime()
			for n := 1; b.Loop(); n++ {
				milestone(n)
			}
			b.ReportMetric(float64((cpuTime()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
}

// BenchmarkColdStart fills five worktrees for writers and three for checks.
func BenchmarkColdStart(b *testing.B) {
	f := sized(b, 15000)
	for b.Loop() {
		trees := make([]*worktree.Tree, 8)
		var group errgroup.Group
		for i := range trees {
			group.Go(func() (err error) {
				trees[i], err = f.Pool.Acquire(b.Context(), "any", f.Base)
				return err
			})
		}
		gittest.OK(b, group.Wait())
		b.StopTimer()
		for _, tree := range trees {
			gittest.OK(b, tree.Release())
		}
		gittest.Must(f.Pool.Clean(b.Context(), false))
		b.StartTimer()
	}
}
