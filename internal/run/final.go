package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/verdict"
	"lead/internal/verify"
)

// checkBranch checks every folded criterion again on the branch's tip, and
// reopens the milestones that broke any. With all folded it is the final check.
func (j *judge) checkBranch(ctx context.Context) error {
	if err := j.adopt(ctx); err != nil {
		return err
	}
	final := j.state.AllFolded()
	if final && j.state.FinalChecked() || !slices.ContainsFunc(j.state.Milestones, (*state.Milestone).Settled) {
		return nil
	}
	began, request := time.Now(), j.branchRequest(j.tip())
	facts, err := j.verifier.Verify(ctx, request)
	if err != nil {
		return err
	}
	verdicts := j.newCase("", facts)
	evidence := verdicts.Evidence()
	if err := j.logChecked(ctx, "", evidence, began); err != nil {
		return err
	}
	if final {
		if evidence, err = j.recordFinal(ctx, verdicts); err != nil || j.state.Blocker != nil {
			return err
		}
	}
	return j.reopen(ctx, request, slices.DeleteFunc(evidence, func(ev record.Evidence) bool { return !ev.Verdict.Blocks() }))
}

// branchRequest asks for all that should hold on a commit, given what has folded.
func (j *judge) branchRequest(commit string) verify.Request {
	request := j.request("", commit, commit)
	request.Final = j.state.AllFolded()
	for _, c := range j.spec.Criteria {
		if c.Timing != spec.Once && j.state.Milestone(c.Milestone).Settled() && (request.Final || !c.Manual) {
			request.Criteria = append(request.Criteria, c)
		}
	}
	request.Criteria = append(request.Criteria, j.gates...)
	return request
}

// wholeRun returns the evidence of a case, with what only a person decides and
// what held at its own milestone alone.
func (j *judge) wholeRun(verdicts verdict.Case, commit string) []record.Evidence {
	checked := make(map[string]bool, len(verdicts.Facts))
	for _, f := range verdicts.Facts {
		checked[f.Criterion.ID] = true
	}
	var carried []record.Evidence
	for _, c := range j.spec.Criteria {
		switch {
		case checked[c.ID]:
		case c.Manual:
			verdicts.Facts = append(slices.Clip(verdicts.Facts), unchecked(c, commit))
		default:
			e := unchecked(c, commit).Evidence
			e.Result = j.state.WithDecision(j.state.OwnResult(pinned(c)))
			e.Detail = fmt.Sprintf("It holds only at %s, and was judged there: %s\n", c.Milestone, e.Evidence)
			carried = append(carried, e)
		}
	}
	return append(verdicts.Evidence(), carried...)
}

// recordFinal has the peer judge again what has changed under its verdicts,
// and keeps the final evidence.
func (j *judge) recordFinal(ctx context.Context, verdicts verdict.Case) ([]record.Evidence, error) {
	tip := j.tip()
	s := &candidate{state: &state.Milestone{}, work: event.Submitted{Base: j.origin(), Commit: tip}, verdicts: verdicts}
	if !s.holds() {
		j.keepPasses(verdicts)
	} else if err := j.review(ctx, s, foldedPasses(j.state)); err != nil {
		return nil, err
	}
	verdicts = s.verdicts
	evidence := j.wholeRun(verdicts, tip)
	if err := j.attachHeldOut(ctx, verdicts, evidence); err != nil {
		return nil, err
	}
	final, err := j.record.Final(ctx, tip, evidence)
	if err != nil {
		return nil, err
	}
	if err := j.emit(context.WithoutCancel(ctx), "", final); err != nil {
		return nil, err
	}
	for i := range evidence {
		evidence[i].Result = final.Results[i]
	}
	if failed := event.Blocking(final.Results); verdicts.Undecided() {
		err = j.block(ctx, event.Blocked{Cause: event.CauseVerdict, Reason: describe(failed), Results: failed})
	}
	return evidence, err
}

// recordSignoffs adds the user's words to the final evidence.
func (j *judge) recordSignoffs(ctx context.Context) error {
	for _, r := range j.state.Final.Results {
		c, _ := j.spec.Criterion(r.Criterion)
		ev := unchecked(c, j.tip()).Evidence
		if ev.Result = j.state.WithDecision(r); ev.Verdict == r.Verdict {
			continue
		}
		final, err := j.record.Amend(ctx, ev)
		if err != nil {
			return err
		}
		if err := j.emit(ctx, "", final); err != nil {
			return err
		}
	}
	return nil
}
