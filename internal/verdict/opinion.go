package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/verify"
)

// Opinion is the peer's verdict on one criterion.
type Opinion struct {
	Verdict check.Verdict
	Reason  string
	// Cites are the lines that it cited and the lead found.
	Cites []Citation
	// Diff is the change as the peer was shown it, where that is all the evidence.
	Diff string
	// Fault says why there is no opinion that counts.
	Fault string
	// Earlier is set for a PASS on an earlier commit that still stands.
	Earlier *EarlierPass
}

// Objects reports whether the opinion counts, and is no PASS.
func (o Opinion) Objects() bool { return o.Fault == "" && o.Verdict != check.Pass }

// EarlierPass is a result that the peer passed, and the commit that it read.
type EarlierPass struct {
	event.Result
	Commit string
}

// Citation is a line, or a whole file, that the peer pointed to.
type Citation struct {
	At, Line string
	// Changed is set when the milestone changed it.
	Changed bool
}

// Review is what the peer still has to be asked.
type Review struct {
	// Criteria are those that need an opinion, as they stand without one.
	Criteria  []record.Evidence
	Questions []Question
	// NeedsChangedLine is set when a PASS counts only with a cited line that the milestone changed.
	NeedsChangedLine bool
}

// Review returns what keeps the verdicts PENDING, or would lower them if the peer disagreed.
func (c Case) Review() Review {
	r := Review{NeedsChangedLine: c.nothingShown()}
	for i, e := range c.Evidence() {
		if _, given := c.Opinions[e.Criterion]; !given && !e.Verdict.Blocks() && !c.accepted(e.Result) && c.needsOpinion(e, c.Facts[i]) {
			r.Criteria = append(r.Criteria, e)
		}
	}
	r.NeedsChangedLine = r.NeedsChangedLine && len(r.Criteria) > 0 && !c.citesChange()
	r.Questions = slices.DeleteFunc(c.questions(), func(q Question) bool { _, given := c.Rulings[q.Key]; return given })
	return r
}

// Empty reports whether there is nothing to ask.
func (r Review) Empty() bool { return len(r.Criteria)+len(r.Questions) == 0 }

// PeerDecides reports whether commands can do no more than fail to contradict a result.
func PeerDecides(r event.Result) bool {
	return r.Method == event.ByPeerReading || r.Method == event.ByPeerInspection
}

func (c Case) needsOpinion(e record.Evidence, f verify.Facts) bool {
	inQuestion := c.Milestone == "" || c.owns(f) // An earlier milestone's criterion is only kept from breaking.
	return f.Outcome == check.Pass && !e.Gate && !f.Criterion.Manual && inQuestion && (PeerDecides(e.Result) || c.Reviewed[e.Criterion])
}

// citesChange reports whether the peer's PASS on any of the milestone's criteria rests on its work.
func (c Case) citesChange() bool {
	return slices.ContainsFunc(c.Facts, func(f verify.Facts) bool {
		o := c.Opinions[f.Criterion.ID]
		readBefore := o.Earlier != nil && o.Earlier.Method == event.ByPeerInspection
		return c.owns(f) && o.Verdict == check.Pass && (readBefore || slices.ContainsFunc(o.Cites, func(cite Citation) bool { return cite.Changed }))
	})
}

func (c Case) applyOpinion(e *record.Evidence, f verify.Facts, unshown bool) {
	if e.Verdict.Blocks() && !e.Gate && len(e.Rulings) == 0 || !c.needsOpinion(*e, f) {
		return
	}
	o, given := c.Opinions[e.Criterion]
	if o.Diff != "" {
		e.Detail += "\nThe change that the peer read:\n" + o.Diff
	}
	switch {
	case o.Earlier != nil:
		e.Peer, e.Cites = check.Pass, o.Earlier.Cites
		if e.Method = o.Earlier.Method; PeerDecides(e.Result) && e.Verdict == check.Pass {
			e.Reason = o.Earlier.Reason
		}
		e.Detail += fmt.Sprintf("\nThe peer gave its verdict at %s.\n", o.Earlier.Commit)
	case o.Fault != "":
		lower(e, check.Gap, o.Fault)
	case given:
		applyGiven(e, o)
		if unshown && o.Verdict == check.Pass && !c.anyObjection() {
			c.requireChange(e)
		}
	case c.accepted(e.Result):
		lower(e, check.Gap, "no peer has confirmed it")
	case !PeerDecides(e.Result):
	case c.NoPeer:
		lower(e, check.Gap, "no command decides it; have an agent judge it with --peer")
	default:
		lower(e, check.Pending, "no peer has judged it yet")
	}
}

// requireChange holds a PASS that no command bears out to a line of the milestone's work.
func (c Case) requireChange(e *record.Evidence) {
	switch {
	case !c.citesChange() && c.Unchanged:
		lower(e, check.Gap, "nothing was changed, no check failed before, and the peer cites nothing that does the milestone's work")
	case !c.citesChange():
		lower(e, check.Gap, "no check went from red to green, and the peer's PASS cites no line that the milestone changed")
	case c.Unchanged:
		addNotice(e, event.NoticeUnchanged, c.Milestone+" changed nothing, and the peer found its work done already")
	}
}

func applyGiven(e *record.Evidence, o Opinion) {
	switch e.Peer = o.Verdict; {
	case o.Verdict != check.Pass:
		if !lower(e, o.Verdict, "the peer says: "+cmp.Or(o.Reason, "(no reason given)")) {
			e.Reason += "; the peer also says: " + o.Reason
		}
	case PeerDecides(e.Result) && e.Verdict == check.Pass:
		e.Reason = "the peer says: " + cmp.Or(o.Reason, "it holds")
	case o.Reason != "":
		e.Detail += "\nThe peer says: " + o.Reason + "\n"
	}
	for _, cite := range o.Cites {
		e.Cites = append(e.Cites, cite.At)
		e.Detail += fmt.Sprintf("\nCited and confirmed, %s: %s", cite.At, cite.Line)
	}
}

func (c Case) anyObjection() bool {
	for _, o := range c.Opinions {
		if o.Objects() {
			return true
		}
	}
	return false
}

// Undecided reports whether the work is held up only because the peer gave no
// answer that counts, so that another author could not help.
func (c Case) Undecided() bool {
	refused := false
	for _, r := range c.Rulings {
		refused = refused || !r.Allowed && r.Fault == ""
	}
	idle := c.Unchanged && c.nothingShown() // Another author may well do the work.
	return Blocks(c.Evidence()) && !Blocks(c.Unanswered().Evidence()) && !refused && !idle && !c.anyObjection()
}

// Blocks reports whether any of the verdicts keeps work from folding.
func Blocks(evidence []record.Evidence) bool {
	return slices.ContainsFunc(evidence, func(e record.Evidence) bool { return e.Verdict.Blocks() })
}
