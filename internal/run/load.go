package run

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"lead/internal/event"
	"lead/internal/examine"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/store"
	"lead/internal/verify"
)

// Load returns where a SPEC's run stands, given the SPEC and the branch as they
// now are. It logs nothing, and changes nothing of the run.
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
	rec := record.New(p.Repo, s)
	h, err := read(ctx, p, rec, s, events)
	if err != nil {
		return nil, err
	}
	st := h.state
	for _, missed := range h.unlogged {
		st.Apply(missed)
	}
	noticeDeath(p, st)
	if st.Status == event.StatusRunning && st.Started() {
		return st, nil // Its process pins the SPEC.
	}
	st.Apply(event.Event{Body: newPlan(p.Config, gates, s, st).outline(p.Repo, st)})
	if !st.Started() {
		return st, nil
	}
	tip, ok, err := p.Repo.Refs.Resolve(ctx, record.BranchRef(s.ID))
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
	return st, readMergeFacts(ctx, p.Repo, rec, st)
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

// history is a run as its log and its evidence ref tell it together.
type history struct {
	// state follows from the log, as far as the ref bears it out.
	state *state.Run
	// unlogged are the events that the ref holds and the log lacks.
	unlogged []event.Event
	// superseded is the session id of a landed run whose SPEC was since rewritten. The state is then a new one.
	superseded string
}

func read(ctx context.Context, p *project.Project, rec *record.Record, s *spec.Spec, events []event.Event) (history, error) {
	ledger, err := rec.Read(ctx)
	if err != nil {
		return history{}, err
	}
	texts, err := firstReadTexts(ctx, p.Repo, s, ledger)
	if err != nil {
		return history{}, err
	}
	events, unlogged := compare(events, ledger)
	h := history{state: state.Replay(s.ID, withTexts(events, texts)), unlogged: withTexts(unlogged, texts)}
	if h.state.Started() && (ledger.Start == nil || ledger.Start.Session != h.state.Start.Session) {
		h.state.Forget()
	}
	if ledger.Start == nil {
		return h, nil
	}
	if other, err := rewritten(ctx, p.Repo, s, ledger, texts); err != nil {
		return history{}, err
	} else if other {
		h.state.Forget()
		return history{state: h.state, superseded: ledger.Start.Session}, nil
	}
	if !h.state.Started() {
		if h.unlogged, err = appendKept[event.Extended](ctx, rec, extensionsFile, h.unlogged, 0); err != nil {
			return history{}, err
		}
		if h.unlogged, err = appendKept[event.Examined](ctx, rec, examine.KeptFile, h.unlogged, 0); err != nil {
			return history{}, err
		}
	}
	h.unlogged, err = appendKept[event.Resolved](ctx, rec, answersFile, h.unlogged, len(h.state.Answers))
	return h, err
}

// appendKept appends the events in a file of the evidence ref, apart from the first few that are logged.
func appendKept[T event.Body](ctx context.Context, rec *record.Record, name string, events []event.Event, logged int) ([]event.Event, error) {
	data, ok, err := rec.Kept(ctx, name)
	if !ok {
		return events, err
	}
	var bodies []T
	if err := json.Unmarshal(data, &bodies); err != nil {
		return nil, fmt.Errorf("read %s from the evidence ref: %w", name, err)
	}
	for _, body := range bodies[min(logged, len(bodies)):] {
		events = append(events, event.Event{Body: body})
	}
	return events, nil
}
