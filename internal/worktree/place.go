package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/sandbox"
)

// Dir is the folder in which the pool makes worktrees. If it can be helped, no folder on
// the way starts with a dot, from which web servers refuse to serve, and none is the home
// folder, whose settings tools would find by walking upwards and then fail to read.
func (p *Pool) Dir() string { return p.dirs()[0] }

// Dirs is Dir, and then the folders that may still hold worktrees from earlier.
func (p *Pool) Dirs() []string { return slices.Clone(p.dirs()) }

func chooseDirs(repo *git.Repo) []string {
	cache, outside := inCache(repo.CacheDir), outsideHome(repo.CacheDir)
	plain := !strings.Contains(cache, "/.") && !sandbox.Within(cache, disk.RealPath(os.Getenv("HOME")))
	switch {
	case plain || outside == "":
		return []string{cache}
	case !runsPrograms(outsideRoot()):
		return []string{cache, outside}
	}
	// With this, lead clean finds the pool also when the cache folder is gone.
	if owner := filepath.Join(filepath.Dir(outside), git.OwnerFile); !disk.Exists(owner) {
		_ = disk.ReplaceFile(owner, []byte(repo.CommonDir))
	}
	return []string{outside, cache}
}

func inCache(cacheDir string) string { return filepath.Join(cacheDir, "pool") }

// outsideHome returns the pool's folder under /var/tmp, which outlasts a restart, or "" if the user has none there.
func outsideHome(cacheDir string) string {
	root := outsideRoot()
	if root == "" {
		return ""
	}
	key := sha256.Sum256([]byte(cacheDir))
	return filepath.Join(root, fmt.Sprintf("%x", key[:6]), "pool")
}

// outsideRoot holds the user's pools under /var/tmp. Nobody else can enter it.
func outsideRoot() string {
	user, ok := disk.UserFolder("/var/tmp")
	root := filepath.Join(user, "worktrees")
	if !ok || os.MkdirAll(root, 0o700) != nil {
		return ""
	}
	return root
}

// runsPrograms reports whether dir is on a file system that is not mounted noexec.
func runsPrograms(dir string) bool {
	const executable = 1
	probe := filepath.Join(dir, "exec-probe")
	if !disk.Exists(probe) {
		_ = os.WriteFile(probe, nil, 0o700)
	}
	return syscall.Access(probe, executable) == nil
}

// neighbours returns a pool for each folder in which some repository of the user's keeps
// worktrees. It knows only its folder, in which git.OwnerFile names the repository.
func (p *Pool) neighbours() (pools []*Pool) {
	roots := []string{filepath.Dir(p.repo.CacheDir)}
	if len(p.dirs()) > 1 {
		roots = append(roots, outsideRoot())
	}
	for _, root := range roots {
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			dir := filepath.Join(root, entry.Name())
			pools = append(pools, &Pool{repo: &git.Repo{CacheDir: dir}, dirs: func() []string { return []string{inCache(dir)} }})
		}
	}
	return pools
}

// Destroy removes the pool and the repository's cache folder, and saves nothing.
// It is for a repository that is gone, or that the lead itself made to throw away.
func (p *Pool) Destroy() (err error) {
	for _, dir := range p.dirs() {
		err = errors.Join(err, disk.RemoveAll(filepath.Dir(dir)))
	}
	return err
}
