package role

import "lead/internal/event"

// PlannerBrief asks for a SPEC. The reply is an AuthorReply.
type PlannerBrief struct {
	Goal   string
	ID     string
	Folder string
	Today  string
	Recon  string
	// Quick asks for no more milestones than the change needs.
	Quick bool
	// Document is what the SPEC is to be written from, if anything.
	Document *PlannerDocument
	// Amends lists the files in Folder, if Goal is a change to a SPEC that exists.
	Amends []string
	// Gates are the commands that must pass at every milestone, and Failing the tests that fail already.
	Gates, Failing []string
	// Defects are what the lead found in the previous draft.
	Defects []string
}

// PlannerDocument is a plan from another tool, or an issue's text.
type PlannerDocument struct {
	Name string
	// Numbered is its text, with a number before each line.
	Numbered string
	Stranger bool
}

func (PlannerBrief) Role() event.Role { return event.Planner }
