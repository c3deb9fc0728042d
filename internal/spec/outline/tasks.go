package outline

import (
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// Groups returns the groups of a task list: numbered headings, or else numbered
// top-level tasks with the "2.1" tasks after them, or else any headings that
// have tasks right below them.
func Groups(doc *md.Doc) []Part {
	if found := Find(doc, ByNumber); len(found) > 0 && !numbersTasksAfresh(found) {
		return found
	}
	if found := topLevelTasks(doc); len(found) > 0 {
		return found
	}
	var found []Part
	for i := 0; i < len(doc.Blocks); i++ {
		if b := doc.Blocks[i]; b.Kind == md.Heading && b.Level > 1 && opensTasks(doc.Blocks[i+1:]) {
			blocks := md.Extent(doc.Blocks, i)
			found = append(found, Part{ID: placeID(len(found)), Title: md.Shorten(md.Plain(b.Text)), Blocks: blocks})
			i += len(blocks) - 1
		}
	}
	return Widen(doc, found)
}

// Widen replaces parts that all have one title, such as "Steps", with the
// sections around them, since the headings of those name the tasks.
func Widen(doc *md.Doc, found []Part) []Part {
	if len(found) < 2 || slices.ContainsFunc(found, func(p Part) bool { return p.Title != found[0].Title }) {
		return found
	}
	var wider []Part
	above := 0
	for i, b := range doc.Blocks {
		if len(wider) == len(found) {
			break
		}
		switch head := found[len(wider)].Blocks[0]; {
		case b.Kind == md.Heading && b.Level < head.Level:
			above = i
		case b.Line == head.Line && above == 0:
			return found
		case b.Line == head.Line:
			wider = append(wider, Part{ID: placeID(len(wider)), Title: md.Shorten(md.Plain(doc.Blocks[above].Text)), Blocks: md.Extent(doc.Blocks, above)})
			above = 0
		}
	}
	return wider
}

// numbersTasksAfresh reports whether the headings only sort top-level tasks,
// which have numbers of their own.
func numbersTasksAfresh(found []Part) bool {
	for _, b := range found[0].Blocks {
		if b.Task {
			_, ok := cutNumber(b.Text)
			return ok
		}
	}
	return false
}

func topLevelTasks(doc *md.Doc) []Part {
	var found []Part
	start := -1
	for i, b := range doc.Blocks {
		if b.Kind == md.Heading {
			start = -1
		}
		if b.Task && b.Depth == 1 {
			if n, ok := cutNumber(b.Text); ok {
				title, _, _ := strings.Cut(n.rest, "\n")
				found, start = append(found, Part{ID: n.id, Title: md.Shorten(md.Caption(title)), Naming: ByTask}), i
			}
		}
		if start >= 0 {
			found[len(found)-1].Blocks = doc.Blocks[start : i+1]
		}
	}
	return found
}

func opensTasks(blocks []md.Block) bool {
	for _, b := range blocks {
		if b.Task || b.Kind == md.Heading {
			return b.Task
		}
	}
	return false
}

// Need records that milestone i also depends on an earlier milestone. A task
// that needs a later one cannot be honoured, since milestones are done whole.
func Need(s *spec.Spec, i, needed int) {
	m := &s.Milestones[i]
	switch id := s.Milestones[needed].ID; {
	case needed > i:
		s.Warn(m.At, "a task of %s depends on one of %s, which comes later; move the task, or it is done without it", m.ID, id)
	case needed < i && !slices.Contains(m.DependsOn, id):
		m.DependsOn = append(m.DependsOn, id)
	}
}

// NeedTasks keeps the dependencies that tasks declare on others by number, as
// in "_Depends: 1.2, 2_" or "(depends on 1.2)".
func NeedTasks(s *spec.Spec) {
	places := make(map[string]int, len(s.Milestones))
	for i, m := range s.Milestones {
		places[m.ID] = i
	}
	for i, m := range s.Milestones {
		for _, match := range taskDependency().FindAllStringSubmatch(m.Text, -1) {
			for task := range strings.FieldsFuncSeq(match[1], func(r rune) bool { return r == ',' || r == ' ' }) {
				group, _, _ := strings.Cut(task, ".")
				if needed, ok := places["M"+group]; ok {
					Need(s, i, needed)
				}
			}
		}
	}
}

var taskDependency = text.Pattern(`[Dd]epends(?: on:?|:)_? (?:tasks? )?(\d[\d., ]*)`)
