package plan

import (
	"slices"
	"strconv"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// findTasks returns the plan's tasks. A bare number does not make one of its criteria or its verification.
func findTasks(doc *md.Doc) []outline.Part {
	return slices.DeleteFunc(outline.Find(doc, outline.ByNumber), func(p outline.Part) bool {
		return p.Numbered && (isVerification(p.Title) || isCriteria(p.Title))
	})
}

// checklist returns the tasks of a plan that names none: each heading with
// checkboxes below it, or each checkbox if they are all under one.
func checklist(s *spec.Spec, doc *md.Doc) []outline.Part {
	var (
		groups, items []outline.Part
		named         bool
		listed, rest  int
	)
	for _, section := range source.Sections(doc) {
		if slices.ContainsFunc(section.Headings, isVerification) || section.Under("validation", "open question") {
			continue
		}
		before := len(items)
		for i := 0; i < len(section.Blocks); i++ {
			if b := section.Blocks[i]; b.Task {
				title, _, _ := strings.Cut(b.Text, "\n")
				blocks := md.Extent(section.Blocks, i)
				items = append(items, outline.Part{ID: "M" + strconv.Itoa(len(items)+1), Title: md.Shorten(md.Plain(title)), Blocks: blocks})
				listed, i = listed+len(doc.Source(blocks)), i+len(blocks)-1
			} else if b.Kind != md.Heading {
				rest += len(b.Text)
			}
		}
		if len(items) > before {
			named = named || section.HoldsTasks()
			groups = append(groups, outline.Part{ID: "M" + strconv.Itoa(len(groups)+1), Title: md.Shorten(md.Plain(section.Blocks[0].Text)), Blocks: section.Blocks})
		}
	}
	if len(items) > 0 && !named && listed < rest {
		s.Distrust(source.At(doc, items[0].Blocks[0]), "these checkboxes were read as the tasks, but most of the plan lies outside them")
	}
	if len(groups) > 1 {
		return groups
	}
	return items
}

// byLabel cuts each paragraph before a line that says how to verify, and
// after it at the next label, since plans stack such lines with no blank between.
func byLabel(blocks []md.Block) (cut []md.Block) {
	for _, b := range blocks {
		if b.Kind != md.Paragraph && b.Kind != md.Item {
			cut = append(cut, b)
			continue
		}
		lines, start, verifying := strings.Split(b.Text, "\n"), 0, false
		flush := func(end int) {
			part := b
			part.Text, part.Line, part.End = strings.Join(lines[start:end], "\n"), b.Line+start, b.Line+end-1
			if start > 0 {
				part.Kind, part.Task = md.Paragraph, false
			}
			cut, start = append(cut, part), end
		}
		for i, line := range lines {
			label, _, labelled := md.Label(strings.TrimSpace(line))
			ends := verifying && labelled && !md.Holds(label, "expect", "기대")
			if i > 0 && (isVerifyLabel(label) || ends) {
				flush(i)
			}
			verifying = isVerifyLabel(label) || verifying && !ends
		}
		flush(len(lines))
	}
	return cut
}

func isVerifyLabel(label string) bool {
	return slices.Contains([]string{"verify", "verification", "validate", "validation", "validation commands", "검증", "검증 명령"}, label)
}
