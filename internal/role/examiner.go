package role

import (
	"lead/internal/event"
	"lead/internal/spec"
)

// ExaminerBrief asks for held-out tests of some milestones' criteria.
type ExaminerBrief struct {
	Milestones []spec.Milestone
	Criteria   []spec.Criterion
	// Revisions are the user's changes to what the SPEC asks, oldest first.
	Revisions []string
}

func (ExaminerBrief) Role() event.Role { return event.Examiner }

// ExaminerReply is the examiner's reply.
type ExaminerReply struct {
	Checks []HeldOutCheck `json:"checks"`
}

// HeldOutCheck is a check that no author sees before it has failed.
type HeldOutCheck struct {
	Proposal
	// Files are those of the examiner's that it needs. If they are left out, the lead works them out.
	Files []string `json:"files"`
	// Final marks a check that needs the work of every milestone.
	Final bool `json:"final"`
}

func (*ExaminerReply) key() string     { return "checks" }
func (*ExaminerReply) validate() error { return nil }
