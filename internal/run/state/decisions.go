package state

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// acceptedPrefix opens the reason of a debt that the user accepted.
const acceptedPrefix = "accepted by the user: "

// WithDecision lays an accepted debt or a sign-off over a result.
func (s *Run) WithDecision(r event.Result) event.Result {
	word, ok := s.Decisions[r.Criterion]
	if !ok || word.Fingerprint != r.Fingerprint {
		return r
	}
	if word.Doubt != "" && r.Verdict == check.Pass {
		r.Verdict, r.Reason = check.Partial, word.Doubt
	}
	switch {
	case word.Action == event.Accept && (r.Verdict.Blocks() || r.Verdict == check.Pending && r.Method == event.ByUser):
		r.Reason = acceptedPrefix + fmt.Sprintf("%s (it was %s: %s)", word.Note, r.Verdict, r.Reason)
		r.Verdict, r.Method = check.Debt, event.ByUser
	case word.Action == event.Signoff && r.Verdict == check.Pending:
		r.Reason = text.WithDetail("signed off by the user", word.Note)
		r.Verdict, r.Method = check.Pass, event.ByUser
	}
	return r
}

// recall takes accepted debts from results on the evidence ref, which outlives the log.
func (s *Run) recall(results []event.Result) {
	for _, r := range results {
		if _, known := s.Decisions[r.Criterion]; known || r.Verdict != check.Debt || r.Method != event.ByUser {
			continue
		}
		note, was, _ := strings.Cut(strings.TrimPrefix(r.Reason, acceptedPrefix), " (it was ")
		word := event.Resolved{Action: event.Accept, Criterion: r.Criterion, Fingerprint: r.Fingerprint, Note: note}
		if doubt, partial := strings.CutPrefix(was, string(check.Partial)+": "); partial {
			word.Doubt = strings.TrimSuffix(doubt, ")")
		}
		s.Decisions[r.Criterion] = word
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
	if !slices.ContainsFunc(s.Extensions, func(x event.Extended) bool { return x.ID == milestone && x.Criterion == "" }) {
		maps.DeleteFunc(s.Decisions, func(_ string, word event.Resolved) bool { return word.Action == event.Signoff })
	}
}
