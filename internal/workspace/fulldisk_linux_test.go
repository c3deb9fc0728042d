package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lead/internal/testkit"
	"lead/internal/workspace"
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
	ok(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=2m"))
	t.Setenv("XDG_CACHE_HOME", disk)
	sh(t, disk, "git init -q -b main repo; cd repo; "+usualFiles+"; git add -A; git commit -qm start")
	f, ctx := open(t, filepath.Join(disk, "repo")), t.Context()

	// squeeze tries a step on a full disk, and with more room each time, until it
	// fits. The pace rises because git leaves a temporary file at each failure.
	squeeze := func(name string, step func() error) {
		filler := filepath.Join(disk, "filler")
		fails(t, os.WriteFile(filler, make([]byte, 2<<20), 0o600), "no space left")
		failures := 0
		for err := step(); err != nil; err = step() {
			if failures++; !strings.Contains(err.Error(), "the disk is full") {
				t.Errorf("%s: %v", name, err)
			}
			ok(t, os.Truncate(filler, must(os.Stat(filler)).Size()-int64(os.Getpagesize()*(1+failures/4))))
		}
		equal(t, name+" met the full disk", failures > 0, true)
		ok(t, os.Remove(filler))
	}
	var tree *workspace.Tree
	var work string
	squeeze("acquire", func() (err error) { tree, err = f.Acquire(ctx, "write", f.base); return err })
	f.sameAsClone(tree, f.base)
	squeeze("guard", func() error { return tree.Guard(workRef, f.base) })
	sh(t, tree.Dir, "seq 9000 | tee src/a.txt new")
	squeeze("snapshot", func() (err error) {
		work, err = tree.Snapshot(ctx, workspace.Snapshot{Parent: f.base, Message: "work", Ref: workRef})
		return err
	})
	equal(t, "saved", f.changed(workRef), "A new, M src/a.txt")
	squeeze("evidence", func() error {
		_, err := f.CommitFiles(ctx, "", "evidence", []workspace.File{{Path: "log", Data: []byte("ok")}})
		return err
	})
	squeeze("refs", func() error { return f.UpdateRefs(ctx, both("", work)...) })
	squeeze("land", func() error {
		return f.Advance(ctx, workspace.Advance{Branch: "main", From: f.base, To: work, Reason: "land"})
	})
	equal(t, "landed", f.user("git status --porcelain; git fsck --no-dangling; git rev-parse HEAD"), work)
}
