package run

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/store"
)

// Current is LoadFrom for a caller that has only a run's id. If the SPEC or the
// branch cannot be read, it returns the error together with what the log says.
func Current(ctx context.Context, p *project.Project, id string, events []event.Event) (*state.Run, error) {
	logged := LoggedFrom(p, id, events)
	if logged.Status == event.StatusRunning || !logged.Started() {
		return logged, nil // A running process goes by the SPEC as it pinned it.
	}
	s, err := SpecOf(p, logged.Plan)
	if err != nil {
		return logged, err
	}
	st, err := LoadFrom(ctx, p, s, events)
	if err != nil {
		return logged, err
	}
	return st, nil
}

// Listed is Current for a line in a list. It takes the log's word for a run whose
// SPEC is gone, and for one whose landing still stands, since those are most.
func Listed(ctx context.Context, p *project.Project, id string, events []event.Event) *state.Run {
	if logged := LoggedFrom(p, id, events); logged.Status == event.StatusDone && logged.Readiness().Merge == state.Landed {
		if stands, _ := p.Repo.History.BranchHolds(ctx, logged.Landing.Onto, logged.Landing.Commit); stands {
			return logged
		}
	}
	st, _ := Current(ctx, p, id, events)
	return st
}

// AllCurrent returns every run as Listed does, the newest first.
func AllCurrent(ctx context.Context, p *project.Project) ([]*state.Run, error) {
	ids, err := p.Store.Specs(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]*state.Run, len(ids))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		group.Go(func() error {
			events, err := p.Store.Events(ctx, store.Filter{Spec: id})
			states[i] = Listed(ctx, p, id, events)
			return err
		})
	}
	return states, group.Wait()
}
