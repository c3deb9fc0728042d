package run

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/sandbox"
	"lead/internal/spec"
	"lead/internal/store"
)

// Detach starts this program again with args, which must carry on the SPEC's
// run, in a process that outlives this one. It returns once an agent has
// started or the process has ended, so that a refusal still reaches the user.
func Detach(ctx context.Context, p *project.Project, s *spec.Spec, args []string, watch func(event.Event)) (*State, error) {
	if locked(p, s.ID) {
		return nil, alreadyRunning(s.ID)
	}
	before, err := Logged(ctx, p, s.ID)
	if err != nil {
		return nil, err
	}
	errorLog := strings.TrimSuffix(lockPath(p, s.ID), ".lock") + ".stderr"
	child, err := startDetached(ctx, args, errorLog)
	if err != nil {
		return nil, err
	}
	following, ended := context.WithCancelCause(ctx)
	defer ended(nil)
	go func() { ended(child.Wait()) }()
	for e, err := range p.Store.Follow(following, store.Filter{Spec: s.ID, After: before.Seq}) {
		if err != nil {
			break
		}
		if watch != nil {
			watch(e)
		}
		if e.Body.Kind() == event.KindAgentStarted {
			return Logged(ctx, p, s.ID)
		}
	}
	if exit, ok := errors.AsType[*exec.ExitError](context.Cause(following)); ok && exit.ExitCode() <= 2 {
		said, _ := os.ReadFile(errorLog)
		refuse := problem.Failure
		if exit.ExitCode() == 2 {
			refuse = problem.Input
		}
		return nil, refuse("%s", strings.TrimSpace(strings.TrimPrefix(string(said), "lead: ")))
	}
	return Load(ctx, p, s)
}

func startDetached(ctx context.Context, args []string, errorLog string) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(errorLog), 0o700); err != nil {
		return nil, err
	}
	stderr, err := os.Create(errorLog)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	child := sandbox.Trusted(context.WithoutCancel(ctx), program, args...)
	child.SysProcAttr, child.Stderr = &syscall.SysProcAttr{Setsid: true}, stderr
	return child, child.Start()
}

// Stop interrupts the SPEC's run, or with "" every run, as Ctrl-C would, and
// returns those that it stopped once they have let go.
func Stop(ctx context.Context, p *project.Project, id string) ([]*State, error) {
	states, err := All(ctx, p)
	if err != nil {
		return nil, err
	}
	var stopped []*State
	for _, state := range states {
		// While the lock is held, the process that logged its id is still the one that has it.
		if id != "" && state.Spec != id || state.Status != event.StatusRunning || !locked(p, state.Spec) {
			continue
		}
		if err := syscall.Kill(state.Launch.PID, syscall.SIGTERM); err != nil && !errors.Is(err, syscall.ESRCH) {
			return stopped, problem.Failure("stop process %d, which runs %s: %w", state.Launch.PID, state.Spec, err)
		}
		unlock, err := lock(ctx, p, state.Spec, 30*time.Second)
		if err != nil {
			return stopped, problem.Failure("%s has not stopped yet", state.Spec).Fix("kill -9 %d, which loses no work either", state.Launch.PID)
		}
		unlock()
		if state, err = Logged(ctx, p, state.Spec); err != nil {
			return stopped, err
		}
		stopped = append(stopped, state)
	}
	return stopped, nil
}
