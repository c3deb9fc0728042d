package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// lfsViewConfig lets git inside a worktree compare LFS files with their
// pointers, for which git-lfs needs somewhere to write.
const lfsViewConfig = `[filter "lfs"]
	process = "git -c lfs.storage=\"${TMPDIR:-/tmp}/lfs\" lfs filter-process --skip"
`

// usesLFS reports whether this clone holds LFS files and can read them.
// Otherwise pointers are files like any other.
func (r *Repo) usesLFS() bool {
	if !exists(filepath.Join(r.CommonDir, "lfs", "objects")) {
		return false
	}
	_, err := exec.LookPath("git-lfs")
	return err == nil
}

// withLFS defines the one filter of the sealed git. It works from the user's
// store alone: these settings outrank a .lfsconfig, which an author can write,
// and a file that the store lacks stays a pointer.
func (r *Repo) withLFS(g git) git {
	if !r.usesLFS() {
		return g
	}
	return g.set("filter.lfs.process=git-lfs filter-process", "filter.lfs.required=true",
		"lfs.storage="+filepath.Join(r.CommonDir, "lfs"), "lfs.url=file://"+os.DevNull,
		"lfs.skipdownloaderrors=true", "lfs.fetchinclude=", "lfs.fetchexclude=", "lfs.transfer.maxretries=1")
}

// pushLFS does what the pre-push hook of git-lfs would.
func (r *Repo) pushLFS(ctx context.Context, remote string, updates []RefUpdate) error {
	if !r.usesLFS() {
		return nil
	}
	for _, u := range updates {
		if u.New == "" {
			continue
		}
		if err := r.user().do(ctx, "lfs", "push", "--", remote, u.New); err != nil {
			return err
		}
	}
	return nil
}
