package role

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/spec"
)

// PeerBrief is a change to review against its criteria.
type PeerBrief struct {
	// Milestone is zero when the finished work is reviewed as a whole.
	Milestone spec.Milestone
	Summary   string
	Handoff   string
	// Defects are those for which a peer sent the previous attempt back.
	Defects string
	Cut     string
	Cases   []Case
	// NeedsChangedLine is set when no check went from red to green, and Unchanged when the author changed nothing.
	NeedsChangedLine, Unchanged bool
	Questions                   []Question
	// Messages are the user's revisions and notes, which a ruling may quote.
	Messages []string
	// Cautions name the old tests and scripts that were changed, and Judges has
	// their diffs when the whole change had to be cut.
	Cautions []string
	Judges   []string
	Change
}

// Case is one criterion with what the lead saw of it.
type Case struct {
	Criterion spec.Criterion
	// Inspect asks for citations, and Read for a reading of the output.
	Inspect, Read bool
	// Guard marks a proposed check that passed before the work.
	Guard     bool
	Output    string
	Claimed   string
	Notes     []string
	Objection string
}

// Question asks whether the user meant something that an experiment found.
type Question struct {
	ID, Fact, Ask string
	// OldTests is the tests as they were, Failure how they fail now, and Diff the
	// change to them if the brief does not show it elsewhere.
	OldTests, Failure, Diff string
	// HeldOut is a test of the examiner's that fails, and Tested its criterion unless the brief has that elsewhere.
	HeldOut string
	Tested  *spec.Criterion
}

func (PeerBrief) Role() event.Role { return event.Peer }

// PeerReply is the peer's reply.
type PeerReply struct {
	Verdicts []Opinion `json:"verdicts"`
	Rulings  []Ruling  `json:"rulings"`
	Findings []Defect  `json:"findings"`
}

// Ruling is the peer's answer to a question.
type Ruling struct {
	Question string `json:"question"`
	Allowed  bool   `json:"allowed"`
	Quote    string `json:"quote"`
	Reason   string `json:"reason"`
}

// RulingOn returns the peer's ruling on a question: a refusal, if it gave several and one refuses.
func (r PeerReply) RulingOn(question string) (found Ruling, ok bool) {
	for _, ruling := range r.Rulings {
		if strings.EqualFold(strings.TrimSpace(ruling.Question), question) && (!ok || found.Allowed) {
			found, ok = ruling, true
		}
	}
	return found, ok
}

// Opinion is the peer's verdict on one criterion.
type Opinion struct {
	Criterion string        `json:"criterion"`
	Verdict   check.Verdict `json:"verdict"`
	Reason    string        `json:"reason"`
	Cites     []string      `json:"cites"`
}

// On returns the peer's opinion of a criterion: the lowest, if it gave several.
func (r PeerReply) On(criterion string) (Opinion, bool) {
	for _, verdict := range peerVerdicts() {
		for _, o := range r.Verdicts {
			if o.Verdict == verdict && strings.EqualFold(strings.TrimSpace(o.Criterion), criterion) {
				return o, true
			}
		}
	}
	return Opinion{}, false
}

// peerVerdicts returns what a peer may say, lowest first.
func peerVerdicts() []check.Verdict { return []check.Verdict{check.Fail, check.Partial, check.Pass} }

func (*PeerReply) key() string { return "verdicts" }

func (r *PeerReply) validate() error {
	for i := range r.Verdicts {
		o := &r.Verdicts[i]
		if o.Verdict = tidyVerdict(o.Verdict); !slices.Contains(peerVerdicts(), o.Verdict) {
			return fmt.Errorf("the verdict on %s is %q, not PASS, PARTIAL or FAIL", o.Criterion, o.Verdict)
		}
	}
	return nil
}
