package run

import (
	"context"
	"fmt"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// request describes the work of a milestone, or with "" that of the whole run,
// to the verifier. The caller adds the criteria.
func (j *judge) request(milestone, base, commit string) verify.Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	request := verify.Request{
		Spec: j.spec, Milestone: milestone, Commit: commit, Base: base, Origin: j.state.Start.Base,
		Vouched: asChanges(j.state.UserEdits),
	}
	var plan strings.Builder
	for _, m := range j.spec.Work() {
		if m.ID == milestone || j.state.Milestone(m.ID).Fold != nil {
			request.Planned = append(request.Planned, m.Files...)
			plan.WriteString(m.Text + "\n")
		}
	}
	request.PlanText = plan.String()
	return request
}

// verify runs a request's checks, lays accepted debt over the verdicts, and logs them.
func (j *judge) verify(ctx context.Context, request verify.Request) ([]record.Evidence, error) {
	if len(request.Criteria) == 0 {
		return nil, nil
	}
	began := time.Now()
	evidence, err := j.verifier.Verify(ctx, request)
	if err != nil {
		return nil, err
	}
	j.applyUsersWord(evidence)
	checked := event.Checked{Commit: request.Commit, Took: time.Since(began)}
	for _, ev := range evidence {
		mark := event.Mark{Criterion: ev.Criterion, Verdict: ev.Verdict}
		if unconfirmed(ev.Result) {
			mark.Verdict = check.Pending
		}
		checked.Marks = append(checked.Marks, mark)
	}
	return evidence, j.emit(ctx, request.Milestone, checked)
}

func (j *judge) applyUsersWord(evidence []record.Evidence) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := range evidence {
		evidence[i].Result = j.state.WithDecision(evidence[i].Result)
	}
}

// checkWork returns the evidence of what is due at a milestone, and that of
// the earlier criteria which its work breaks.
func (j *judge) checkWork(ctx context.Context, t *trial) (due, broken []record.Evidence, err error) {
	m := t.milestone
	request := j.request(m.ID, t.work.Base, t.work.Commit)
	for _, claim := range t.work.Claims {
		request.Claims = append(request.Claims, verify.Claim(claim))
	}
	// What holds only at its milestone is judged on the commit of that time.
	then := j.request(m.ID, t.state.FirstFold, t.state.FirstFold)
	for _, c := range j.dueAt(m) {
		if c.Timing == spec.Once && t.state.Fold != nil {
			then.Criteria = append(then.Criteria, c)
		} else {
			request.Criteria = append(request.Criteria, c)
		}
	}
	own := len(request.Criteria)
	earlier, err := j.atRisk(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	request.Criteria = append(request.Criteria, earlier...)
	now, err := j.verify(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if due, err = j.verify(ctx, then); err != nil {
		return nil, nil, err
	}
	due = append(due, now[:own]...)
	for i := range due {
		if due[i].Claimed == "" && !due[i].Gate && t.state.Attempt > 0 {
			due[i].Claimed = generalClaim(t.work)
		}
	}
	for _, c := range j.ownCriteria(m) {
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
