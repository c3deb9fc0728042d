package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// checkBranch checks every folded criterion again on the branch's tip, and
// reopens the milestones that broke any. With all folded it is the final check.
func (e *engine) checkBranch(ctx context.Context) error {
	if err := e.adopt(ctx); err != nil {
		return err
	}
	final := e.state.folded()
	if final && e.state.finalChecked() || !slices.ContainsFunc(e.state.Milestones, (*Milestone).settled) {
		return nil
	}
	request := e.branchRequest(e.tip())
	evidence, err := e.verify(ctx, request)
	if err != nil {
		return err
	}
	if final {
		if evidence, err = e.recordFinal(ctx, evidence); err != nil || e.state.blocker != nil {
			return err
		}
	}
	return e.reopen(ctx, request, slices.DeleteFunc(evidence, func(ev record.Evidence) bool { return !ev.Verdict.Blocks() }))
}

// branchRequest asks for all that should hold on a commit, given what has folded.
func (e *engine) branchRequest(commit string) verify.Request {
	request := e.request("", e.origin(), commit)
	request.Final = e.state.folded()
	for _, c := range e.spec.Criteria {
		if c.Timing != spec.Once && e.state.milestone(c.Milestone).settled() && (request.Final || !c.Manual) {
			request.Criteria = append(request.Criteria, c)
		}
	}
	request.Criteria = append(request.Criteria, e.gates...)
	return request
}

// wholeRun completes the evidence of the checks on one commit with what only a
// person decides, and with what held at its own milestone alone.
func (e *engine) wholeRun(evidence []record.Evidence, commit string) []record.Evidence {
	checked := make(map[string]int, len(evidence))
	for i, ev := range evidence {
		checked[ev.Criterion] = i
	}
	for _, c := range e.spec.Criteria {
		i, ok := checked[c.ID]
		if !ok {
			i, evidence = len(evidence), append(evidence, unchecked(c, commit))
		}
		if c.Manual {
			evidence[i] = awaitingSignoff(evidence[i])
		} else if !ok {
			evidence[i].Result = e.state.ownResult(pinned(c))
			evidence[i].Detail = fmt.Sprintf("It holds only at %s, and was judged there: %s\n", c.Milestone, evidence[i].Evidence)
		}
	}
	e.applyUsersWord(evidence)
	return evidence
}

// recordFinal has the peer judge again what has changed under its verdicts,
// and keeps the final evidence.
func (e *engine) recordFinal(ctx context.Context, evidence []record.Evidence) ([]record.Evidence, error) {
	tip := e.tip()
	manual := func(ev record.Evidence) bool { c, _ := e.spec.Criterion(ev.Criterion); return c.Manual }
	people := slices.DeleteFunc(slices.Clone(evidence), func(ev record.Evidence) bool { return !manual(ev) })
	t := &trial{state: &Milestone{}, work: event.Submitted{Base: e.origin(), Commit: tip}, evidence: slices.DeleteFunc(evidence, manual)}
	var err error
	if anyBlocks(t.evidence) {
		e.withoutPeer(t.evidence)
	} else if t.undecided, err = e.review(ctx, t, e.state.opinions()); err != nil {
		return nil, err
	}
	evidence = e.wholeRun(slices.Concat(t.evidence, people), tip)
	final, err := e.record.Final(ctx, tip, evidence)
	if err != nil {
		return nil, err
	}
	if err := e.emit(context.WithoutCancel(ctx), "", final); err != nil {
		return nil, err
	}
	for i := range evidence {
		evidence[i].Result = final.Results[i]
	}
	if failed := event.Blocking(final.Results); t.undecided {
		err = e.block(ctx, event.Blocked{Cause: event.CauseVerdict, Reason: describe(failed), Results: failed})
	}
	return evidence, err
}

// withoutPeer settles what a peer decides when none is called: the peer's last
// PASS is kept, and without one there is no verdict yet.
func (e *engine) withoutPeer(evidence []record.Evidence) {
	earlier := e.state.opinions()
	for i := range evidence {
		ev := &evidence[i]
		switch o := earlier[ev.Criterion]; {
		case ev.Verdict != check.Pass:
		case o.Peer == check.Pass && o.Fingerprint == ev.Fingerprint:
			carryOver(ev, o)
		case peerDecides(ev.Result) && e.accepted(ev.Result):
			ev.Verdict, ev.Reason = check.Gap, "no peer has confirmed it"
		case peerDecides(ev.Result):
			ev.Verdict, ev.Reason = check.Pending, "no peer has judged it yet"
		}
	}
	e.applyUsersWord(evidence)
}

// finish ends a run whose final check found no fault, unless it still needs a person.
func (e *engine) finish(ctx context.Context) (event.Stopped, error) {
	if damaged, err := e.restoreRecord(ctx); damaged || err != nil {
		return event.Stopped{Status: event.StatusBlocked, Reason: "the evidence was altered"}, err
	}
	if err := e.recordSignoffs(ctx); err != nil {
		return event.Stopped{}, err
	}
	waiting := slices.DeleteFunc(slices.Clone(e.state.Final.Results), func(r event.Result) bool { return r.Verdict.Settled() })
	if len(waiting) > 0 {
		reason := "all else holds; waiting for your sign-off on " + text.Abridge(criterionIDs(waiting))
		return event.Stopped{Status: event.StatusBlocked, Reason: reason}, e.block(ctx, event.Blocked{Cause: event.CauseSignoff, Reason: reason, Results: waiting})
	}
	debts := 0
	for _, c := range e.state.Criteria() {
		if c.Verdict == check.Debt {
			debts++
		}
	}
	return event.Stopped{Status: event.StatusDone}, e.record.WriteSignal(record.Signal{Stage: record.Run, Fields: []record.Field{
		{Key: "run_status", Value: "audit-ready"},
		{Key: "run_complete_at", Value: e.state.Final.At.UTC().Format(time.RFC3339)},
		{Key: "run_commit_sha", Value: e.tip()},
		{Key: "ac_pass_count", Value: strconv.Itoa(len(e.spec.Criteria) - debts)},
		{Key: "ac_debt_count", Value: strconv.Itoa(debts)},
		{Key: "ac_fail_count", Value: "0"},
	}})
}
