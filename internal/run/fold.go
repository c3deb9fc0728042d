package run

import (
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// message is the commit message of a milestone's work.
func (s *session) message(m spec.Milestone, work event.Submitted) string {
	subject, own := s.subject(m)
	trailers := "Spec: " + s.spec.ID + "\nMilestone: " + m.ID
	if criteria := spec.IDs(s.spec.CriteriaOf(m.ID)); len(criteria) > 0 {
		trailers += "\nCriteria: " + strings.Join(criteria, ", ")
	}
	if s.options.Card != "" {
		trailers += "\nCard: " + s.options.Card
	}
	trailers += own
	if work.Summary == "" {
		return subject + "\n\n" + trailers + "\n"
	}
	return subject + "\n\n" + text.Wrap(work.Summary, 72) + "\n\n" + trailers + "\n"
}

// newFold returns the fold of a milestone's work, without what the judge adds to it.
func (s *session) newFold(m *state.Milestone, work event.Submitted) event.Folded {
	return event.Folded{
		Milestone: m.ID, Commit: work.Commit, Base: work.Base, Attempt: m.Attempt, At: time.Now().UTC(),
		Summary: work.Summary, Handoff: work.Handoff, Text: m.Text, LeftOut: work.LeftOut,
		UserEdits: query(s, func(st *state.Run) []event.Edit { return slices.Clone(st.UnfoldedEdits()) }),
	}
}
