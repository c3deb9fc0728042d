package verdict

import (
	"fmt"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// WithDecision lays an accepted debt or a sign-off over a result. Each holds for
// the criterion as it read when the user decided.
func WithDecision(r event.Result, decisions map[string]event.Resolved) event.Result {
	decision, ok := decisions[r.Criterion]
	if !ok || decision.Fingerprint != r.Fingerprint {
		return r
	}
	if decision.Doubt != "" && r.Verdict == check.Pass {
		r.Verdict, r.Reason = check.Partial, decision.Doubt
	}
	switch {
	case decision.Action == event.Accept && (r.Verdict.Blocks() || r.Verdict == check.Pending && r.Method == event.ByUser):
		r.Accepted = &event.Acceptance{Note: decision.Note, Was: r.Verdict, Reason: r.Reason}
		r.Reason = fmt.Sprintf("accepted by the user: %s (it was %s: %s)", decision.Note, r.Verdict, r.Reason)
		r.Verdict, r.Method = check.Debt, event.ByUser
	case decision.Action == event.Signoff && r.Verdict == check.Pending:
		r.Reason = text.WithDetail("signed off by the user", decision.Note)
		r.Verdict, r.Method = check.Pass, event.ByUser
	}
	return r
}

// DecisionBehind returns the user's decision that a stored result records, if any.
func DecisionBehind(r event.Result) (decision event.Resolved, ok bool) {
	decision = event.Resolved{Action: event.Signoff, Criterion: r.Criterion, Fingerprint: r.Fingerprint}
	if r.Accepted == nil {
		return decision, r.Method == event.ByUser && r.Verdict == check.Pass
	}
	if decision.Action, decision.Note = event.Accept, r.Accepted.Note; r.Accepted.Was == check.Partial {
		decision.Doubt = r.Accepted.Reason
	}
	return decision, true
}

func (c Case) accepted(r event.Result) bool {
	decision := c.Decisions[r.Criterion]
	return decision.Action == event.Accept && decision.Fingerprint == r.Fingerprint
}
