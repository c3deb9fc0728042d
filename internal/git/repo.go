// Package git reads and writes the user's repository by running the git program.
// A Repo says where the repository is, and has one part for each job.
//
// Commits are hex strings. Paths are slash-separated and relative to the
// project's root, which may be a subfolder of the repository; those outside it
// start with "../".
package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lead/internal/disk"
	"lead/internal/problem"
	"lead/internal/text"
	"lead/internal/wait"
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

	// Prefix is Root as seen from Top: empty, or ending in a slash.
	Prefix string

	Refs     *Refs
	Commits  *Commits
	History  *History
	Files    *Files
	Diffs    *Diffs
	Merges   *Merges
	Remotes  *Remotes
	Checkout *Checkout

	gitDir       string
	objectFormat string
	settings     lazy[settings]
	isolatedDir  lazy[string]
}

// Open finds the repository that holds projectRoot. It writes nothing.
func Open(ctx context.Context, projectRoot string) (*Repo, error) {
	out, err := In(projectRoot).Run(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix", "--show-object-format")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, problem.Input("git is not on PATH").Fix("install git 2.38 or later")
	}
	if failed, ok := errors.AsType[*exitError](err); ok {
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
	r := &Repo{Top: lines[0], gitDir: lines[1], CommonDir: lines[2], Prefix: lines[3], objectFormat: lines[4]}
	r.Refs, r.Commits, r.History, r.Files = &Refs{r}, &Commits{repo: r}, &History{r}, &Files{repo: r}
	r.Diffs, r.Merges, r.Remotes, r.Checkout = &Diffs{repo: r}, &Merges{r}, &Remotes{r}, &Checkout{r}
	r.Root = filepath.Join(r.Top, r.Prefix)
	r.StateDir = filepath.Join(r.CommonDir, "lead")
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, problem.Input("no folder for worktrees: %w", err).Fix("export XDG_CACHE_HOME=/some/folder")
	}
	key := sha256.Sum256([]byte(r.CommonDir))
	r.CacheDir = filepath.Join(disk.RealPath(cache), "lead", fmt.Sprintf("%x", key[:5]))
	return r, nil
}

// SavedDir is a folder for copies of the user's files, made before the lead replaces them. Only the user removes it.
func (r *Repo) SavedDir(name string) string { return filepath.Join(r.StateDir, "saved", name) }

// IDSize is the length of an object's name in bytes.
func (r *Repo) IDSize() int {
	if r.objectFormat == "sha256" {
		return 32
	}
	return 20
}

func (r *Repo) zeroID() string { return strings.Repeat("00", r.IDSize()) }

// withLock runs do while no other of the lead's processes holds the named lock.
func (r *Repo) withLock(ctx context.Context, name string, do func() error) error {
	file := filepath.Join(r.StateDir, name)
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	unlock, err := wait.Lock(limited, file)
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return problem.Failure("another lead process has held %s for a minute", file).Fix("resume or end that process, then run the same command again")
	case err != nil:
		return problem.ExplainFullDisk(err)
	}
	defer unlock()
	return do()
}
