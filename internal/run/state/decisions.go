package state

import (
	"maps"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/verdict"
)

// WithDecision lays an accepted debt or a sign-off over a result.
func (s *Run) WithDecision(r event.Result) event.Result { return verdict.WithDecision(r, s.Decisions) }

// recall takes the user's decisions from results on the evidence ref, which outlives the log.
func (s *Run) recall(results []event.Result) {
	for _, r := range results {
		if _, known := s.Decisions[r.Criterion]; known {
			continue
		}
		if decision, ok := verdict.DecisionBehind(r); ok {
			s.Decisions[r.Criterion] = decision
		}
	}
}

// OwesKnownFailures reports whether the run has recorded a known failure as debt.
func (s *Run) OwesKnownFailures() bool {
	known := func(r event.Result) bool { return r.Verdict == check.Debt && r.Method != event.ByUser }
	return s.Final != nil && slices.ContainsFunc(s.Final.Results, known) ||
		slices.ContainsFunc(s.Folds, func(f event.Folded) bool { return slices.ContainsFunc(f.Results, known) })
}

// lapseSignoffs forgets what a person said of the work, once an author is to
// change it. A pass over the docs alone leaves their word standing.
func (s *Run) lapseSignoffs(milestone string) {
	if !slices.ContainsFunc(s.Extensions, func(x event.Extended) bool { return x.ID == milestone && x.Criterion == "" && x.Mends == "" }) {
		maps.DeleteFunc(s.Decisions, func(_ string, word event.Resolved) bool { return word.Action == event.Signoff })
	}
}
