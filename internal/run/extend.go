package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/spec"
	"lead/internal/text"
)

// Revise adds the user's feedback to a finished run as one more milestone, and carries it.
func Revise(ctx context.Context, p *project.Project, s *spec.Spec, feedback string, o Options) (*State, error) {
	if feedback = strings.TrimSpace(feedback); feedback == "" {
		return nil, problem.Input("the feedback is empty").Fix(`lead revise %s "what to change"`, Arg(s))
	}
	return Extend(ctx, p, s, o, func(state *State) event.Extended {
		taken := func(id string) bool { return slices.Contains(state.Milestones, state.milestone(id)) }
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
		if slices.ContainsFunc(e.state.extensions, func(known event.Extended) bool { return known.ID == x.ID }) {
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
		if err := e.emit(ctx, "", x); err != nil {
			return err
		}
		e.use(s)
		if err := e.pin(ctx); err != nil {
			return err
		}
		if err := e.adopt(ctx); err != nil {
			return err
		}
		return e.run(ctx)
	})
}
