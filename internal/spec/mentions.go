package spec

import (
	"slices"
	"strings"
	"unicode"
)

// Mentions reports whether a milestone's title or text has a name as a word of
// its own. That may raise a question or put off an error, and grants nothing.
func (s *Spec) Mentions(name string) bool {
	if s == nil {
		return false
	}
	outsideName := func(r rune) bool {
		return !strings.ContainsRune(name, r) && (r > unicode.MaxASCII || !isAlphanumeric(r) && r != '_')
	}
	return slices.ContainsFunc(s.Work(), func(m Milestone) bool {
		text := m.Title + "\n" + m.Text
		return strings.Contains(text, name) && slices.Contains(strings.FieldsFunc(text, outsideName), name)
	})
}

// ListsFiles reports whether any milestone has a "Files:" line.
func (s *Spec) ListsFiles() bool {
	return slices.ContainsFunc(s.Milestones, func(m Milestone) bool { return m.Listed != nil })
}
