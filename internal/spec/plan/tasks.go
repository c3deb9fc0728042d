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
		s.Distrust(spec.Pos{File: doc.Name, Line: items[0].Blocks[0].Line}, "these checkboxes were read as the tasks, but most of the plan lies outside them")
	}
	if len(groups) > 1 {
		return groups
	}
	return items
}

// weighTasks distrusts tasks that may be something else: the chapters of a
// document, a list of decisions, or the steps of several lists run together.
func weighTasks(s *spec.Spec, doc *md.Doc, tasks []outline.Part) {
	seen, checked := map[string]outline.Part{}, 0
	for _, task := range tasks {
		at := spec.Pos{File: doc.Name, Line: task.Blocks[0].Line}
		if first, again := seen[task.ID]; again && first.Title != task.Title {
			s.Distrust(at, "%q has the same number as %q, so the two were read as one task", task.Title, first.Title)
			return
		}
		seen[task.ID] = task
		if slices.ContainsFunc(task.Blocks, func(b md.Block) bool { return b.Task }) || len(proof(task.Blocks)) > 0 {
			checked++
		}
	}
	if len(tasks) == 0 || 2*checked > len(tasks) {
		return
	}
	if !tasks[0].Numbered {
		weighOutline(s, doc, tasks)
		return
	}
	if odd := slices.IndexFunc(tasks, func(task outline.Part) bool { return !readsAsWork(s, doc, task) }); odd >= 0 {
		s.Distrust(spec.Pos{File: doc.Name, Line: tasks[odd].Blocks[0].Line}, "only its number says that %q is a task", tasks[odd].Title)
	}
}

// weighOutline distrusts a few named tasks that are a small part of a document
// of numbered chapters, since the work is then described in those.
func weighOutline(s *spec.Spec, doc *md.Doc, tasks []outline.Part) {
	inTasks, chapters := 0, 0
	for _, task := range tasks {
		inTasks += len(doc.Source(task.Blocks))
	}
	for _, b := range doc.Blocks {
		if b.Kind == md.Heading && strings.IndexAny(b.Text, "0123456789") == 0 {
			chapters++
		}
	}
	if whole := len(doc.Source(doc.Blocks)); chapters > len(tasks) && 5*inTasks < whole {
		s.Distrust(spec.Pos{File: doc.Name, Line: tasks[0].Blocks[0].Line}, "what was read as the tasks is only %d%% of the plan, and its numbered chapters are in none", 100*inTasks/whole)
	}
}

// readsAsWork reports whether a heading with a bare number stands under one
// that announces work, or else is no known chapter and names a file.
func readsAsWork(s *spec.Spec, doc *md.Doc, task outline.Part) bool {
	head := task.Blocks[0]
	for _, b := range slices.Backward(doc.Blocks) {
		if b.Kind == md.Heading && b.Line < head.Line && 1 < b.Level && b.Level < head.Level {
			return md.Says(b.Text, "implement", "change", "step", "task", "plan", "work", "fix", "approach", "solution", "구현")
		}
	}
	return !source.IsChapter(task.Title) && slices.ContainsFunc(s.Milestones, func(m spec.Milestone) bool { return m.ID == task.ID && len(m.Files) > 0 })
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
