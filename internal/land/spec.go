package land

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// Spec merges a finished run into the branch that the user has checked out. If
// that branch has moved, the merged tree has to pass the checks first.
func Spec(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (Result, error) {
	state, err := finishedRun(ctx, p, s)
	if err != nil {
		return Result{}, err
	}
	result, err := deliver(ctx, p, cargo{
		branch: record.Branch(s.ID), tip: state.Tip, squashes: squashesOf(s.ID),
		summary: summary(state), spare: ownFiles(s), resume: state.Command(),
		recheck: func(ctx context.Context, commit string) ([]Failure, error) {
			results, err := run.Recheck(ctx, p, s, commit)
			before := map[string]check.Verdict{}
			for _, r := range state.Final.Results {
				before[r.Criterion] = r.Verdict
			}
			var failures []Failure
			for _, r := range results {
				if !r.Verdict.Settled() || worsened(before[r.Criterion], r.Verdict) {
					failures = append(failures, Failure{s.ID, r})
				}
			}
			return failures, err
		},
	}, o)
	if err != nil {
		return Result{}, err
	}
	result.Spec, result.Debt = s.ID, debtIDs(state)
	if result.Outcome == Landed {
		note(ctx, p, s.ID, fmt.Sprintf("landed on %s at %.7s", result.Onto, result.Commit))
	}
	return result, nil
}

// worsened also counts a test that the work mended and the merge broke again,
// which the verifier takes for a known failure.
func worsened(before, after check.Verdict) bool {
	return before == check.Pass && after != check.Pass || before == check.Debt && !after.Settled()
}

// note logs a landing. That has happened either way, so a failure to log it is no error.
func note(ctx context.Context, p *project.Project, id, line string) {
	_, _ = p.Store.Append(context.WithoutCancel(ctx), event.Event{Spec: id, Body: event.Notice{Text: line}})
}

func startedRun(ctx context.Context, p *project.Project, s *spec.Spec) (*state.Run, error) {
	state, err := run.Load(ctx, p, s)
	if err == nil && state.Tip == "" {
		err = problem.Input("%s has not been run", s.ID).Fix("lead run %s", run.Arg(s))
	}
	return state, err
}

// finishedRun returns a run of which every criterion, as it now reads, has
// unaltered evidence for the branch as it now is.
func finishedRun(ctx context.Context, p *project.Project, s *spec.Spec) (*state.Run, error) {
	state, err := startedRun(ctx, p, s)
	if err != nil {
		return nil, err
	}
	if state.Status != event.StatusDone {
		why := text.WithDetail(string(state.Status), text.Line(state.Reason, 300))
		next := "lead status " + run.Arg(s)
		if state.Status == event.StatusPaused || state.Status == event.StatusInterrupted {
			next = state.Command()
		}
		return nil, problem.Blocked("%s is not finished, and cannot land. It is %s", s.ID, why).Fix("%s", next)
	}
	audit, err := record.New(p.Repo, s).Audit(ctx)
	if err != nil {
		return nil, err
	}
	if len(audit.Damage) > 0 {
		first := audit.Damage[0]
		return nil, problem.Blocked("the audit of %s fails, so it cannot land. %s: %s", s.ID, first.Path, first.Reason).Fix("lead audit %s", run.Arg(s))
	}
	return state, nil
}

func ownFiles(s *spec.Spec) []string {
	files := slices.Clone(s.Files)
	for _, path := range []string{s.ProgressPath, s.ChecksPath} {
		if name, err := filepath.Rel(s.Root, path); err == nil {
			files = append(files, name)
		}
	}
	return files
}

func title(state *state.Run) string {
	if state.Plan.Title == "" {
		return state.Spec
	}
	return fmt.Sprintf("%s (%s)", text.Line(state.Plan.Title, 120), state.Spec)
}

// summary is the message of a squash for which the user gave none.
func summary(state *state.Run) string {
	var b strings.Builder
	b.WriteString(title(state) + "\n\n")
	for _, m := range state.Milestones {
		fmt.Fprintf(&b, "%s: %s\n", m.ID, text.Line(cmp.Or(m.Title, state.Plan.Title), 120))
	}
	if debt := debtIDs(state); len(debt) > 0 {
		fmt.Fprintf(&b, "\nAccepted as debt: %s\n", strings.Join(debt, ", "))
	}
	return b.String()
}

func debtIDs(state *state.Run) []string {
	var ids []string
	for _, c := range state.Criteria() {
		if c.Verdict == check.Debt {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
