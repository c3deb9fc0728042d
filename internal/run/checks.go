package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// ownCriteria returns a milestone's criteria and those meant for every milestone.
func (e *engine) ownCriteria(m spec.Milestone) []spec.Criterion {
	var own []spec.Criterion
	for _, c := range e.spec.Criteria {
		if c.Milestone == m.ID || c.Timing == spec.Always && !c.Manual {
			own = append(own, c)
		}
	}
	return own
}

// dueAt returns what has to be run before a milestone can fold.
func (e *engine) dueAt(m spec.Milestone) []spec.Criterion {
	return append(slices.DeleteFunc(e.ownCriteria(m), func(c spec.Criterion) bool { return c.Manual }), e.gates...)
}

// request describes the work of a milestone, or with "" that of the whole run,
// to the verifier. The caller adds the criteria.
func (e *engine) request(milestone, base, commit string) verify.Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	request := verify.Request{
		Spec: e.spec, Milestone: milestone, Commit: commit, Base: base, Origin: e.state.Start.Base,
		Vouched: vouchedChanges(e.state.vouched),
	}
	var plan strings.Builder
	for _, m := range e.spec.Work() {
		if m.ID == milestone || e.state.milestone(m.ID).Fold != nil {
			request.Planned = append(request.Planned, m.Files...)
			plan.WriteString(m.Text + "\n")
		}
	}
	request.PlanText = plan.String()
	return request
}

// verify runs a request's checks, lays accepted debt over the verdicts, and logs them.
func (e *engine) verify(ctx context.Context, request verify.Request) ([]record.Evidence, error) {
	if len(request.Criteria) == 0 {
		return nil, nil
	}
	began := time.Now()
	evidence, err := e.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	e.applyUsersWord(evidence)
	checked := event.Checked{Commit: request.Commit, Took: time.Since(began)}
	for _, ev := range evidence {
		mark := event.Mark{Criterion: ev.Criterion, Verdict: ev.Verdict}
		if unconfirmed(ev.Result) {
			mark.Verdict = check.Pending
		}
		checked.Marks = append(checked.Marks, mark)
	}
	return evidence, e.emit(ctx, request.Milestone, checked)
}

func (e *engine) applyUsersWord(evidence []record.Evidence) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range evidence {
		evidence[i].Result = e.state.withUsersWord(evidence[i].Result)
	}
}

// checkWork returns the evidence of what is due at a milestone, and that of
// the earlier criteria which its work breaks.
func (e *engine) checkWork(ctx context.Context, t *trial) (due, broken []record.Evidence, err error) {
	m := t.milestone
	request := e.request(m.ID, t.work.Base, t.work.Commit)
	for _, claim := range t.work.Claims {
		request.Claims = append(request.Claims, verify.Claim(claim))
	}
	// What holds only at its milestone is judged on the commit of that time.
	then := e.request(m.ID, t.state.firstFold, t.state.firstFold)
	for _, c := range e.dueAt(m) {
		if c.Timing == spec.Once && t.state.Fold != nil {
			then.Criteria = append(then.Criteria, c)
		} else {
			request.Criteria = append(request.Criteria, c)
		}
	}
	own := len(request.Criteria)
	earlier, err := e.atRisk(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	request.Criteria = append(request.Criteria, earlier...)
	now, err := e.verify(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if due, err = e.verify(ctx, then); err != nil {
		return nil, nil, err
	}
	due = append(due, now[:own]...)
	for i := range due {
		if due[i].Claimed == "" && !due[i].Gate && t.state.Attempt > 0 {
			due[i].Claimed = generalClaim(t.work)
		}
	}
	for _, c := range e.ownCriteria(m) {
		if c.Manual {
			due = append(due, awaitingSignoff(unchecked(c, t.work.Commit)))
		}
	}
	for _, ev := range now[own:] {
		if ev.Verdict.Blocks() {
			ev.Reason = brokenBy(m.ID, ev.Result)
			broken = append(broken, ev)
		}
	}
	return due, broken, nil
}

// generalClaim is what an author said of the criteria that it did not name.
func generalClaim(work event.Submitted) string {
	switch {
	case work.GaveUp != "":
		return "blocked: " + work.GaveUp
	case work.Cut != "" || work.ByUser:
		return ""
	default:
		return text.WithDetail("done", work.Summary)
	}
}

func brokenBy(milestone string, r event.Result) string {
	if r.Milestone == milestone || r.Gate {
		return r.Reason
	}
	return fmt.Sprintf("%s broke this criterion of %s: %s", milestone, r.Milestone, r.Reason)
}

// unchecked starts the evidence of a criterion for which nothing is run.
func unchecked(c spec.Criterion, commit string) record.Evidence {
	return record.Evidence{
		Result: event.Result{Criterion: c.ID, Milestone: c.Milestone, Fingerprint: c.Fingerprint(), Verdict: check.Pending},
		Commit: commit, Started: time.Now(),
	}
}

// awaitingSignoff leaves the verdict to a person, who is told if its commands failed.
func awaitingSignoff(ev record.Evidence) record.Evidence {
	reason := "it needs a person, CI or a merge, and waits for your sign-off"
	if ev.Verdict == check.Fail || ev.Verdict == check.Partial {
		reason += "; its commands did not pass here: " + ev.Reason
	}
	ev.Verdict, ev.Method, ev.Reason = check.Pending, event.ByUser, reason
	return ev
}
