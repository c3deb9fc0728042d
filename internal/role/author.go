package role

import (
	"fmt"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/spec"
)

// AuthorBrief is one attempt at one milestone.
type AuthorBrief struct {
	// Folds are the latest fold lines, after FoldsLeftOut earlier ones.
	Folds        []string
	FoldsLeftOut int
	Handoffs     []Handoff
	Recon        string

	Milestone spec.Milestone
	Criteria  []spec.Criterion
	Gates     []string
	// Failing names the tests that fail before the work.
	Failing string

	Attempt int
	// Resumed is set when the worktree holds an interrupted author's work.
	Resumed bool
	// Rejection and Findings say why the previous attempt did not fold.
	Rejection string
	Findings  []event.Result
	// Broken are the criteria of other milestones among the findings.
	Broken    []spec.Criterion
	Conflicts []string
	// Note is the user's, from lead resolve.
	Note string
}

// Handoff is an earlier author's note to later ones.
type Handoff struct {
	Milestone, Text string
}

func (AuthorBrief) Role() event.Role { return event.Author }

// Status is an author's or planner's word on its own work.
type Status string

// The two answers.
const (
	Done    Status = "done"
	Blocked Status = "blocked"
)

// AuthorReply is the reply of an author or a planner.
type AuthorReply struct {
	Status  Status        `json:"status"`
	Summary string        `json:"summary"`
	Handoff string        `json:"handoff"`
	Claims  []event.Claim `json:"claims"`
}

func (*AuthorReply) key() string { return "status" }

func (r *AuthorReply) validate() error {
	r.Status = Status(strings.ToLower(strings.TrimSpace(string(r.Status))))
	if r.Status != Done && r.Status != Blocked {
		return fmt.Errorf(`"status" is %q, not "done" or "blocked"`, r.Status)
	}
	for i := range r.Claims {
		r.Claims[i].Verdict = tidyVerdict(r.Claims[i].Verdict)
	}
	return nil
}

func tidyVerdict(v check.Verdict) check.Verdict {
	return check.Verdict(strings.ToUpper(strings.TrimSpace(string(v))))
}
