package examine

import (
	"slices"

	"lead/internal/event"
	"lead/internal/spec"
)

// Current reports whether an exam's tests of a criterion were written from the user's words as they now read.
func Current(exam *event.Examined, s *spec.Spec, revisions []string, c spec.Criterion) bool {
	return exam != nil && exam.Covers[c.ID] == wording(exam, s, revisions, c)
}

// wording is a digest of all that a criterion's tests may rest on: its own words,
// those of its milestone and of what that depends on, and what binds the whole
// plan. A test of the features together rests on every written milestone and criterion.
func wording(exam *event.Examined, s *spec.Spec, revisions []string, c spec.Criterion) string {
	parts := []string{spec.Words(s.Summary), spec.Words(s.Constraints), spec.Words(s.Requirements), spec.Digest(revisions...), c.Fingerprint()}
	together := slices.ContainsFunc(exam.Tests, func(t event.HeldOutTest) bool { return t.Criterion == c.ID && t.Final })
	needed := map[string]bool{c.Milestone: true}
	for _, m := range slices.Backward(s.Work()) { // Each follows those that it depends on.
		if needed[m.ID] || together && m.At.File != "" {
			parts = append(parts, m.Wording())
			for _, id := range m.DependsOn {
				needed[id] = true
			}
		}
	}
	for _, other := range s.Criteria {
		if together && other.At.File != "" {
			parts = append(parts, other.Wording())
		}
	}
	return spec.Digest(parts...)
}
