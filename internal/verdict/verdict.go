// Package verdict turns facts, the peer's answers and the user's decisions into
// verdicts. It is the only place that makes one, and has no side effects.
//
// A verdict starts as what the commands showed. Findings, the author's claim
// and the peer can lower it. Only the user can overrule it.
package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// maxSeen bounds the output that a result keeps when it is not a PASS.
const maxSeen = 4 << 10

// Case is all that the verdicts on one commit follow from.
type Case struct {
	Facts []verify.Facts
	// HeldOut has the runs of the examiner's tests, by criterion.
	HeldOut map[string][]HeldOutRun

	// Milestone is the one whose work is judged, and empty for a whole branch.
	Milestone string
	// Built is set when an author built the milestone, which must then show that
	// it did something. Unchanged is set if the author changed nothing.
	Built, Unchanged bool
	// ListsFiles is set when the plan has a "Files:" line.
	ListsFiles bool
	// Reviewed holds the criteria that need the peer even where commands decide them.
	Reviewed map[string]bool
	// NoPeer is set when none will be called, so that what needs one is a GAP.
	NoPeer bool

	// Opinions are by criterion, and Rulings by the key of their question. What
	// needs an answer and has none is PENDING.
	Opinions map[string]Opinion
	Rulings  map[string]Ruling
	// Defects are what the peer found that no criterion asks about.
	Defects []event.Finding
	// Decisions are the user's accepted debts and sign-offs, by criterion.
	Decisions map[string]event.Resolved
}

// Evidence returns a verdict with its evidence for each of the facts, in order.
func (c Case) Evidence() []record.Evidence {
	questions, unshown := c.questions(), c.nothingShown()
	evidence := make([]record.Evidence, len(c.Facts))
	for i, f := range c.Facts {
		e := ofCommands(f)
		if unshown && c.owns(f) && len(f.Criterion.Scripts) > 0 {
			e.Method = event.ByPeerInspection
			e.Notes = append(slices.Clip(e.Notes), "no check of this milestone failed without its work, so the commands show nothing")
		}
		c.applyHeldOut(&e)
		c.applyGraveDefects(&e)
		c.applyFindings(&e, f, questions)
		applyClaim(&e, f)
		c.applyOpinion(&e, f, unshown)
		if f.Criterion.Manual {
			awaitSignoff(&e)
		}
		if e.Result = WithDecision(e.Result, c.Decisions); e.Accepted != nil {
			for _, finding := range f.Findings {
				e.Allowed = append(e.Allowed, finding.Edits...)
			}
			if e.Criterion == verify.TestGate {
				// Later checks take these failures for known ones, and would pass them in silence.
				addNotice(&e, event.NoticeGate, fmt.Sprintf("%s is %s: %s", e.Criterion, e.Verdict, e.Reason))
			}
		}
		if e.Verdict != check.Pass && e.Seen == "" {
			e.Seen = text.Plain(text.Clip(string(e.Output), maxSeen))
		}
		evidence[i] = e
	}
	c.excuseTestGate(evidence)
	c.noteLesserDefects(evidence)
	return evidence
}

// OfCommands returns the verdicts that the commands alone allow. A PASS whose
// method is the peer's then means only that nothing contradicts it.
func OfCommands(facts []verify.Facts) []record.Evidence {
	evidence := make([]record.Evidence, len(facts))
	for i, f := range facts {
		evidence[i] = ofCommands(f)
	}
	return evidence
}

func ofCommands(f verify.Facts) record.Evidence {
	e := f.Evidence
	e.Verdict, e.Reason, e.Method = f.Outcome, f.Reason, methodOf(f)
	switch {
	case f.KnownFailures:
		e.Verdict, e.Reason = check.Debt, "known failures, which also fail on the base: "+text.Abridge(f.FailedTests)
	case f.Flaky:
		e.Verdict, e.Reason = check.Partial, "flaky: it failed, then passed on the same commit ("+f.Reason+")"
	case e.Gate && e.Verdict == check.Pass && e.Method == event.ByPeerReading:
		e.Verdict, e.Reason = check.Gap, "its exit status does not decide it; a gate takes only the `# expect:` lines of the canonical form"
	}
	return e
}

func methodOf(f verify.Facts) event.Method {
	switch c := f.Criterion; {
	case c.ID == verify.FileGate && f.Evidence.Gate:
		return event.ByDiff
	case len(c.Scripts) == 0:
		return event.ByPeerInspection
	case f.NeedsReading || c.Kind() == spec.Judged:
		return event.ByPeerReading
	case c.Origin == spec.Proposed:
		return event.ByProposedCommand
	default:
		return event.ByCommand
	}
}

// lower records an objection, unless the verdict blocks already.
func lower(e *record.Evidence, verdict check.Verdict, reason string) bool {
	if e.Verdict.Blocks() || e.Verdict == check.Pending && !verdict.Blocks() {
		return false
	}
	e.Verdict, e.Reason = verdict, reason
	return true
}

func applyClaim(e *record.Evidence, f verify.Facts) {
	switch {
	case f.Outcome != check.Pass:
	case f.Claimed == check.Fail || f.Claimed == check.Partial:
		lower(e, check.Partial, fmt.Sprintf("the check passes, but its author says %s", f.Claimed))
	case f.Misquoted != "":
		lower(e, check.Partial, fmt.Sprintf("the author quoted %q, which the real output does not contain", text.Line(f.Misquoted, 200)))
	}
}

// owns reports whether a criterion is one by which the milestone shows its work.
func (c Case) owns(f verify.Facts) bool {
	return !f.Evidence.Gate && !f.Criterion.Manual && (f.Criterion.Milestone == c.Milestone || f.Criterion.Timing == spec.Always)
}

// nothingShown reports whether the milestone's checks all pass, and did so without its work.
func (c Case) nothingShown() bool {
	return c.Built && !slices.ContainsFunc(c.Facts, func(f verify.Facts) bool {
		return f.TurnedGreen || f.Outcome.Blocks() && !f.KnownFailures && !f.Evidence.Gate
	})
}

// excuseTestGate keeps one failing test from needing two answers: the gate
// leaves it to the criterion that it fails.
func (c Case) excuseTestGate(evidence []record.Evidence) {
	i := slices.IndexFunc(evidence, func(e record.Evidence) bool {
		return e.Gate && e.Criterion == verify.TestGate && e.Verdict == check.Fail
	})
	if i < 0 || len(c.Facts[i].FailedTests) == 0 {
		return
	}
	verdict := check.Pass
	for _, test := range c.Facts[i].FailedTests {
		n := slices.IndexFunc(c.Facts[:i], func(f verify.Facts) bool { return !f.Criterion.Manual && slices.Contains(f.FailedTests, test) })
		if n < 0 {
			return
		}
		if evidence[n].Verdict != check.Debt {
			verdict = check.Pending
		}
	}
	evidence[i].Verdict, evidence[i].Reason = verdict, "its only failures are those of a criterion: "+text.Abridge(c.Facts[i].FailedTests)
}

// awaitSignoff leaves the verdict to a person, who is told if its commands failed.
func awaitSignoff(e *record.Evidence) {
	reason := "it needs a person, CI or a merge, and waits for your sign-off"
	if e.Verdict == check.Fail || e.Verdict == check.Partial {
		reason += "; its commands did not pass here: " + e.Reason
	}
	e.Verdict, e.Method, e.Reason = check.Pending, event.ByUser, reason
}

// Altered is the verdict on a result whose evidence is missing or was changed.
func Altered(r event.Result, reason string) event.Result {
	r.Verdict, r.Reason = check.Gap, reason
	return r
}

// Repeated is the verdict on a PASS that was run again on a commit, and did not pass.
func Repeated(again event.Result, commit string) event.Result {
	if !again.Verdict.Blocks() {
		again.Verdict = check.Gap
	}
	again.Reason = fmt.Sprintf("run again on %.7s: %s", commit, cmp.Or(again.Reason, "it did not pass"))
	return again
}
