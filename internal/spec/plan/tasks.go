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
		return p.Numbered() && (isVerification(p.Title) || isCriteria(p.Title))
	})
}

// isBesideTaskList reports whether tasks are only numbered notes, in a plan that has its checkboxes under a heading such as "Tasks".
func isBesideTaskList(doc *md.Doc, tasks []outline.Part) bool {
	if len(tasks) == 0 || !tasks[0].Numbered() {
		return false
	}
	last := tasks[len(tasks)-1].Blocks
	isOutside := func(b md.Block) bool {
		return b.Task && (b.Line < tasks[0].Blocks[0].Line || b.Line > last[len(last)-1].End)
	}
	return slices.ContainsFunc(source.Sections(doc), func(section source.Section) bool {
		return section.HoldsTasks() && slices.ContainsFunc(section.Blocks, isOutside)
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
			if b := section.Blocks[i]; b.Task && !strings.HasPrefix(b.Text, "~~") { // A task that is struck out is not to be done.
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
		s.Distrust(doc.At(items[0].Blocks[0]), "these checkboxes were read as the tasks, but most of the plan lies outside them")
	}
	if len(groups) > 1 {
		if !named && rest > 0 {
			s.Warn(doc.At(groups[0].Blocks[0]), "the plan calls nothing a task, so each of its %d headings with checkboxes was read as a milestone", len(groups))
		}
		return outline.Widen(doc, groups)
	}
	return items
}
