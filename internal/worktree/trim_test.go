package worktree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"lead/internal/disk"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

func TestTrimSparesTheLatestTreeAndAllWork(t *testing.T) {
	f := gittest.Setup(t, gittest.UsualFiles)
	var trees []*worktree.Tree
	for range 5 {
		trees = append(trees, gittest.Must(f.Pool.Acquire(t.Context(), "author", f.Base)))
	}
	gittest.OK(t, trees[0].MarkUnsaved("refs/lead/S/work/M1-1", f.Base))
	gittest.OK(t, trees[1].Reserve("S"))
	for _, idle := range []int{0, 3, 4} {
		gittest.OK(t, trees[idle].Release())
	}
	defer trees[2].Release()
	left := func(limit int64) string {
		gittest.OK(t, f.Pool.Trim(t.Context(), limit, "author"))
		var there []bool
		for _, tree := range trees {
			there = append(there, disk.Exists(tree.Top))
		}
		return fmt.Sprint(there)
	}
	gittest.Equal(t, "below the limit", left(1<<30), "[true true true true true]")
	gittest.Equal(t, "above it", left(1), "[true true true false true]")
}

func TestCachesGoWithTheirRepository(t *testing.T) {
	f, gone := gittest.Setup(t, gittest.UsualFiles), gittest.Setup(t, gittest.UsualFiles)
	for _, each := range []*gittest.Fixture{f, gone} {
		gittest.OK(t, each.Tree(each.Base).Release())
		gittest.OK(t, os.Mkdir(filepath.Join(each.CacheDir, "installs"), 0o700))
	}
	gittest.OK(t, os.RemoveAll(gone.Top))
	gittest.Must(f.Pool.CleanOrphans(t.Context()))
	gittest.Equal(t, "what is left", fmt.Sprint(disk.Exists(gone.CacheDir), disk.Exists(gone.Pool.Dir()), disk.Exists(f.CacheDir+"/installs")), "false false true")
}
