package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/wait"
)

// lockExtension marks the file that a process locks while it has a run, and in which it leaves its id.
const lockExtension = ".lock"

// runFile names one of the files by which this machine's processes know who has a run.
func runFile(p *project.Project, id, extension string) string {
	return filepath.Join(p.Repo.StateDir, "runs", id+extension)
}

// errRunning means that another process of this machine has the run.
var errRunning = errors.New("already running")

func alreadyRunning(id string) error {
	return problem.Input("%s is %w", id, errRunning).Fix("watch it with `lead status %[1]s`, or end it with `lead stop %[1]s`", id)
}

// lock gives this process the run until unlock or its own death.
func lock(ctx context.Context, p *project.Project, id string, patience time.Duration) (unlock func(), err error) {
	switch unlock, err := lockFile(ctx, runFile(p, id, lockExtension), patience); {
	case err == nil:
		// The log may still name a dead process, whose id is now another's.
		if err := os.WriteFile(runFile(p, id, lockExtension), strconv.AppendInt(nil, int64(os.Getpid()), 10), 0o600); err != nil {
			unlock()
			return nil, problem.ExplainFullDisk(err)
		}
		return unlock, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, alreadyRunning(id)
	default:
		return nil, fmt.Errorf("lock the run of %s: %w", id, err)
	}
}

// seizeLock takes the run from a process that holds it and is locked out. That
// process keeps its lock, but on a file that no longer has the name.
func seizeLock(ctx context.Context, p *project.Project, id string) (unlock func(), err error) {
	pid := strconv.Itoa(os.Getpid())
	fresh := runFile(p, id, lockExtension+"."+pid)
	if unlock, err = lockFile(ctx, fresh, time.Second); err != nil {
		return nil, fmt.Errorf("lock the run of %s: %w", id, err)
	}
	if err = os.WriteFile(fresh, []byte(pid), 0o600); err == nil {
		err = os.Rename(fresh, runFile(p, id, lockExtension))
	}
	if err != nil {
		unlock()
		return nil, problem.ExplainFullDisk(err)
	}
	return unlock, nil
}

func lockFile(ctx context.Context, path string, patience time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return wait.Lock(ctx, path)
}

// locked reports whether a process of this machine has the run.
func locked(p *project.Project, id string) bool { return held(runFile(p, id, lockExtension)) }

func held(path string) bool {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	if free {
		_ = file.Unlock()
	}
	return err == nil && !free
}

// pidIn returns the id of the process that one of a run's files names.
func pidIn(p *project.Project, id, extension string) (int, error) {
	written, _ := os.ReadFile(runFile(p, id, extension))
	pid, err := strconv.Atoi(string(written))
	if err != nil {
		return 0, problem.Failure("the process of %s is only just starting", id).Fix("stop it again")
	}
	return pid, nil
}
