package run

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/store"
	"lead/internal/verify"
)

// Load returns where a SPEC's run stands, given the SPEC and the branch as they
// now are. It writes nothing.
func Load(ctx context.Context, p *project.Project, s *spec.Spec) (*State, error) {
	e, err := peek(ctx, p, s)
	if err != nil {
		return nil, err
	}
	return e.state, nil
}

// Logged returns where a run stands by the event log alone. It needs neither
// the SPEC nor git, and so cannot tell that either has changed.
func Logged(ctx context.Context, p *project.Project, id string) (*State, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: id})
	if err != nil {
		return nil, err
	}
	return LoggedFrom(p, id, events), nil
}

// LoggedFrom is Logged for a caller that keeps the SPEC's events.
func LoggedFrom(p *project.Project, id string, events []event.Event) *State {
	state := replay(id, events)
	state.noticeDeath(p)
	return state
}

// LoadFrom is Load for a caller that keeps the SPEC's events.
func LoadFrom(ctx context.Context, p *project.Project, s *spec.Spec, events []event.Event) (*State, error) {
	e, err := peekAt(ctx, p, s, slices.Clone(events))
	if err != nil {
		return nil, err
	}
	return e.state, nil
}

// All returns every run as Logged does, the newest first.
func All(ctx context.Context, p *project.Project) ([]*State, error) {
	ids, err := p.Store.Specs(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]*State, len(ids))
	for i, id := range ids {
		if states[i], err = Logged(ctx, p, id); err != nil {
			return nil, err
		}
	}
	return states, nil
}

func replay(id string, events []event.Event) *State {
	state := NewState(id)
	for _, e := range events {
		state.Apply(e)
	}
	return state
}

// peek returns an engine that may read but not log.
func peek(ctx context.Context, p *project.Project, s *spec.Spec) (*engine, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: s.ID})
	if err != nil {
		return nil, err
	}
	return peekAt(ctx, p, s, events)
}

func peekAt(ctx context.Context, p *project.Project, s *spec.Spec, events []event.Event) (*engine, error) {
	e, unlogged, err := read(ctx, p, s, Options{}, events)
	if err != nil {
		return nil, err
	}
	state := e.state
	for _, missed := range unlogged {
		state.Apply(missed)
	}
	e.use(s)
	state.noticeDeath(p)
	if state.Status == event.StatusRunning && state.started() {
		return e, nil // It holds to what it pinned.
	}
	state.pin(e.outline())
	if !state.started() {
		return e, nil
	}
	tip, ok, err := p.Repo.Resolve(ctx, e.branchRef())
	switch {
	case err != nil:
		return nil, err
	case ok && tip != state.Tip:
		state.Apply(event.Event{Body: event.Adopted{Commit: tip}})
	case state.complete() && len(state.Blockers()) == 0 && state.Status != event.StatusHalted:
		state.Status, state.Reason = event.StatusDone, ""
	case state.Status == event.StatusNew || state.Status == event.StatusDone:
		state.pause("the work is not fully checked yet")
	}
	return e, nil
}

// noticeDeath marks a run as interrupted if its process ended without a word.
func (s *State) noticeDeath(p *project.Project) {
	if host, _ := os.Hostname(); s.Status == event.StatusRunning && s.Launch.Host == host && !locked(p, s.Spec) {
		s.stop(event.Stopped{Status: event.StatusInterrupted, Reason: "its process ended"}, s.Updated)
	}
}

// read replays the log as far as the evidence ref bears it out, and returns
// the events that the ref holds and the log lacks.
func read(ctx context.Context, p *project.Project, s *spec.Spec, o Options, events []event.Event) (*engine, []event.Event, error) {
	gates, err := verify.Gates(p.Config)
	if err != nil {
		return nil, nil, err
	}
	ledger, err := record.New(p.Repo, s).Read(ctx)
	if err != nil {
		return nil, nil, err
	}
	events, unlogged := compare(events, ledger)
	e := &engine{project: p, repo: p.Repo, cfg: p.Config, options: o, gates: gates, state: replay(s.ID, events)}
	if e.state.started() && (ledger.Start == nil || ledger.Start.Session != e.state.Start.Session) {
		e.state.forget()
	}
	e.use(s)
	if e.state.started() || ledger.Start == nil {
		return e, unlogged, nil
	}
	extensions, err := e.keptExtensions(ctx)
	return e, append(unlogged, extensions...), err
}

// hold takes the run's lock, brings the log up to date, and calls work.
func hold(ctx context.Context, p *project.Project, s *spec.Spec, o Options, work func(*engine) error) (*State, error) {
	// The short wait outlasts a look by lead status.
	switch unlock, err := lock(ctx, p, s.ID, 200*time.Millisecond); {
	case err == nil:
		defer unlock()
	case errors.Is(err, errRunning) && o.Fence != nil:
		// The holder is a frozen lane, which the fence locks out.
	default:
		return nil, err
	}
	events, err := p.Store.Events(ctx, store.Filter{Spec: s.ID})
	if err != nil {
		return nil, err
	}
	e, unlogged, err := read(ctx, p, s, o, events)
	if err != nil {
		return nil, err
	}
	e.emit = p.Logger(s.ID, o.Card, e.apply)
	if err := e.catchUp(ctx, unlogged); err != nil {
		return nil, err
	}
	return e.state, work(e)
}
