package worktree_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// smallDisk names the folder on which the test, started again in a mount
// namespace of its own, mounts a small file system.
const smallDisk = "WORKSPACE_TEST_DISK"

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	disk := os.Getenv(smallDisk)
	if disk == "" {
		t.Parallel()
		if err := exec.Command(testkit.Need(t, "unshare"), "-rm", "true").Run(); err != nil {
			testkit.Lack(t, "user namespaces are not allowed")
		}
		again := exec.Command("unshare", "-rm", os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), smallDisk+"="+t.TempDir())
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	gittest.OK(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=2m"))
	t.Setenv("XDG_CACHE_HOME", disk)
	gittest.Sh(t, disk, "git init -q -b main repo; cd repo; "+gittest.UsualFiles+"; git add -A; git commit -qm start")
	f, ctx := gittest.Open(t, filepath.Join(disk, "repo")), t.Context()

	// squeeze tries a step on a full disk, and with more room each time, until it
	// fits. The pace rises because git leaves a temporary file at each failure.
	squeeze := func(name string, step func() error) {
		filler := filepath.Join(disk, "filler")
		gittest.Fails(t, os.WriteFile(filler, make([]byte, 2<<20), 0o600), "no space left")
		failures := 0
		for err := step(); err != nil; err = step() {
			if failures++; !strings.Contains(err.Error(), "the disk is full") {
				t.Errorf("%s: %v", name, err)
			}
			gittest.OK(t, os.Truncate(filler, gittest.Must(os.Stat(filler)).Size()-int64(os.Getpagesize()*(1+failures/4))))
		}
		gittest.Equal(t, name+" met the full disk", failures > 0, true)
		gittest.OK(t, os.Remove(filler))
	}
	var tree *worktree.Tree
	var work string
	squeeze("acquire", func() (err error) { tree, err = f.Pool.Acquire(ctx, "write", f.Base); return err })
	f.SameAsClone(tree, f.Base)
	squeeze("guard", func() error { return tree.MarkUnsaved(gittest.WorkRef, f.Base) })
	gittest.Sh(t, tree.Dir, "seq 9000 | tee src/a.txt new")
	squeeze("snapshot", func() (err error) {
		work, err = tree.Snapshot(ctx, worktree.Snapshot{Parent: f.Base, Message: "work", Ref: gittest.WorkRef})
		return err
	})
	gittest.Equal(t, "saved", f.Changed(gittest.WorkRef), "A new, M src/a.txt")
	squeeze("evidence", func() error {
		_, err := f.Commits.CommitFiles(ctx, "", "evidence", []git.File{{Path: "log", Data: []byte("ok")}})
		return err
	})
	squeeze("refs", func() error { return f.Refs.Update(ctx, gittest.Both("", work)...) })
	squeeze("land", func() error {
		return f.Checkout.Advance(ctx, git.Advance{Branch: "main", From: f.Base, To: work, Reason: "land"})
	})
	gittest.Equal(t, "landed", f.Shell("git status --porcelain; git fsck --no-dangling; git rev-parse HEAD"), work)
}
