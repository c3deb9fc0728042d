package source

import (
	"cmp"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

// ReadLabels sets s.Labels from the front matter of doc. MoAI's own key for the issue is issue_number.
func ReadLabels(s *spec.Spec, doc *md.Doc) {
	field := func(key string) string {
		value, _ := doc.Field(key)
		return value
	}
	s.Labels = spec.Labels{Type: field("type"), Ticket: field("ticket"), Issue: cmp.Or(field("issue"), field("issue_number"))}
}
