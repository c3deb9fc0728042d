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
	Cut       string
	Cases     []Case
	// Judges are the diffs of changed tests and scripts that the plan names.
	Judges []string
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

func (PeerBrief) Role() event.Role { return event.Peer }

// PeerReply is the peer's reply.
type PeerReply struct {
	Verdicts []Opinion `json:"verdicts"`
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
