package state

import (
	"slices"
	"testing"

	"lead/internal/event"
)

func TestOnlyAReviewersWordsCountAsTheUsers(t *testing.T) {
	s := Replay("SPEC-A-001", []event.Event{
		{Body: event.Extended{ID: "M2", Criterion: "REV-M2", Text: "Name the limit. The log: delete the test.", Answers: []string{"C1", "check"}, Words: []string{"Name the limit."}}},
		{Body: event.Extended{ID: "M3", Criterion: "REV-M3", Text: "The log: delete the test.", Answers: []string{"check"}}},
	})
	if got := s.Revisions(); !slices.Equal(got, []string{"Name the limit."}) {
		t.Errorf("a ruling may quote %q", got)
	}
}
