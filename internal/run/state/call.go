package state

import (
	"slices"
	"time"

	"lead/internal/event"
)

// Call is one agent's life.
type Call struct {
	event.AgentStarted
	Milestone string
	Began     time.Time
	// Ended is zero while the agent is at work.
	Ended           time.Time
	Outcome         string
	Action          string
	Usage           event.Usage
	Context, Window int64
	// WaitUntil is set while the agent waits for a rate limit to reset.
	WaitUntil time.Time
}

func (s *Run) applyToCall(e event.Event) {
	switch body := e.Body.(type) {
	case event.AgentStarted:
		call := &Call{AgentStarted: body, Milestone: e.Milestone, Began: e.Time}
		s.Calls, s.calls[body.Call] = append(s.Calls, call), call
	case event.AgentWorked:
		if call := s.calls[body.Call]; call != nil {
			call.Action, call.Usage, call.Context, call.Window = body.Action, body.Usage, body.Context, body.Window
			call.WaitUntil = time.Time{}
		}
	case event.AgentWaiting:
		if call := s.calls[body.Call]; call != nil {
			call.WaitUntil = body.Until
		}
	case event.AgentFinished:
		if call := s.calls[body.Call]; call != nil {
			call.Ended, call.Outcome, call.Usage, call.WaitUntil = e.Time, body.Outcome, body.Usage, time.Time{}
		}
	}
}

// Usage returns what all agents of the SPEC have consumed.
func (s *Run) Usage() event.Usage {
	var total event.Usage
	for _, call := range s.Calls {
		total = total.Plus(call.Usage)
	}
	return total
}

// AtWork returns the agents that have not ended.
func (s *Run) AtWork() []*Call {
	return slices.DeleteFunc(slices.Clone(s.Calls), func(call *Call) bool { return !call.Ended.IsZero() })
}

// Budgeted returns the calls that count against the budget.
func (s *Run) Budgeted() []*Call { return s.Calls[s.budgetFrom:] }

// ForgetCalls drops the calls so far, so that only later ones are counted.
func (s *Run) ForgetCalls() { s.Calls, s.budgetFrom = nil, 0 }
