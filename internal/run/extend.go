package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/spec"
	"lead/internal/text"
)

// extensionsFile is where the milestones that were added to a run are kept on its evidence ref.
const extensionsFile = "extensions.json"

// Revise adds the user's feedback to a finished run as one more milestone, and carries it.
func Revise(ctx context.Context, p *project.Project, s *spec.Spec, feedback string, o Options) (*State, error) {
	if feedback = strings.TrimSpace(feedback); feedback == "" {
		return nil, problem.Input("the feedback is empty").Fix(`lead revise %s "what to change"`, Arg(s))
	}
	return Extend(ctx, p, s, o, func(state *State) event.Extended {
		taken := func(id string) bool {
			m := state.milestone(id) // One that has left the plan still has its record.
			return m.Fold != nil || m.Attempt > 0 || slices.Contains(state.Milestones, m)
		}
		n := len(s.Work()) + 1
		for taken(fmt.Sprintf("M%d", n)) {
			n++
		}
		return event.Extended{ID: fmt.Sprintf("M%d", n), Title: "Revise: " + text.Line(feedback, 60), Text: feedback, Criterion: fmt.Sprintf("REV-M%d", n)}
	})
}

// Extend adds a milestone to a run in which all others have folded, and
// carries it. If next names one that the run has, Extend only goes on with that.
func Extend(ctx context.Context, p *project.Project, s *spec.Spec, o Options, next func(*State) event.Extended) (*State, error) {
	return hold(ctx, p, s, o, func(e *engine) error {
		if !e.state.started() {
			return notStarted(s)
		}
		x := next(e.state)
		if e.state.extended(x.ID) {
			return e.run(ctx)
		}
		if !e.state.folded() || !e.state.finalChecked() {
			return problem.Blocked("the run of %s is not finished", s.ID).Fix("%s", e.state.Command())
		}
		if err := e.equip(ctx); err != nil {
			return err
		}
		if _, err := e.crew.Ready(ctx, event.Author); err != nil {
			return err
		}
		if err := e.addMilestone(ctx, x); err != nil {
			return err
		}
		if err := e.adopt(ctx); err != nil {
			return err
		}
		return e.run(ctx)
	})
}

func (s *State) extended(id string) bool {
	return slices.ContainsFunc(s.extensions, func(x event.Extended) bool { return x.ID == id })
}

// addMilestone makes x part of the run, in git too, so that a run whose log is
// lost does not pass for done without it.
func (e *engine) addMilestone(ctx context.Context, x event.Extended) error {
	data, err := json.Marshal(append(slices.Clone(e.state.extensions), x))
	if err != nil {
		return err
	}
	if err := e.record.Keep(ctx, extensionsFile, data); err != nil {
		return err
	}
	if err := e.emit(ctx, "", x); err != nil {
		return err
	}
	e.use(e.written)
	return e.pin(ctx)
}

// keptExtensions returns the events that added milestones, from the evidence ref.
func (e *engine) keptExtensions(ctx context.Context) ([]event.Event, error) {
	data, ok, err := e.record.Kept(ctx, extensionsFile)
	if !ok {
		return nil, err
	}
	var extensions []event.Extended
	err = json.Unmarshal(data, &extensions)
	events := make([]event.Event, len(extensions))
	for i, x := range extensions {
		events[i].Body = x
	}
	return events, err
}
