package role

import (
	"lead/internal/event"
	"lead/internal/spec"
)

// BinderBrief asks for checks of criteria that commands do not yet decide.
type BinderBrief struct {
	Criteria   []spec.Criterion
	Milestones []spec.Milestone
	// Unplaced are the ids of the criteria that no milestone names.
	Unplaced []string
}

func (BinderBrief) Role() event.Role { return event.Binder }

// BinderReply is the binder's reply.
type BinderReply struct {
	Checks []Proposal `json:"checks"`
}

// Proposal is a check in the canonical form.
type Proposal struct {
	Criterion string `json:"criterion"`
	Script    string `json:"script"`
	// Milestone is the one after which an unplaced criterion holds.
	Milestone string `json:"milestone,omitempty"`
}

func (*BinderReply) key() string     { return "checks" }
func (*BinderReply) validate() error { return nil }
