package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
	"lead/internal/verify"
)

// request describes the work of a milestone, or with "" that of the whole run,
// to the verifier. The caller adds the criteria.
func (j *judge) request(milestone, base, commit string) verify.Request {
	return query(j.session, func(st *state.Run) verify.Request {
		work := &verify.Work{Milestone: milestone, Base: base, Folds: slices.Clip(st.Folds), Vouched: slices.Clip(st.UserEdits)}
		return verify.Request{Spec: j.spec, Commit: commit, Origin: st.Start.Base, Work: work, TestGate: true}
	})
}

// newCase returns the case for some facts, before any peer has been heard.
func (j *judge) newCase(milestone string, facts []verify.Facts) verdict.Case {
	c := verdict.Case{
		Facts: facts, Milestone: milestone, ListsFiles: j.written.ListsFiles(),
		HeldOut:  map[string][]verdict.HeldOutRun{},
		Reviewed: map[string]bool{}, Opinions: map[string]verdict.Opinion{}, Rulings: map[string]verdict.Ruling{},
		Decisions: query(j.session, func(st *state.Run) map[string]event.Resolved { return maps.Clone(st.Decisions) }),
	}
	for _, f := range facts {
		c.Reviewed[f.Criterion.ID] = j.needsPeer(f.Criterion)
	}
	return c
}

// logChecked logs some verdicts as they stand before the peer.
func (j *judge) logChecked(ctx context.Context, milestone string, evidence []record.Evidence, began time.Time) error {
	if len(evidence) == 0 {
		return nil
	}
	checked := event.Checked{Commit: evidence[len(evidence)-1].Commit, Took: time.Since(began)}
	for _, e := range evidence {
		checked.Marks = append(checked.Marks, event.Mark{Criterion: e.Criterion, Verdict: e.Verdict})
	}
	return j.emit(ctx, milestone, checked)
}

// requestsFor asks for what is due at a milestone, and the earlier criteria that its work may have broken.
// What holds only at its milestone is judged on the commit of the first fold, once there is one.
func (j *judge) requestsFor(ctx context.Context, s *candidate) (atFirstFold, request verify.Request, err error) {
	m := s.milestone
	request = j.request(m.ID, s.work.Base, s.work.Commit)
	request.Work.Folds, request.Work.Start = s.folds, s.state.Work.Base
	request.Work.Claims, request.Work.Built = s.work.Claims, j.builtByAuthor(s)
	atFirstFold = verify.Request{Spec: j.spec, Commit: s.state.FirstFold, Origin: request.Origin}
	for _, c := range j.dueAt(m) {
		if c.Timing == spec.Once && s.state.Fold != nil && (len(c.Scripts) > 0 || j.isFeedback(c)) {
			atFirstFold.Criteria = append(atFirstFold.Criteria, c)
		} else {
			request.Criteria = append(request.Criteria, c)
		}
	}
	earlier, err := j.atRisk(ctx, s)
	request.Criteria = append(request.Criteria, earlier...)
	return atFirstFold, request, err
}

// checkWork returns the case that some requests make for a candidate.
func (j *judge) checkWork(ctx context.Context, s *candidate, requests ...verify.Request) (verdict.Case, error) {
	m, began := s.milestone, time.Now()
	var facts []verify.Facts
	for _, r := range requests {
		found, err := j.verifier.Verify(ctx, r)
		if err != nil {
			return verdict.Case{}, err
		}
		facts = append(facts, s.withGeneralClaim(found)...)
	}
	for _, c := range j.ownCriteria(m) {
		if c.Manual {
			facts = append(facts, unchecked(c, s.work.Commit))
		}
	}
	c := j.newCase(m.ID, facts)
	c.Built, c.Unchanged = j.builtByAuthor(s), s.work.Commit == s.work.Base
	return c, j.logChecked(ctx, m.ID, c.Evidence(), began)
}

// builtByAuthor reports whether the work is an author's making of a milestone of
// the plan, and so has to show that it did something.
func (j *judge) builtByAuthor(s *candidate) bool {
	added := query(j.session, func(st *state.Run) bool { return st.HasExtension(s.milestone.ID) })
	return s.state.Fold == nil && s.state.Attempt > 0 && !s.work.ByUser && (!s.state.CheckFirst || !j.spec.Sweeping) && !added
}

// withGeneralClaim fills in what the author said of the milestone's criteria that it did not name.
func (s *candidate) withGeneralClaim(facts []verify.Facts) []verify.Facts {
	for i := range facts {
		if e := &facts[i].Evidence; e.Claimed == "" && !e.Gate && s.state.Attempt > 0 && !s.isEarlier(facts[i].Criterion) {
			e.Claimed = generalClaim(s.work)
		}
	}
	return facts
}

// generalClaim is what an author said of its work as a whole.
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

// brokenBy names the milestone in the reason of another's criterion that now fails.
func brokenBy(milestone string, e record.Evidence) record.Evidence {
	if e.Milestone != milestone && !e.Gate && e.Verdict != check.Partial {
		e.Reason = fmt.Sprintf("%s broke this criterion of %s: %s", milestone, e.Milestone, e.Reason)
	}
	return e
}

// unchecked returns the facts of a criterion for which nothing is run.
func unchecked(c spec.Criterion, commit string) verify.Facts {
	return verify.Facts{Criterion: c, Outcome: check.Pending, Evidence: record.Evidence{
		Result: event.Result{Criterion: c.ID, Milestone: c.Milestone, Fingerprint: c.Fingerprint()}, Commit: commit, Started: time.Now(),
	}}
}
