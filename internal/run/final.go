package run

import (
	"context"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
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
	request := j.branchRequest(j.tip())
	evidence, err := j.verify(ctx, request)
	if err != nil {
		return err
	}
	if final {
		if evidence, err = j.recordFinal(ctx, evidence); err != nil || j.state.Blocker != nil {
			return err
		}
	}
	return j.reopen(ctx, request, slices.DeleteFunc(evidence, func(ev record.Evidence) bool { return !ev.Verdict.Blocks() }))
}

// branchRequest asks for all that should hold on a commit, given what has folded.
func (j *judge) branchRequest(commit string) verify.Request {
	request := j.request("", j.origin(), commit)
	request.Final = j.state.AllFolded()
	for _, c := range j.spec.Criteria {
		if c.Timing != spec.Once && j.state.Milestone(c.Milestone).Settled() && (request.Final || !c.Manual) {
			request.Criteria = append(request.Criteria, c)
		}
	}
	request.Criteria = append(request.Criteria, j.gates...)
	return request
}

// wholeRun completes the evidence of the checks on one commit with what only a
// person decides, and with what held at its own milestone alone.
func (j *judge) wholeRun(evidence []record.Evidence, commit string) []record.Evidence {
	checked := make(map[string]int, len(evidence))
	for i, ev := range evidence {
		checked[ev.Criterion] = i
	}
	for _, c := range j.spec.Criteria {
		i, ok := checked[c.ID]
		if !ok {
			i, evidence = len(evidence), append(evidence, unchecked(c, commit))
		}
		if c.Manual {
			evidence[i] = awaitingSignoff(evidence[i])
		} else if !ok {
			evidence[i].Result = j.state.OwnResult(pinned(c))
			evidence[i].Detail = fmt.Sprintf("It holds only at %s, and was judged there: %s\n", c.Milestone, evidence[i].Evidence)
		}
	}
	j.applyUsersWord(evidence)
	return evidence
}

// recordFinal has the peer judge again what has changed under its verdicts,
// and keeps the final evidence.
func (j *judge) recordFinal(ctx context.Context, evidence []record.Evidence) ([]record.Evidence, error) {
	tip := j.tip()
	manual := func(ev record.Evidence) bool { c, _ := j.spec.Criterion(ev.Criterion); return c.Manual }
	people := slices.DeleteFunc(slices.Clone(evidence), func(ev record.Evidence) bool { return !manual(ev) })
	t := &trial{state: &state.Milestone{}, work: event.Submitted{Base: j.origin(), Commit: tip}, evidence: slices.DeleteFunc(evidence, manual)}
	var err error
	if anyBlocks(t.evidence) {
		j.withoutPeer(t.evidence)
	} else if t.undecided, err = j.review(ctx, t, foldedOpinions(j.state)); err != nil {
		return nil, err
	}
	evidence = j.wholeRun(slices.Concat(t.evidence, people), tip)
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
	if failed := event.Blocking(final.Results); t.undecided {
		err = j.block(ctx, event.Blocked{Cause: event.CauseVerdict, Reason: describe(failed), Results: failed})
	}
	return evidence, err
}

// withoutPeer settles what a peer decides when none is called: the peer's last
// PASS is kept, and without one there is no verdict yet.
func (j *judge) withoutPeer(evidence []record.Evidence) {
	earlier := foldedOpinions(j.state)
	for i := range evidence {
		ev := &evidence[i]
		switch o := earlier[ev.Criterion]; {
		case ev.Verdict != check.Pass:
		case o.Peer == check.Pass && o.Fingerprint == ev.Fingerprint:
			carryOver(ev, o)
		case peerDecides(ev.Result) && j.accepted(ev.Result):
			ev.Verdict, ev.Reason = check.Gap, "no peer has confirmed it"
		case peerDecides(ev.Result):
			ev.Verdict, ev.Reason = check.Pending, "no peer has judged it yet"
		}
	}
	j.applyUsersWord(evidence)
}

// recordSignoffs adds the user's words to the final evidence.
func (j *judge) recordSignoffs(ctx context.Context) error {
	for _, r := range j.state.Final.Results {
		c, _ := j.spec.Criterion(r.Criterion)
		ev := unchecked(c, j.tip())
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
