package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/workspace"
)

// sized is a repository of 2 kB files, ten to a folder.
func sized(b *testing.B, files int) *fixture {
	b.Helper()
	f := setup(b, "git config gc.auto 0")
	contents := make([]workspace.File, files)
	for i := range contents {
		contents[i] = workspace.File{Path: fmt.Sprintf("p%d/q%d/f%d.go", i/400, i/10, i), Data: []byte(strings.Repeat(fmt.Sprintf("line %10d\n", i), 128))}
	}
	f.base = must(f.CommitFiles(b.Context(), f.base, "files", contents))
	return f
}

// cpuTime counts git's as well.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(who, &usage))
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
			tip, proof := f.base, f.base
			ok(b, f.UpdateRefs(ctx, both("", tip)...))
			check := func(commit string) { ok(b, must(f.Acquire(ctx, "check", commit)).Release()) }
			milestone := func(n int) {
				author := must(f.Acquire(ctx, "write", tip))
				ok(b, author.Guard(workRef, tip))
				check(tip)
				for _, name := range []string{"p0/q0/f0.go", "p0/q1/f10.go", fmt.Sprint("p0/new", n)} {
					ok(b, os.WriteFile(filepath.Join(author.Dir, name), fmt.Append(nil, n), 0o666))
				}
				work := must(author.Snapshot(ctx, workspace.Snapshot{Parent: tip, Message: "work", Ref: workRef}))
				ok(b, author.Release())
				merged := must(f.Merge(ctx, tip, work, "milestone")).Commit
				check(merged)
				check(merged)
				next := must(f.CommitFiles(ctx, proof, "evidence", []workspace.File{{Path: fmt.Sprint("log", n), Data: []byte("ok")}}))
				ok(b, f.UpdateRefs(ctx, workspace.RefUpdate{Name: branch, Old: tip, New: merged}, workspace.RefUpdate{Name: evidence, Old: proof, New: next}))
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
		trees := make([]*workspace.Tree, 8)
		var group errgroup.Group
		for i := range trees {
			group.Go(func() (err error) {
				trees[i], err = f.Acquire(b.Context(), "any", f.base)
				return err
			})
		}
		ok(b, group.Wait())
		b.StopTimer()
		for _, tree := range trees {
			ok(b, tree.Release())
		}
		must(f.Clean(b.Context(), false))
		b.StartTimer()
	}
}
