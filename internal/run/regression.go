package run

import (
	"context"
	"slices"
	"sort"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/verify"
)

// Checking every earlier criterion at every milestone would cost the square of
// their number. So a milestone checks the few that are most at risk, the final
// check covers them all, and bisection names the milestone that broke one.
const (
	// allUpTo is how many earlier criteria are cheap enough to check regardless.
	allUpTo = 4
	// mostAtRisk caps those that one milestone checks.
	mostAtRisk = 8
)

// passed is a criterion of a folded milestone that its commands once bore out.
type passed struct {
	*spec.Criterion
	// concurrent is set if it folded while the milestone in hand was under way.
	concurrent bool
}

// atRisk returns the earlier criteria to check on a milestone's work: those
// that it is known to have broken, those that folded beside it, and those whose
// files it changed. It leaves out any that can read nothing that it changed.
func (j *judge) atRisk(ctx context.Context, s *candidate) ([]spec.Criterion, error) {
	known := s.state.Owes
	if s.state.Rejection != nil {
		known = slices.Concat(known, state.CriterionIDs(event.Blocking(s.state.Rejection.Results)))
	}
	earlier := j.passedBefore(s.state, s.folds)
	if len(earlier) == 0 {
		return nil, nil
	}
	changes, err := j.repo.Diffs.Changes(ctx, s.work.Base, s.work.Commit)
	if err != nil {
		return nil, err
	}
	work := footprintOf(changes)
	var risky []spec.Criterion
	for _, c := range earlier {
		reach := j.reaches()[c.ID]
		suspect := work.canAffect(reach) && (len(earlier) <= allUpTo || c.concurrent || work.likelyAffects(reach))
		if slices.Contains(known, c.ID) || suspect && len(risky) < mostAtRisk && s.work.Commit != s.work.Base {
			risky = append(risky, *c.Criterion)
		}
	}
	return risky, nil
}

// passedBefore returns the criteria of other milestones that must go on holding, the latest first.
func (j *judge) passedBefore(m *state.Milestone, folds []event.Folded) []passed {
	criteria := make(map[string]*spec.Criterion, len(j.spec.Criteria))
	for i, c := range j.spec.Criteria {
		if c.Timing == spec.Lasting && !c.Manual && len(c.Scripts) > 0 && c.Milestone != m.ID {
			criteria[c.ID] = &j.spec.Criteria[i]
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	var earlier []passed
	for i, fold := range slices.Backward(folds) {
		if !j.state.Milestone(fold.Milestone).Settled() {
			continue
		}
		for _, r := range fold.Results {
			if c := criteria[r.Criterion]; c != nil && r.Verdict == check.Pass {
				earlier = append(earlier, passed{c, !m.Began.IsZero() && i >= m.FoldsBefore})
				delete(criteria, c.ID)
			}
		}
	}
	return earlier
}

// reopen sends each failed criterion back to the milestone that broke it.
func (j *judge) reopen(ctx context.Context, request verify.Request, failed []record.Evidence) error {
	broken := map[string][]record.Evidence{}
	for _, ev := range failed {
		culprit, err := j.culprit(ctx, request, ev.Result)
		if err != nil {
			return err
		}
		broken[culprit] = append(broken[culprit], brokenBy(culprit, ev))
	}
	for _, m := range j.state.Milestones {
		if broken[m.ID] == nil {
			continue
		}
		// Kept as a rejection, since a later check of the branch overwrites the final evidence.
		results, err := j.record.Reject(ctx, m.ID, m.Attempt, broken[m.ID])
		if err != nil {
			return err
		}
		if err := j.emit(ctx, m.ID, event.Reopened{Reason: describe(results), Results: results}); err != nil {
			return err
		}
	}
	return nil
}

// culprit returns the first milestone at whose fold a criterion no longer held.
func (j *judge) culprit(ctx context.Context, request verify.Request, failed event.Result) (string, error) {
	folds := slices.DeleteFunc(slices.Clone(j.state.Folds), func(f event.Folded) bool {
		return !slices.Contains(j.state.Milestones, j.state.Milestone(f.Milestone)) // It has left the plan.
	})
	if culprit, err := j.heldOutCulprit(ctx, failed, folds); culprit != "" || err != nil {
		return culprit, err
	}
	last := folds[len(folds)-1].Milestone
	held := -1
	for i, fold := range folds {
		if slices.ContainsFunc(fold.Results, func(r event.Result) bool { return r.Criterion == failed.Criterion && r.Verdict == check.Pass }) {
			held = i
		}
	}
	c, ok := j.spec.Criterion(failed.Criterion)
	request.Criteria, request.TestGate = nil, failed.Criterion == verify.TestGate
	switch {
	case request.TestGate:
		c.Milestone = last
	case !ok, held >= 0 && failed.Peer != "":
		return last, nil // Neither a gate that is new nor a peer's word can be bisected.
	case held < 0:
		return c.Milestone, nil // It was put off until now, so nothing broke it.
	default:
		request.Criteria = []spec.Criterion{c}
	}
	suspects := folds[held+1:]
	var err error
	first := sort.Search(len(suspects), func(i int) bool {
		var facts []verify.Facts
		if request.Commit, request.Work = suspects[i].Commit, j.request("", suspects[i].Commit, suspects[i].Commit).Work; err == nil {
			facts, err = j.verifier.Verify(ctx, request)
		}
		return slices.ContainsFunc(facts, func(f verify.Facts) bool { return f.Outcome.Blocks() && !f.KnownFailures || len(f.Findings) > 0 })
	})
	switch {
	case first < len(suspects):
		return suspects[first].Milestone, err
	case j.state.AdoptedLast():
		return c.Milestone, err // The user's commits broke it, or dropped its work.
	default:
		return last, err
	}
}
