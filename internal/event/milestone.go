package event

import (
	"fmt"
	"strings"
	"time"

	"lead/internal/check"
)

// The kinds of the events in a milestone's life.
const (
	KindAttempted  Kind = "milestone.attempted"
	KindSubmitted  Kind = "milestone.submitted"
	KindChecked    Kind = "milestone.checked"
	KindRejected   Kind = "milestone.rejected"
	KindConflicted Kind = "milestone.conflicted"
	KindReopened   Kind = "milestone.reopened"
)

// Attempted says that an author is about to start.
type Attempted struct {
	Attempt int    `json:"attempt"`
	Title   string `json:"title"`
	// Base is the commit of the branch on which the work is built.
	Base string `json:"base"`
}

func (Attempted) Kind() Kind     { return KindAttempted }
func (a Attempted) Line() string { return fmt.Sprintf("attempt %d: %s", a.Attempt, a.Title) }

// Submitted is work that awaits its verdicts: one commit on top of Base.
type Submitted struct {
	Commit  string  `json:"commit"`
	Base    string  `json:"base"`
	Summary string  `json:"summary,omitempty"`
	Handoff string  `json:"handoff,omitempty"`
	Claims  []Claim `json:"claims,omitempty"`
	// GaveUp holds the reason of an author who answered "blocked".
	GaveUp string `json:"gave_up,omitempty"`
	// Cut says why the author ended without an answer.
	Cut string `json:"cut,omitempty"`
	// LeftOut lists what the author made and the snapshot did not take.
	LeftOut []string `json:"left_out,omitempty"`
	// Repeat marks a retry that changed nothing.
	Repeat bool `json:"repeat,omitempty"`
	// ByUser marks a hand fix, and Edits are the files that it changed.
	ByUser bool   `json:"by_user,omitempty"`
	Edits  []Edit `json:"edits,omitempty"`
}

// Claim is what an author says of one criterion.
type Claim struct {
	Criterion string        `json:"criterion"`
	Verdict   check.Verdict `json:"verdict"`
	Observed  string        `json:"observed,omitempty"`
}

func (Submitted) Kind() Kind { return KindSubmitted }
func (s Submitted) Line() string {
	switch {
	case s.ByUser:
		return fmt.Sprintf("checking your changes at %.7s", s.Commit)
	case s.Cut != "":
		return fmt.Sprintf("the author %s; checking what it left at %.7s", s.Cut, s.Commit)
	default:
		return fmt.Sprintf("checking %.7s", s.Commit)
	}
}

// Checked says that the lead ran checks, before any peer has seen them.
type Checked struct {
	Commit string        `json:"commit"`
	Took   time.Duration `json:"took_ns"`
	Marks  []Mark        `json:"marks"`
}

// Mark is a verdict without its reasons.
type Mark struct {
	Criterion string        `json:"criterion"`
	Verdict   check.Verdict `json:"verdict"`
}

func (Checked) Kind() Kind { return KindChecked }
func (c Checked) Line() string {
	const mostNamed = 12
	if len(c.Marks) > mostNamed {
		return fmt.Sprintf("ran %d checks", len(c.Marks))
	}
	marks := make([]string, len(c.Marks))
	for i, m := range c.Marks {
		marks[i] = m.Criterion + "=" + string(m.Verdict)
	}
	return strings.Join(marks, ", ")
}

// Rejected says that the submitted work cannot fold.
type Rejected struct {
	// Commit is the work as it was checked, merged onto Base.
	Commit  string   `json:"commit"`
	Base    string   `json:"base"`
	Reason  string   `json:"reason"`
	Results []Result `json:"results"`
	// Undecided marks work that is not at fault: no verdict could be had.
	Undecided bool `json:"undecided,omitempty"`
}

func (Rejected) Kind() Kind     { return KindRejected }
func (r Rejected) Line() string { return "not folded: " + r.Reason }

// Conflicted says that the work clashes with what folded meanwhile. Commit
// holds the merge, markers and all, on top of Base.
type Conflicted struct {
	Commit string   `json:"commit"`
	Base   string   `json:"base"`
	Files  []string `json:"files"`
}

func (Conflicted) Kind() Kind { return KindConflicted }
func (c Conflicted) Line() string {
	return "conflicts with the branch in " + strings.Join(c.Files, ", ")
}

// Reopened says that a folded milestone broke criteria, and goes back to an author.
type Reopened struct {
	Reason  string   `json:"reason"`
	Results []Result `json:"results"`
}

func (Reopened) Kind() Kind     { return KindReopened }
func (r Reopened) Line() string { return "reopened: " + r.Reason }
