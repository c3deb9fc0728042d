package event

import (
	"strings"

	"lead/internal/text"
)

// The kinds of the events in which a run asks and the user answers.
const (
	KindBlocked  Kind = "run.blocked"
	KindResolved Kind = "run.resolved"
)

// Cause is what a blocker is about.
type Cause string

// The causes of a blocker.
const (
	CauseVerdict  Cause = "verdict"
	CauseAuthor   Cause = "author"
	CauseEvidence Cause = "evidence"
	CauseBudget   Cause = "budget"
	CauseSignoff  Cause = "signoff"
)

// Blocked says that a milestone, or with no milestone the run, needs the user.
type Blocked struct {
	Milestone string   `json:"milestone"`
	Criteria  []string `json:"criteria"`
	Reason    string   `json:"reason"`
	// Report is the path of the blocker report, from the project's root.
	Report  string   `json:"report"`
	Cause   Cause    `json:"cause"`
	Results []Result `json:"results,omitempty"`
	Ways    []Way    `json:"ways,omitempty"`
}

// Way is one way forward from a blocker.
type Way struct {
	What    string `json:"what"`
	Command string `json:"command"`
}

func (Blocked) Kind() Kind     { return KindBlocked }
func (b Blocked) Line() string { return "blocked: " + b.Reason }

// Action is the user's answer to a blocker.
type Action string

// The answers to a blocker.
const (
	Retry   Action = "retry"
	Accept  Action = "accept"
	Halt    Action = "halt"
	Recheck Action = "recheck"
	Signoff Action = "signoff"
	// Reject says that a criterion which waits for a sign-off does not hold.
	Reject Action = "reject"
	// Revise asks for changes to finished work. It is an answer only in the log.
	Revise Action = "revise"
)

// Resolved is the user's word.
type Resolved struct {
	Action    Action `json:"action"`
	Criterion string `json:"criterion,omitempty"`
	// Fingerprint is the criterion's: the word lapses when the criterion changes.
	Fingerprint string `json:"fingerprint,omitempty"`
	Note        string `json:"note,omitempty"`
	// Doubt is why an accepted criterion was PARTIAL. Its commands pass, so
	// their passing again does not pay the debt.
	Doubt string `json:"doubt,omitempty"`
	// Edits are the changed judges that an accepted debt covers.
	Edits []Edit `json:"edits,omitempty"`
	// Milestones are those that a retry was for.
	Milestones []string `json:"milestones,omitempty"`
	// Only marks a retry that named its milestone, and so answers no other blocker.
	Only bool `json:"only,omitempty"`
}

func (Resolved) Kind() Kind { return KindResolved }
func (r Resolved) Line() string {
	line := strings.TrimSpace("you chose " + string(r.Action) + " " + r.Criterion)
	if r.Only {
		line += " for " + strings.Join(r.Milestones, ", ")
	}
	return text.WithDetail(line, r.Note)
}
