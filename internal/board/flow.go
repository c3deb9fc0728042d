package board

import (
	"fmt"
	"time"

	"lead/internal/event"
)

// The states of a picked card:
//
//	Ready ─dispatch─▶ Working ─report─▶ InReview ─accept─▶ Ready (next stage), Unapproved, Published or Merged
//	  ▲                                    │ │
//	  ├─────────────── retry ◀─────────────┘ └─hold─▶ Held
//	  └────────────── release ◀────────────────────────┘

// A Ready card is Waiting while it needs another. A poll makes a Published one Ready, Held, Dropped or Merged.

// maxFailures is how often a card may fail or lose its session without getting further.
const maxFailures = 5

// stage is the work that is next, under way or in review.
func (e *entry) stage() Column {
	if !e.planned {
		return Plan
	}
	return e.Column
}

// workColumn is the column in which the card's stage is done. Classes A and B get
// their SPEC in the run column.
func (e *entry) workColumn() Column {
	switch {
	case e.planned:
		return e.Column
	case e.Class == Design:
		return Plan
	default:
		return Run
	}
}

func (e *entry) task() Task {
	return Task{Card: e.Card, Stage: e.stage(), Source: e.source, Base: e.base, Revision: e.revision, Delivered: e.delivered}
}

func (c *change) dispatch(lane string, t Task, lease time.Duration) {
	c.Column, c.State, c.Lane, c.Spec, c.base = c.workColumn(), Working, lane, t.Spec, t.Base
	c.epoch++
	c.lease, c.outbox = c.now.Add(lease).UnixMilli(), ""
	c.log(event.CardDispatched{Lane: lane, Column: string(c.Column), Stage: string(c.stage()), Spec: c.Spec, Epoch: c.epoch})
}

// report takes the card from its session, which is locked out from here on.
func (c *change) report(outcome event.Outcome, note string) {
	c.State, c.outcome, c.note = InReview, outcome, storable(note)
	c.epoch++
	c.log(event.CardReported{Lane: c.Lane, Outcome: outcome, Note: c.note})
}

// accept moves the card on the evidence that the lead read.
func (c *change) accept(read []string) {
	c.failures = 0
	if c.stage() == Plan && c.NeedsApproval() {
		way := "lead card approve " + c.ID
		if c.Untrusted {
			way = fmt.Sprintf("its issue's author has no write access, so read its commands with lead show %s, then: %s", c.Spec, way)
		}
		c.wait(Unapproved, fmt.Sprintf("planned as %s; waits for the kickoff approval\n  %s", c.Spec, way), read)
		return
	}
	from := c.Column
	switch c.stage() {
	case Plan:
		c.Column, c.State, c.planned = Run, Ready, true
		// The run starts from what has been merged while the plan was made and approved.
		c.base = ""
	case Run:
		c.Column, c.State, c.revision = Sync, Ready, ""
	default:
		c.Column, c.State = Done, Merged
	}
	c.log(event.CardMoved{From: string(from), To: string(c.Column), Read: read})
}

func (c *change) hold(reason, stamp string, read []string) {
	c.stamp = stamp
	c.wait(Held, storable(reason), read)
}

func (c *change) wait(state State, reason string, read []string) {
	c.State, c.Held = state, reason
	c.epoch++
	c.log(event.CardHeld{Column: string(c.Column), Reason: reason, Read: read})
}

// countFailure counts a failure that may not happen again, and reports whether the
// card may be tried again.
func (c *change) countFailure(cause, stamp string) bool {
	if c.failures++; c.failures >= maxFailures {
		c.hold(fmt.Sprintf("stopped after %d tries: %s\n  lead card retry %s", c.failures, cause, c.ID), stamp, nil)
		return false
	}
	c.logAction("will be tried again", storable(cause))
	return true
}

// release ends a hold. A planned card goes back to the run column,
// since whatever the operator changed has to be
// checked before the sync. A run with nothing to do starts no agent.
func (c *change) release(why string) {
	if c.planned {
		c.Column = Run
	}
	c.requeue()
	c.revisions = 0
	c.logAction("released", why)
}

func (e *entry) requeue() {
	e.State, e.Held, e.failures = Ready, "", 0
	e.epoch++
	if !e.routed {
		e.Lane = ""
	}
}

// approve has the plan reviewed again, since the operator may have edited it.
func (c *change) approve() {
	if c.Approved {
		return
	}
	if c.Untrusted && c.State != Unapproved {
		c.logAction("not approved yet", "its issue's author has no write access, so you have to read its plan first")
		return
	}
	c.Approved = true
	c.logAction("approved", "")
	if c.State == Unapproved {
		c.requeue()
		c.State = InReview
	}
}

func (e *entry) toBacklog(state State, why string) {
	e.routed = false
	e.requeue()
	e.Column, e.State, e.Held, e.Approved, e.planned = Backlog, state, why, false, false
}

// startOver returns the card to its unplanned state. The work so far stays on its branch.
func (e *entry) startOver() {
	e.Column, e.planned, e.base, e.outbox = Backlog, false, "", ""
	e.PullRequest, e.revision, e.revisions = "", "", 0
	e.Approved = e.Approved && !e.Untrusted
	if e.source == "" {
		e.Spec = ""
	}
	if e.Picked() {
		e.requeue()
	}
}
