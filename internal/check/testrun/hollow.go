package testrun

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/text"
)

// Hollow says why a statement that succeeded is still no evidence that its
// tests pass. It returns "" if it is evidence, or has nothing to do with tests.
func (d Demand) Hollow(r Report) string {
	counts := r.Counts()
	switch {
	case d.Inert:
		return ""
	case len(r.Cut) > 0:
		return fmt.Sprintf("the process ended before its tests had finished (%s)", strings.Join(r.Cut, ", "))
	case !r.Seen() && d.Runner == "":
		return ""
	case r.Cached:
		return "the runner replayed a cached result and ran no test"
	case counts.Passed+counts.Failed == 0 && counts.Skipped > 0:
		return text.WithDetail("no test ran: every test was skipped", List(r.With(Skipped)))
	case counts.Passed+counts.Failed == 0:
		return "no test ran"
	case r.Unnamed != Counts{}:
		return "" // which tests they were is not known
	}
	selectors := slices.Clone(d.selectors)
	if d.Runner == Go {
		// These are the patterns once the shell has filled in its variables.
		for _, pattern := range r.Patterns {
			selectors = append(selectors, byGoPattern(pattern)...)
		}
	}
	for _, s := range selectors {
		if why := s.unmet(r.Tests); why != "" {
			return why
		}
	}
	return ""
}

func (s selector) unmet(tests []Test) string {
	selected := slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return !s.matches(t) })
	if len(selected) == 0 && s.mayMiss {
		return ""
	}
	if len(selected) == 0 {
		return fmt.Sprintf("no test ran for %s", s.text)
	}
	if s.exactly != nil && slices.ContainsFunc(selected, s.exactly) {
		selected = slices.DeleteFunc(selected, func(t Test) bool { return !s.exactly(t) })
	}
	if !slices.ContainsFunc(selected, func(t Test) bool { return t.Outcome != Skipped }) {
		return "the named test was skipped: " + List(selected)
	}
	return ""
}
