// Package workspace is everything git: a pool of worktrees, snapshots of what
// agents wrote, merges, refs and landing.
//
// Commits are hex strings. Paths are slash-separated and relative to the
// project's root, which may be a subfolder of the repository; those outside it
// start with "../".
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"lead/internal/problem"
	"lead/internal/text"
)

// Repo is the user's repository. It is safe for concurrent use, also by
// several processes.
type Repo struct {
	// Root is the project's root, and Top that of the checkout which holds it.
	Root, Top string
	// CommonDir is the git directory that all of the user's worktrees share.
	CommonDir string
	// StateDir is the lead's folder in CommonDir. It may not exist yet.
	StateDir string
	// CacheDir lies outside the repository. It may not exist yet.
	CacheDir string

	gitDir string
	// prefix is Root as seen from Top: empty, or ending in a slash.
	prefix       string
	objectFormat string

	settings lazy[settings]
	sealed   lazy[string]
	commits  memo[string, commitInfo]
	changes  memo[[2]string, []Change]
	deltas   memo[[2]string, []delta]
	modules  memo[string, string]

	lastListing atomic.Pointer[listing]
	// vouched has the suspects of idle trees, by slot.
	vouched sync.Map
	// queue is held by the borrower whose turn it is.
	queue sync.Mutex
	// choosing is held while a tree is picked or added, so that each choice sees the last.
	choosing sync.Mutex
	// filling is held while a tree is written whole. Git uses every core for
	// that, so taking turns has the first ready sooner and the last no later.
	filling sync.Mutex
	// fills counts those that hold it or wait for it.
	fills atomic.Int32

	mu         sync.Mutex
	pinnedRefs []byte
}

// Open finds the repository that holds projectRoot. It writes nothing.
func Open(ctx context.Context, projectRoot string) (*Repo, error) {
	out, err := git{dir: projectRoot, env: userEnv()}.run(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix", "--show-object-format")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, problem.Input("git is not on PATH").Fix("install git 2.38 or later")
	}
	if failed, ok := errors.AsType[*gitError](err); ok {
		if strings.Contains(failed.stderr, "not a git repository") {
			return nil, problem.Input("%s is not in a git repository", projectRoot).
				Fix("git init && git add -A && git commit -m 'Start the project'")
		}
		return nil, problem.Input("git cannot work in %s: %s", projectRoot, failed.stderr)
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 5 {
		return nil, problem.Input("git gave no usable paths for %s", text.ShellWord(projectRoot)).
			Fix("use git 2.38 or later, and a path with no line break in it")
	}
	r := &Repo{Top: lines[0], gitDir: lines[1], CommonDir: lines[2], prefix: lines[3], objectFormat: lines[4]}
	r.Root = filepath.Join(r.Top, r.prefix)
	r.StateDir = filepath.Join(r.CommonDir, "lead")
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, problem.Input("no folder for worktrees: %w", err).Fix("export XDG_CACHE_HOME=/some/folder")
	}
	key := sha256.Sum256([]byte(r.CommonDir))
	r.CacheDir = filepath.Join(realPath(cache), "lead", fmt.Sprintf("%x", key[:5]))
	return r, nil
}
