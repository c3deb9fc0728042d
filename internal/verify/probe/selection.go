package probe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lead/internal/check/testrun"
	"lead/internal/text"
)

// maxSelection keeps a selection well below what an environment variable or an argument can hold.
const maxSelection = 16 << 10

// Selection asks the runners for some tests only. Each narrows its run as far as
// it can, by title, by suite or not at all. The zero value selects every test.
type Selection struct {
	// Titles is nil to select whole suites.
	Titles, Suites []string
}

// Select returns a selection of these tests, or of their whole suites if they are many.
func Select(tests []testrun.Test) Selection {
	var s Selection
	for _, t := range tests {
		s.Titles, s.Suites = append(s.Titles, t.Title()), append(s.Suites, t.Suite)
	}
	return Selection{passable(s.Titles), passable(s.Suites)}
}

// passable returns each name once, or nil if they cannot all be passed to a runner.
func passable(names []string) []string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if slices.Contains(names, "") || len(strings.Join(names, "|")) > maxSelection {
		return nil
	}
	return names
}

// IsAll reports whether s leaves no test out.
func (s Selection) IsAll() bool { return s.Titles == nil && s.Suites == nil }

// Has reports whether a test is selected.
func (s Selection) Has(t testrun.Test) bool {
	has := func(names []string, name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found || names == nil
	}
	return has(s.Titles, t.Title()) && has(s.Suites, t.Suite)
}

// variables has the titles as one regular expression, and the suites a line each.
func (s Selection) variables() string {
	quoted := make([]string, len(s.Titles))
	for i, title := range s.Titles {
		quoted[i] = regexp.QuoteMeta(title)
	}
	return fmt.Sprintf("LEAD_TESTS_ONLY=%s LEAD_TESTS_SUITES=%s", text.ShellWord(strings.Join(quoted, "|")), text.ShellWord(strings.Join(s.Suites, "\n")))
}
