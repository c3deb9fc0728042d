package state

import (
	"fmt"

	"lead/internal/event"
	"lead/internal/text"
)

// AuditID stands for a failed audit where lead resolve takes a criterion.
const AuditID = "audit"

// Merge is the answer to "can I merge this?".
type Merge string

// The answers.
const (
	NotReady  Merge = "not-ready"
	Ready     Merge = "ready"
	Published Merge = "published"
	Landed    Merge = "landed"
)

// Readiness says whether a run can land, and all that counts against it.
type Readiness struct {
	Merge Merge `json:"merge"`
	// Why says what keeps it from landing, or where it went.
	Why string `json:"why,omitempty"`
	// Ways are the commands that lead on from here.
	Ways []event.Way `json:"ways"`
	// Notices are a field of their own in every report.
	Notices []event.MergeNotice `json:"-"`
}

// Readiness is the one place that decides whether a run can land. Every surface prints its answer.
func (s *Run) Readiness() Readiness {
	r, arg := Readiness{Merge: NotReady, Ways: []event.Way{}, Notices: s.notices()}, s.Plan.Arg
	switch {
	case s.Status != event.StatusDone:
		r.Why, r.Ways = text.WithDetail("it is not finished, but "+string(s.Status), text.Line(s.Reason, 300)), s.waysToFinish()
	case s.Landing != nil && s.Landing.Tip == s.Tip && s.Landing.URL == "":
		r.Merge, r.Why = Landed, s.Landing.Onto+" has the work"
	case len(s.Damage) > 0:
		r.Why, r.Ways = "its evidence was altered", []event.Way{{What: "See how to mend it", Command: "lead audit " + arg}}
	case s.Audit.Blocks():
		r.Why, r.Ways = "its audit failed", s.waysPastAudit()
	case s.Landing != nil && s.Landing.Tip == s.Tip:
		r.Merge, r.Why = Published, s.Landing.URL
	default:
		r.Merge, r.Ways = Ready, []event.Way{{What: "Read it", Command: "lead diff " + arg}, {What: "Merge it", Command: "lead land " + arg}}
	}
	return r
}

func (s *Run) waysToFinish() []event.Way {
	if s.Status == event.StatusNew || s.Status == event.StatusPaused || s.Status == event.StatusInterrupted {
		return []event.Way{{What: "Carry it on", Command: s.Command()}}
	}
	return []event.Way{{What: "See where it stands", Command: "lead status " + s.Plan.Arg}}
}

func (s *Run) waysPastAudit() []event.Way {
	arg := s.Plan.Arg
	mend := event.Way{What: "Have it mended, then audited again", Command: fmt.Sprintf(`lead revise %[1]s "what to mend" && lead sync %[1]s`, arg)}
	if s.Audit.Commit != "" && s.Audit.Commit != s.Tip {
		mend = event.Way{What: "The work has changed since, so have it audited again", Command: "lead sync " + arg}
	}
	return []event.Way{mend, {What: "Accept the findings", Command: fmt.Sprintf(`lead resolve %s accept --criterion %s --note "why"`, arg, AuditID)}}
}

// Line gives the answer in one sentence.
func (r Readiness) Line() string {
	switch {
	case r.Merge == NotReady:
		return "Not ready to land: " + r.Why
	case r.Merge == Landed:
		return "Landed: " + r.Why
	case r.Merge == Published:
		return "In a pull request: " + r.Why
	case len(r.Notices) > 0:
		return "Ready to land, with " + text.Count(len(r.Notices), "notice")
	default:
		return "Ready to land"
	}
}

// applyToMerge takes in what happens to a run after it is done.
func (s *Run) applyToMerge(body event.Body) {
	switch body := body.(type) {
	case event.Audited:
		s.Audit = &body
	case event.Landed:
		if body.Tip == "" {
			body.Tip = s.Tip
		}
		s.Landing = &body
	}
}
