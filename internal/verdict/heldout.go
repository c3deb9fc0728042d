package verdict

import (
	"cmp"
	"fmt"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/text"
	"lead/internal/verify"
)

// HeldOutRun is how one of the examiner's tests went. Of one that passed, only
// its id may reach the evidence, since authors can read that.
type HeldOutRun struct {
	ID string
	verify.Facts
	// Source is the test with its files, for the peer. OwnSource is for the
	// author, and lacks the files that other held-out tests use too.
	Source, OwnSource string
	// SetAside marks a test that an earlier ruling set aside, and that did not run.
	SetAside bool
}

func (r HeldOutRun) failed() bool { return !r.SetAside && r.Outcome != check.Pass }

func (r HeldOutRun) output() string {
	return text.Clip(text.Plain(string(r.Evidence.Output)), maxSeen)
}

func (r HeldOutRun) fact(criterion string) string {
	how := "fails"
	if r.Flaky {
		how = "failed, and then passed on the same commit"
	}
	return text.WithDetail(fmt.Sprintf("the examiner's test %.8s of %s %s", r.ID, criterion, how), text.Line(r.Reason, 400))
}

// OfRepeat returns the verdicts of commands and held-out tests that passed in a
// run and were repeated. No peer is called, so a test that now fails is a FAIL.
func (c Case) OfRepeat() []record.Evidence {
	evidence := OfCommands(c.Facts)
	for i := range evidence {
		e := &evidence[i]
		for _, run := range c.HeldOut[e.Criterion] {
			e.Detail += fmt.Sprintf("\nHeld-out test %s: %s\n%s", run.ID, run.Outcome, run.output())
			if run.failed() {
				lower(e, check.Fail, text.WithDetail(fmt.Sprintf("the held-out test %.8s fails", run.ID), run.Reason))
			}
		}
	}
	return evidence
}

// heldOutQuestions asks about each failed test, which may itself be what is wrong.
func (c Case) heldOutQuestions() (questions []Question) {
	for _, f := range c.Facts {
		for _, run := range c.HeldOut[f.Criterion.ID] {
			if run.failed() && !c.accepted(f.Evidence.Result) {
				questions = append(questions, Question{
					Key: run.ID, Fact: run.fact(f.Criterion.ID), HeldOut: run.Source, Criterion: f.Criterion.ID, Finding: verify.Finding{Failure: run.output()},
					Ask: "Is the test wrong, or does it ask for more than the user did, so that the work may stand?",
				})
			}
		}
	}
	return questions
}

// applyHeldOut fails a criterion for each failed test that no ruling sets aside.
func (c Case) applyHeldOut(e *record.Evidence) {
	for _, run := range c.HeldOut[e.Criterion] {
		result := event.HeldOutResult{ID: run.ID, Outcome: event.TestPassed}
		if run.SetAside {
			result.Outcome = event.TestSetAside
		} else if run.failed() {
			result.Outcome = c.applyFailedTest(e, run)
		}
		e.HeldOut = append(e.HeldOut, result)
		e.Detail += fmt.Sprintf("\nHeld-out test %s: %s", run.ID, result.Outcome)
	}
}

func (c Case) applyFailedTest(e *record.Evidence, run HeldOutRun) event.HeldOutOutcome {
	fact := run.fact(e.Criterion)
	ruling, given := c.Rulings[run.ID]
	if !given && !c.accepted(e.Result) {
		lower(e, check.Pending, fact+"; no peer has ruled on that yet")
		return event.TestFailed
	}
	if given && ruling.Fault == "" {
		e.Rulings = append(e.Rulings, event.Ruling{Question: fact, Allowed: ruling.Allowed, Quote: ruling.Quote, Reason: ruling.Reason})
	}
	if ruling.Allowed {
		addNotice(e, event.NoticeRuling, fmt.Sprintf("the peer set aside the examiner's failing test %.8s of %s, quoting %q", run.ID, e.Criterion, text.Line(ruling.Quote, 300)))
		return event.TestSetAside
	}
	if lower(e, check.Fail, text.WithDetail(fact+", and no ruling sets it aside", cmp.Or(ruling.Fault, ruling.Reason))) {
		// Progress between attempts is told by what the failed test prints.
		e.OutputDigest = run.Evidence.OutputDigest
	}
	shown := fmt.Sprintf("The test:\n%s\n\nIt printed:\n%s\n\n", run.OwnSource, cmp.Or(run.output(), "nothing"))
	e.Seen, e.Detail = e.Seen+shown, e.Detail+"\n"+shown
	return event.TestFailed
}
