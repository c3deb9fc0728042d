package source

import (
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

// Used holds the lines that went into the milestones and criteria of a SPEC.
// It goes by what a reader produced, so that no reader has to keep accounts.
type Used map[string]bool

// UsedBy returns the lines that s was made of.
func UsedBy(s *spec.Spec) Used {
	u := Used{}
	for _, m := range s.Milestones {
		u.add(m.Text)
	}
	for _, c := range s.Criteria {
		u.add(c.Text)
		u.add(c.CheckText...)
		for _, script := range c.Scripts {
			u.add(script.Source)
		}
		for _, omitted := range c.Omitted {
			u.add(omitted.Command)
		}
	}
	return u
}

func (u Used) add(texts ...string) {
	for _, text := range texts {
		for line := range strings.Lines(text) {
			u[strings.TrimSpace(line)] = true
		}
	}
}

// Has reports whether a block of doc was used.
func (u Used) Has(doc *md.Doc, b md.Block) bool {
	lacks := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#' && !u[line] && !u[strings.TrimPrefix(line, "$ ")]
	}
	switch b.Kind {
	case md.Code:
		return !slices.ContainsFunc(strings.Split(b.Text, "\n"), lacks)
	case md.Row:
		if record, _, _ := strings.Cut(b.Record(), "\n"); u[record] {
			return true
		}
	case md.Heading, md.Item, md.Paragraph:
	}
	b.End = b.Line
	first, _, _ := strings.Cut(b.Text, "\n")
	return u[strings.TrimSpace(doc.Source([]md.Block{b}))] || u[first]
}
