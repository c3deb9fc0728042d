package run

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/verify"
)

// Verify checks a snapshot of the user's working tree, and changes nothing of
// the run. Without the peer, what commands cannot decide is GAP.
func Verify(ctx context.Context, p *project.Project, s *spec.Spec, withPeer bool) (state.Report, []record.Evidence, error) {
	if err := needCriteria(s); err != nil {
		return state.Report{}, nil, err
	}
	j, err := detachedJudge(ctx, p, s)
	if err != nil {
		return state.Report{}, nil, err
	}
	// The working tree is no part of the run, so only this command can allow it known failures.
	if j.verifier, err = p.Verifier(ctx); err != nil {
		return state.Report{}, nil, err
	}
	j.verifier.Afresh()
	head, err := p.Repo.Refs.Head(ctx)
	if err != nil {
		return state.Report{}, nil, err
	}
	progress, _ := filepath.Rel(s.Root, s.ProgressPath)
	commit, err := p.Repo.Checkout.Snapshot(ctx, filepath.ToSlash(progress))
	if err != nil {
		return state.Report{}, nil, err
	}
	evidence, err := j.checkSnapshot(ctx, head, commit, withPeer)
	if err != nil {
		return state.Report{}, nil, err
	}
	session := record.NewSession()
	results, err := record.WriteLoose(s.Root, session, evidence)
	if err != nil {
		return state.Report{}, nil, err
	}
	report := state.Report{Spec: s.ID, Title: s.Title, State: event.StatusDone, Session: session, Commit: commit, Usage: j.state.Usage()}
	report.Branch, err = p.Repo.Refs.Branch(ctx)
	var failed []event.Result
	for _, r := range results {
		c, known := j.spec.Criterion(r.Criterion)
		if known || r.Verdict.Blocks() {
			report.Criteria = append(report.Criteria, state.Row(event.PinnedCriterion{ID: r.Criterion, Title: c.Title, Milestone: c.Milestone}, r))
		}
		if r.Verdict.Blocks() || r.Verdict == check.Pending && c.Timing != spec.Once {
			failed = append(failed, r)
		}
	}
	if len(failed) > 0 {
		report.State, report.Reason = event.StatusBlocked, describe(failed)
		report.Blocker = &event.Blocked{
			Milestone: failed[0].Milestone, Criteria: state.CriterionIDs(failed), Reason: report.Reason,
			Report: failed[0].Evidence, Cause: event.CauseVerdict, Results: failed,
		}
	}
	return report, evidence, err
}

// detachedJudge returns a judge that checks commits beside the run. Its events
// change only its own copy of the state.
func detachedJudge(ctx context.Context, p *project.Project, written *spec.Spec) (*judge, error) {
	st, err := Load(ctx, p, written)
	if err != nil {
		return nil, err
	}
	gates, err := verify.Gates(p.Config)
	if err != nil {
		return nil, err
	}
	s := newSession(p, Options{}, newPlan(p.Config, gates, written, st), st, func(apply func(event.Event)) project.Emit {
		return func(_ context.Context, milestone string, body event.Body) error {
			apply(event.Event{Milestone: milestone, Body: body})
			return nil
		}
	})
	st.ForgetCalls()
	return &judge{session: s}, errors.Join(s.pin(ctx), s.openTools(ctx))
}

func (j *judge) checkSnapshot(ctx context.Context, head, commit string, withPeer bool) ([]record.Evidence, error) {
	// The working tree is the user's own, so its changes are taken on trust.
	request := verify.Request{Spec: j.spec, Commit: commit, Origin: cmp.Or(j.origin(), head), TestGate: true, Known: []string{head}, Final: true}
	request.Criteria = slices.DeleteFunc(slices.Concat(j.spec.Criteria, j.gates), func(c spec.Criterion) bool { return c.Timing == spec.Once || c.Manual })
	facts, err := j.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	verdicts := j.newCase("", facts)
	if verdicts.NoPeer = !withPeer; withPeer {
		for id := range verdicts.Reviewed {
			verdicts.Reviewed[id] = true
		}
		s := &candidate{state: &state.Milestone{}, work: event.Submitted{Base: request.Origin, Commit: commit}, verdicts: verdicts}
		if err := j.review(ctx, s, nil); err != nil {
			return nil, err
		}
		verdicts = s.verdicts
	}
	return j.wholeRun(verdicts, commit), nil
}

// Recheck runs the pinned checks of a finished run on a commit that holds its
// work, such as a merge. It calls no agent: a peer's PASS is kept unless a
// command contradicts it. What the commit adds to the run's work is not the
// run's doing, and so is no tampering.
func Recheck(ctx context.Context, p *project.Project, s *spec.Spec, commit string) ([]event.Result, error) {
	j, err := detachedJudge(ctx, p, s)
	if err != nil {
		return nil, err
	}
	if !j.state.Started() {
		return nil, notStarted(s)
	}
	request := j.branchRequest(commit)
	// The tests that fail on the branch, or on what it was merged with, are not the merge's doing.
	parents, err := j.repo.Commits.Parents(ctx, commit)
	if err != nil {
		return nil, err
	}
	request.Work, request.Known = nil, append(parents[:min(1, len(parents))], j.tip())
	facts, err := j.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	verdicts := j.newCase("", facts)
	j.keepPasses(verdicts)
	var results []event.Result
	for _, ev := range j.wholeRun(verdicts, commit) {
		results = append(results, ev.Result)
	}
	return results, nil
}
