package state

import (
	"slices"

	"lead/internal/event"
	"lead/internal/verdict"
)

// Span is the work between two commits.
type Span struct{ Base, Commit string }

// Spans returns all of a milestone's work, the oldest first: each fold, and the
// latest attempt if that has not folded. Spans that follow one another are joined.
func (m *Milestone) Spans() (spans []Span) {
	add := func(base, commit string) {
		switch last := len(spans) - 1; {
		case base == commit:
		case last >= 0 && spans[last].Commit == base:
			spans[last].Commit = commit
		default:
			spans = append(spans, Span{base, commit})
		}
	}
	for _, fold := range m.folds {
		add(fold.Base, fold.Commit)
	}
	if m.Work != nil {
		add(m.Work.Base, m.Work.Commit)
	}
	return spans
}

// Resumable reports whether running the SPEC again would get further without
// another answer. That is so for a blocked run of which one milestone was retried.
func (s *Run) Resumable() bool {
	if s.Status != event.StatusBlocked || s.Blocker != nil {
		return s.Status == event.StatusPaused || s.Status == event.StatusInterrupted
	}
	return slices.ContainsFunc(s.Milestones, func(m *Milestone) bool {
		return m.Blocker == nil && !m.Settled() && !slices.ContainsFunc(m.DependsOn, func(id string) bool {
			before := s.milestones[id]
			return before != nil && !before.Settled()
		})
	})
}

// Revisable reports whether the work is finished enough for feedback to be added to it.
func (s *Run) Revisable() bool {
	return s.Started() && s.Status != event.StatusRunning && s.AllFolded() && s.FinalChecked()
}

// AwaitsSignoff reports whether all that the run needs is the user's word on its criteria.
func (s *Run) AwaitsSignoff() bool { return s.Blocker != nil && s.Blocker.Cause == event.CauseSignoff }

// WordsOf returns a criterion's title and, if it needs a person, its text.
func (s *Run) WordsOf(id string) event.PinnedCriterion {
	if i := slices.IndexFunc(s.Plan.Criteria, func(c event.PinnedCriterion) bool { return c.ID == id }); i >= 0 {
		return s.Plan.Criteria[i]
	}
	return event.PinnedCriterion{ID: id}
}

// withDamage takes back a verdict whose evidence was altered.
func (s *Run) withDamage(r event.Result) event.Result {
	for _, d := range s.Damage {
		if d.Criterion == r.Criterion && r.Verdict.Settled() {
			return verdict.Altered(r, d.Reason)
		}
	}
	return r
}
