package state

import (
	"slices"

	"lead/internal/event"
	"lead/internal/text"
)

// NoticeExaminer is an examiner that left criteria without an independent test.
const NoticeExaminer event.NoticeKind = "examiner"

// addExams adds each exam in force that has no test at all.
func (n *notices) addExams(s *Run) {
	var reasons []string
	untested := map[string][]string{}
	for _, c := range s.Plan.Criteria {
		if exam := s.Exams[c.ID]; exam != nil && len(exam.Tests) == 0 {
			why := exam.Line()
			if untested[why] == nil {
				reasons = append(reasons, why)
			}
			untested[why] = append(untested[why], c.ID)
		}
	}
	for _, why := range reasons {
		n.add(NoticeExaminer, text.Abridge(untested[why])+": "+why)
	}
}

// TestsSetAside returns the ids of the held-out tests that a ruling set aside at a fold, whose notice stays.
func (s *Run) TestsSetAside() map[string]bool {
	aside := map[string]bool{}
	for _, f := range s.Folds {
		for _, r := range f.Results {
			for _, test := range r.HeldOut {
				if test.Outcome == event.TestSetAside {
					aside[test.ID] = true
				}
			}
		}
	}
	return aside
}

// Upheld counts the held-out tests that bear the criterion out.
func (c Criterion) Upheld() (count int) {
	for _, test := range c.HeldOut {
		if test.Outcome == event.TestPassed {
			count++
		}
	}
	return count
}

// WithExtension returns the extensions with x added, or in place of the one that it withdraws.
func WithExtension(extensions []event.Extended, x event.Extended) []event.Extended {
	others := slices.DeleteFunc(slices.Clone(extensions), func(earlier event.Extended) bool { return x.Withdrawn && earlier.ID == x.ID })
	return append(others, x)
}
