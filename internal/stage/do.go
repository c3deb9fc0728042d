package stage

import (
	"context"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/origin"
)

// Carry runs a SPEC that has just been planned. A surface may show it first, or put a live view around run.Run.
type Carry func(context.Context, *spec.Spec) (*state.Run, error)

// Do plans a goal without scouts, and carries the SPEC. The same request goes on
// with the same SPEC until its work has landed. A stranger's text is only
// planned: the error then says how the user approves it.
func Do(ctx context.Context, p *project.Project, o PlanOptions, carry Carry) (*spec.Spec, *state.Run, error) {
	s, err := plannedEarlier(ctx, p, o)
	if err != nil {
		return nil, nil, err
	}
	if s == nil {
		o.Quick = true
		if s, err = Plan(ctx, p, o); err != nil {
			return nil, nil, err
		}
	} else if o.Watch != nil {
		o.Watch(event.Event{Time: time.Now(), Spec: s.ID, Body: event.Notice{Text: "this was planned as " + s.ID + ", which goes on"}})
	}
	if s.Source != nil && s.Source.Stranger {
		return s, nil, problem.Blocked("%s was planned from %s, whose author has no say in this project, so it waits for your approval", s.ID, s.Source.Name).
			Fix("read it with lead show %[1]s, then: lead run %[1]s", run.Arg(s))
	}
	st, err := carry(ctx, s)
	return s, st, err
}

// plannedEarlier returns the SPEC of the same request whose work has yet to land, or nil.
func plannedEarlier(ctx context.Context, p *project.Project, o PlanOptions) (*spec.Spec, error) {
	for _, path := range load.All(p.Root) {
		// What cannot be read is not the SPEC of this request.
		if r, _ := origin.ReadRecord(path); r.Request != o.request() {
			continue
		}
		s, err := run.Find(ctx, p.Root, path)
		if err != nil {
			return nil, err
		}
		st, err := run.Load(ctx, p, s)
		if err != nil {
			return nil, err
		}
		if (o.ID == "" || o.ID == s.ID) && st.Status != event.StatusHalted && st.Readiness().Merge != state.Landed {
			return s, nil
		}
	}
	return nil, nil
}
