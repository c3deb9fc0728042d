package role

import "lead/internal/event"

// PlannerBrief asks for a SPEC. The reply is an AuthorReply.
type PlannerBrief struct {
	Goal   string
	ID     string
	Folder string
	Today  string
	Recon  string
	// Defects are what the lead found in the previous draft.
	Defects []string
}

func (PlannerBrief) Role() event.Role { return event.Planner }
