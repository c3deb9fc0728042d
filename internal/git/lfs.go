package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"lead/internal/disk"
)

// UsesLFS reports whether this clone holds LFS files and can read them.
// Otherwise pointers are files like any other.
func (r *Repo) UsesLFS() bool {
	if !disk.Exists(filepath.Join(r.CommonDir, "lfs", "objects")) {
		return false
	}
	_, err := exec.LookPath("git-lfs")
	return err == nil
}

// WithLFS defines the one filter of the isolated git. It works from the user's
// store alone: these settings outrank a .lfsconfig, which an author can write,
// and a file that the store lacks stays a pointer.
func (r *Repo) WithLFS(g Command) Command {
	if !r.UsesLFS() {
		return g
	}
	return g.Set("filter.lfs.process=git-lfs filter-process", "filter.lfs.required=true",
		"lfs.storage="+filepath.Join(r.CommonDir, "lfs"), "lfs.url=file://"+os.DevNull,
		"lfs.skipdownloaderrors=true", "lfs.fetchinclude=", "lfs.fetchexclude=", "lfs.transfer.maxretries=1")
}

// pushLFS does what the pre-push hook of git-lfs would.
func (rm *Remotes) pushLFS(ctx context.Context, remote string, updates []RefUpdate) error {
	if !rm.repo.UsesLFS() {
		return nil
	}
	for _, u := range updates {
		if u.New == "" {
			continue
		}
		if err := rm.repo.User().Do(ctx, "lfs", "push", "--", remote, u.New); err != nil {
			return err
		}
	}
	return nil
}
