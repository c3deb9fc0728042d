package land

import (
	"context"
	"fmt"
	"slices"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// Resolving is Spec, except that work which conflicts with the user's branch, or
// fails beside it, is mended: that branch is merged into the run's, an author
// mends the result, and the run checks it. Only then does the checkout change.
func Resolving(ctx context.Context, p *project.Project, s *spec.Spec, o Options, carry run.Options) (Result, error) {
	if err := resumeMending(ctx, p, s, carry); err != nil {
		return Result{}, err
	}
	result, err := Spec(ctx, p, s, o)
	// A merge would bring back the commits that the work has to leave behind.
	if err != nil || !result.Blocked() || result.LeftBehind > 0 {
		return result, err
	}
	st, err := mend(ctx, p, s, result, carry)
	if err != nil {
		return Result{}, err
	}
	if st.Status != event.StatusDone {
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		return Result{}, problem.Blocked("nothing was landed: with %s merged into %s, the run is %s: %s", result.Onto, result.Branch, st.Status, text.Line(st.Reason, 600)).
			Fix("see the ways on with lead status %[1]s; then: lead land %[1]s --resolve", run.Arg(s))
	}
	// The run may have given the SPEC new checks, or a new status.
	if s, err = load.Again(s); err != nil {
		return Result{}, err
	}
	landed, err := Spec(ctx, p, s, o)
	landed.Resolved, landed.Rechecked = result.Conflicts, true
	return landed, err
}

// resumeMending goes on with a merge that an earlier call left unmended.
func resumeMending(ctx context.Context, p *project.Project, s *spec.Spec, carry run.Options) error {
	st, err := startedRun(ctx, p, s)
	if err == nil && slices.ContainsFunc(st.Milestones, run.Reconciling) {
		_, err = run.Run(ctx, p, s, carry)
	}
	return err
}

func mend(ctx context.Context, p *project.Project, s *spec.Spec, blocked Result, carry run.Options) (*state.Run, error) {
	tip, _, err := p.Repo.Refs.Resolve(ctx, record.BranchRef(s.ID))
	if err != nil {
		return nil, err
	}
	merged, err := p.Repo.Merges.Join(ctx, tip, blocked.Commit, fmt.Sprintf("Merge branch '%s' into %s", blocked.Onto, blocked.Branch))
	if err != nil {
		return nil, err
	}
	if len(merged.Conflicts) > 0 {
		return run.Reconcile(ctx, p, s, merged, carry)
	}
	if err := p.Repo.Refs.Update(ctx, git.RefUpdate{Name: record.BranchRef(s.ID), Old: tip, New: merged.Commit}); err != nil {
		return nil, err
	}
	return run.Run(ctx, p, s, carry)
}
