package run

import (
	"context"
	"path/filepath"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
)

// Verify checks a snapshot of the user's working tree, and changes nothing of
// the run. Without the peer, what commands cannot decide is GAP.
func Verify(ctx context.Context, p *project.Project, s *spec.Spec, withPeer bool) (Report, []record.Evidence, error) {
	if err := needCriteria(s); err != nil {
		return Report{}, nil, err
	}
	e, err := onlooker(ctx, p, s)
	if err != nil {
		return Report{}, nil, err
	}
	// The working tree is no part of the run, so only this command can allow it known failures.
	if e.verifier, err = p.Verifier(ctx); err != nil {
		return Report{}, nil, err
	}
	head, err := p.Repo.Head(ctx)
	if err != nil {
		return Report{}, nil, err
	}
	progress, _ := filepath.Rel(s.Root, s.ProgressPath)
	commit, err := p.Repo.SnapshotCheckout(ctx, filepath.ToSlash(progress))
	if err != nil {
		return Report{}, nil, err
	}
	evidence, err := e.checkSnapshot(ctx, head, commit, withPeer)
	if err != nil {
		return Report{}, nil, err
	}
	session := record.NewSession()
	results, err := record.WriteLoose(s.Root, session, evidence)
	if err != nil {
		return Report{}, nil, err
	}
	report := Report{Spec: s.ID, Title: s.Title, State: event.StatusDone, Session: session, Commit: commit, Usage: e.state.Usage()}
	report.Branch, err = p.Repo.Branch(ctx)
	var failed []event.Result
	for _, r := range results {
		c, known := e.spec.Criterion(r.Criterion)
		if known || r.Verdict.Blocks() {
			report.Criteria = append(report.Criteria, row(event.PinnedCriterion{ID: r.Criterion, Title: c.Title, Milestone: c.Milestone}, r))
		}
		if r.Verdict.Blocks() || r.Verdict == check.Pending && c.Timing != spec.Once {
			failed = append(failed, r)
		}
	}
	if len(failed) > 0 {
		report.State, report.Reason = event.StatusBlocked, describe(failed)
		report.Blocker = &event.Blocked{
			Milestone: failed[0].Milestone, Criteria: criterionIDs(failed), Reason: report.Reason,
			Report: failed[0].Evidence, Cause: event.CauseVerdict, Results: failed,
		}
	}
	return report, evidence, err
}

// onlooker returns an engine that checks commits beside the run, and logs nothing.
func onlooker(ctx context.Context, p *project.Project, s *spec.Spec) (*engine, error) {
	e, err := peek(ctx, p, s)
	if err != nil {
		return nil, err
	}
	e.state.pin(e.outline())
	e.state.Calls, e.state.budgetFrom = nil, 0
	e.emit = func(_ context.Context, milestone string, body event.Body) error {
		e.apply(event.Event{Milestone: milestone, Body: body})
		return nil
	}
	return e, e.equip(ctx)
}

func (e *engine) checkSnapshot(ctx context.Context, head, commit string, withPeer bool) ([]record.Evidence, error) {
	// The working tree is the user's own, so nothing in it is tampering.
	request := e.request("", commit, commit)
	if request.Origin == "" {
		request.Origin = head
	}
	edits, err := e.edits(ctx, request.Origin, commit)
	if err != nil {
		return nil, err
	}
	request.Vouched, request.Final = vouchedChanges(edits), true
	request.Criteria = slices.DeleteFunc(slices.Concat(e.spec.Criteria, e.gates), func(c spec.Criterion) bool { return c.Timing == spec.Once || c.Manual })
	evidence, err := e.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	if withPeer {
		t := &trial{state: &Milestone{}, work: event.Submitted{Base: request.Origin, Commit: commit}, evidence: evidence, everything: true}
		if _, err := e.review(ctx, t, nil); err != nil {
			return nil, err
		}
	}
	for i := range evidence {
		if ev := &evidence[i]; unconfirmed(ev.Result) {
			ev.Verdict, ev.Reason = check.Gap, "no command decides it; have an agent judge it with --peer"
		}
	}
	return e.wholeRun(evidence, commit), nil
}

// Recheck runs the pinned checks of a finished run on a commit that holds its
// work, such as a merge. It calls no agent: a peer's PASS is kept unless a
// command contradicts it. What the commit adds to the run's work is not the
// run's doing, and so is no tampering.
func Recheck(ctx context.Context, p *project.Project, s *spec.Spec, commit string) ([]event.Result, error) {
	e, err := onlooker(ctx, p, s)
	if err != nil {
		return nil, err
	}
	if !e.state.started() {
		return nil, notStarted(s)
	}
	others, err := e.edits(ctx, e.tip(), commit)
	if err != nil {
		return nil, err
	}
	request := e.branchRequest(commit)
	request.Vouched = append(request.Vouched, vouchedChanges(others)...)
	if commit != e.tip() {
		request.Base = commit // Others may have had their reasons to remove a test.
	}
	evidence, err := e.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	e.withoutPeer(evidence)
	var results []event.Result
	for _, ev := range e.wholeRun(evidence, commit) {
		results = append(results, ev.Result)
	}
	return results, nil
}
