package verdict

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// ReviewGate stands for the grave defects that the peer found outside the criteria.
const ReviewGate = "gate-review"

// AddDefects takes in what the peer found on a commit that no criterion asks about.
func (c *Case) AddDefects(commit string, defects []event.Finding) {
	if c.Defects = defects; !slices.ContainsFunc(defects, event.Finding.Grave) ||
		slices.ContainsFunc(c.Facts, func(f verify.Facts) bool { return f.Evidence.Gate && f.Criterion.ID == ReviewGate }) {
		return
	}
	// Accepting one milestone's defects accepts no other's.
	result := event.Result{Criterion: ReviewGate, Milestone: c.Milestone, Gate: true, Fingerprint: spec.FingerprintPrefix + spec.Digest(ReviewGate, c.Milestone)}
	c.Facts = append(slices.Clip(c.Facts), verify.Facts{
		Criterion: spec.Criterion{ID: ReviewGate, Timing: spec.Always}, Outcome: check.Pass, Evidence: record.Evidence{Result: result, Commit: commit},
	})
}

// applyGraveDefects fails the review's gate.
func (c Case) applyGraveDefects(e *record.Evidence) {
	if !e.Gate || e.Criterion != ReviewGate {
		return
	}
	var grave []string
	for _, defect := range c.Defects {
		if defect.Grave() {
			grave = append(grave, defect.String())
		}
	}
	e.Method, e.Peer, e.Seen = event.ByPeerInspection, check.Fail, strings.Join(grave, "\n")
	lower(e, check.Fail, "the peer found "+text.Count(len(grave), "defect")+" to mend: "+strings.Join(grave, "; "))
}

// noteLesserDefects makes a notice of each defect that does not hold the work up.
func (c Case) noteLesserDefects(evidence []record.Evidence) {
	for _, defect := range c.Defects {
		if !defect.Grave() && len(evidence) > 0 {
			addNotice(&evidence[0], event.NoticeReview, "the peer found in "+cmp.Or(c.Milestone, "the finished work")+", "+defect.String())
		}
	}
}
