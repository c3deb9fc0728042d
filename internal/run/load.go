package run

import (
	"context"
	"os"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/store"
	"lead/internal/verify"
)

// Load returns where a SPEC's run stands, given the SPEC and the branch as they
// now are. It writes nothing.
func Load(ctx context.Context, p *project.Project, s *spec.Spec) (*state.Run, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: s.ID})
	if err != nil {
		return nil, err
	}
	return LoadFrom(ctx, p, s, events)
}

// LoadFrom is Load for a caller that keeps the SPEC's events.
func LoadFrom(ctx context.Context, p *project.Project, s *spec.Spec, events []event.Event) (*state.Run, error) {
	gates, err := verify.Gates(p.Config)
	if err != nil {
		return nil, err
	}
	st, unlogged, err := read(ctx, p, s, events)
	if err != nil {
		return nil, err
	}
	for _, missed := range unlogged {
		st.Apply(missed)
	}
	noticeDeath(p, st)
	if st.Status == event.StatusRunning && st.Started() {
		return st, nil // Its process pins the SPEC.
	}
	st.Apply(event.Event{Body: newPlan(p.Config, gates, s, st).outline(st)})
	if !st.Started() {
		return st, nil
	}
	tip, ok, err := p.Repo.Resolve(ctx, record.BranchRef(s.ID))
	if err != nil {
		return nil, err
	}
	if ok && tip != st.Tip {
		st.Apply(event.Event{Body: event.Adopted{Commit: tip}})
	}
	switch {
	case st.Complete() && len(st.Blockers()) == 0 && st.Status != event.StatusHalted:
		st.Status, st.Reason = event.StatusDone, ""
	case st.Status == event.StatusNew || st.Status == event.StatusDone:
		st.Pause("the work is not fully checked yet")
	}
	return st, readMergeFacts(ctx, p.Repo, record.New(p.Repo, s), st)
}

// Logged returns where a run stands by the event log alone. It needs neither
// the SPEC nor git, and so cannot tell that either has changed.
func Logged(ctx context.Context, p *project.Project, id string) (*state.Run, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: id})
	if err != nil {
		return nil, err
	}
	return LoggedFrom(p, id, events), nil
}

// LoggedFrom is Logged for a caller that keeps the SPEC's events.
func LoggedFrom(p *project.Project, id string, events []event.Event) *state.Run {
	st := state.Replay(id, events)
	noticeDeath(p, st)
	return st
}

// All returns every run as Logged does, the newest first.
func All(ctx context.Context, p *project.Project) ([]*state.Run, error) {
	ids, err := p.Store.Specs(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]*state.Run, len(ids))
	for i, id := range ids {
		if states[i], err = Logged(ctx, p, id); err != nil {
			return nil, err
		}
	}
	return states, nil
}

// noticeDeath marks a run as interrupted if its process ended without logging so.
func noticeDeath(p *project.Project, st *state.Run) {
	if host, _ := os.Hostname(); st.Status == event.StatusRunning && st.Launch.Host == host && !locked(p, st.Spec) {
		st.Interrupt("its process ended")
	}
}

// read replays the log as far as the evidence ref bears it out, and returns
// the events that the ref holds and the log lacks.
func read(ctx context.Context, p *project.Project, s *spec.Spec, events []event.Event) (*state.Run, []event.Event, error) {
	rec := record.New(p.Repo, s)
	ledger, err := rec.Read(ctx)
	if err != nil {
		return nil, nil, err
	}
	events, unlogged := compare(events, ledger)
	st := state.Replay(s.ID, events)
	if st.Started() && (ledger.Start == nil || ledger.Start.Session != st.Start.Session) {
		st.Forget()
	}
	if st.Started() || ledger.Start == nil {
		return st, unlogged, nil
	}
	extensions, err := keptExtensions(ctx, rec)
	return st, append(unlogged, extensions...), err
}
