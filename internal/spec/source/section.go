package source

import (
	"slices"

	"lead/internal/spec/md"
)

// Section is a heading with the blocks up to the next one.
type Section struct {
	// Headings are its own and those above it, apart from the title, from the nearest.
	Headings []string
	Blocks   []md.Block
}

// Under reports whether one of the section's headings holds one of the phrases.
func (s Section) Under(phrases ...string) bool {
	return slices.ContainsFunc(s.Headings, func(heading string) bool { return md.Says(heading, phrases...) })
}

// HoldsTasks reports whether a heading says that the section lists work to do.
func (s Section) HoldsTasks() bool { return s.Under("task", "todo", "to do", "step") }

// HoldsRequirements reports whether a heading says that the section states requirements.
func (s Section) HoldsRequirements() bool {
	return s.Under("requirement", "요구사항", "요구 사항")
}

// HoldsAssumptions reports whether a heading says that the section lists what the plan takes for granted.
func (s Section) HoldsAssumptions() bool { return s.Under("assumption", "가정") }

// HoldsQuestions reports whether a heading says that the section lists what the plan leaves open.
func (s Section) HoldsQuestions() bool { return s.Under("open question", "unresolved", "미결") }

func (s Section) body() []md.Block {
	if s.Blocks[0].Kind == md.Heading {
		return s.Blocks[1:]
	}
	return s.Blocks
}

// Sections cuts doc at each heading.
func Sections(doc *md.Doc) []Section {
	var (
		sections []Section
		above    []md.Block
	)
	for start := 0; start < len(doc.Blocks); {
		if b := doc.Blocks[start]; b.Kind == md.Heading && (b.Level > 1 || len(sections) > 1 || start > 0 && doc.Blocks[0].Kind == md.Heading) {
			above = append(slices.DeleteFunc(above, func(h md.Block) bool { return h.Level >= b.Level }), b)
		}
		section := Section{Blocks: md.UpToHeading(doc.Blocks, start)}
		for _, h := range slices.Backward(above) {
			section.Headings = append(section.Headings, h.Text)
		}
		sections, start = append(sections, section), start+len(section.Blocks)
	}
	return sections
}
