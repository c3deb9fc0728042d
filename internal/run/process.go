package run

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// stopPatience is how long a process may take to save its work and let go.
const stopPatience = 30 * time.Second

// Detach carries on the SPEC's run in a Background with these args. It returns
// once an agent has started or the process has ended.
func Detach(ctx context.Context, p *project.Project, s *spec.Spec, args []string, watch func(event.Event)) (*state.Run, error) {
	err := Background{Spec: s.ID, Args: append(slices.Clone(args), "--json"), UnderWay: func(e event.Event) bool {
		if watch != nil {
			watch(e)
		}
		return e.Body.Kind() == event.KindAgentStarted
	}}.Start(ctx, p)
	if err != nil {
		return nil, err
	}
	return Load(ctx, p, s)
}

// Stop interrupts the SPEC's run, or with "" every run, as Ctrl-C would, and
// returns those that it stopped once they have let go.
func Stop(ctx context.Context, p *project.Project, id string) ([]*state.Run, error) {
	states, err := All(ctx, p)
	if err != nil {
		return nil, err
	}
	var stopped []*state.Run
	for _, st := range states {
		if id != "" && st.Spec != id || st.Status != event.StatusRunning || !locked(p, st.Spec) {
			continue
		}
		pid, err := pidIn(p, st.Spec, lockExtension)
		if err != nil {
			return stopped, err
		}
		if err := interrupt(pid, st.Spec); err != nil {
			return stopped, err
		}
		unlock, err := lock(ctx, p, st.Spec, stopPatience)
		if err != nil {
			return stopped, stillRunning(pid, st.Spec)
		}
		unlock()
		if st, err = Logged(ctx, p, st.Spec); err != nil {
			return stopped, err
		}
		stopped = append(stopped, st)
	}
	return stopped, nil
}

func interrupt(pid int, id string) error {
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil && !errors.Is(err, syscall.ESRCH) {
		return problem.Failure("stop process %d, which runs %s: %w", pid, id, err)
	}
	return nil
}

func stillRunning(pid int, id string) error {
	return problem.Failure("%s has not stopped yet", id).Fix("kill -9 %d, which loses no work either", pid)
}
