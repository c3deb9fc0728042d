package source

import (
	"cmp"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// ReadFrontmatter takes the labels and the tier from the frontmatter of doc.
func ReadFrontmatter(s *spec.Spec, doc *md.Doc) {
	field := func(key string) string {
		value, _ := doc.Field(key)
		return value
	}
	// MoAI's own key for the issue is issue_number.
	s.Labels = spec.Labels{Type: field("type"), Ticket: field("ticket"), Issue: cmp.Or(field("issue"), field("issue_number"))}
	value := field("tier")
	first, _, _ := strings.Cut(strings.TrimPrefix(strings.ToUpper(value), "TIER "), " ")
	switch tier := spec.Tier(first); tier {
	case spec.TierS, spec.TierM, spec.TierL:
		s.Tier = tier
	case "":
	default:
		s.Warn(spec.Pos{File: doc.Name}, "the tier %q is not S, M or L, so it counts as L", text.Line(value, 40))
	}
}
