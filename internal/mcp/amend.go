package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/wait"
)

type amendInput struct {
	aboutSpec
	Change string `json:"change" jsonschema:"what the user wants changed in the SPEC, in full"`
}

// amendJob names the process that amends a SPEC, which may work beside that of its run.
func amendJob(id string) string { return id + "+amend" }

func (s *Server) amend(ctx context.Context, p *project.Project, found *spec.Spec, in amendInput, r *reply) error {
	err := run.Background{
		Spec:     amendJob(found.ID),
		Args:     slices.Concat([]string{"plan", "--json"}, s.Flags, []string{"--amend=" + found.Path, "--", in.Change}),
		Patience: startWait,
		UnderWay: func(event.Event) bool { return false },
	}.Start(ctx, p)
	if err != nil {
		return err
	}
	return r.amendment(ctx, p, found.ID, time.Now())
}

// amendment waits for the planner until the deadline, and gives the difference that it made.
func (r *reply) amendment(ctx context.Context, p *project.Project, id string, deadline time.Time) error {
	for run.Busy(p, amendJob(id)) {
		if time.Now().After(deadline) {
			r.say("A planner is amending %s.", id)
			r.next("Next: wait, with this spec and amendment true.")
			return nil
		}
		if !wait.For(ctx, waitInterval) {
			return ctx.Err()
		}
	}
	var result struct{ Diff string }
	switch data, err := run.Outcome(p, amendJob(id)); {
	case err != nil:
		r.say("%s has not been amended from here.", id)
	case json.Unmarshal(data, &result) != nil || result.Diff == "":
		r.say("%s was not amended:", id)
		r.block(run.Farewell(p, amendJob(id), time.Time{}))
	default:
		r.say("%s is amended:", id)
		r.block(result.Diff)
		r.next("Next: show the user the change. A run that is at work takes it up by itself; otherwise, run.")
	}
	return nil
}
