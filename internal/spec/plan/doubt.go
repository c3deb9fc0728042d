package plan

import (
	"slices"
	"strings"
	"unicode"

	"lead/internal/spec"
	"lead/internal/spec/acceptance"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// weighTasks distrusts tasks that may be something else: the chapters of a
// document, a list of decisions, or the steps of several lists run together.
func weighTasks(s *spec.Spec, doc *md.Doc, tasks []outline.Part) {
	seen := map[string]outline.Part{}
	var unchecked []outline.Part
	for _, task := range tasks {
		at := doc.At(task.Blocks[0])
		if first, again := seen[task.ID]; again && first.Title != task.Title {
			s.Distrust(at, "%q has the same number as %q, so the two were read as one task", task.Title, first.Title)
			return
		}
		seen[task.ID] = task
		if !isChecklist(doc, task) && len(proof(task.Blocks)) == 0 {
			unchecked = append(unchecked, task)
		}
	}
	if head := tasks[0].Blocks[0]; len(tasks) == 1 && head.Level == 1 && head.Line > doc.Blocks[0].Line {
		s.Distrust(doc.At(head), "the only task is a title below the start of the plan, as that of a template is")
	}
	if head := tasks[0].Blocks[0]; len(tasks) == 1 && head.Line == doc.Blocks[0].Line && head.Level == 1 && len(source.Sections(doc)) > 3 {
		s.Warn(doc.At(head), "the title was read as the only milestone, so its chapters are done as one")
	}
	sure := 2*len(unchecked) < len(tasks)
	weighShare(s, doc, tasks, !sure && !tasks[0].Numbered())
	if !tasks[0].Numbered() {
		return
	}
	// Among tasks that are mostly plain, a chapter that is none costs little.
	doubt, suspects := s.Distrust, tasks
	if sure {
		doubt, suspects = s.Warn, unchecked
	}
	if odd := slices.IndexFunc(suspects, func(task outline.Part) bool { return !readsAsWork(s, doc, task) }); odd >= 0 {
		doubt(doc.At(suspects[odd].Blocks[0]), "only its number says that %q is a task", suspects[odd].Title)
	}
}

// isChecklist reports whether a task has checkboxes. Where only a number marks it,
// they must be a third of it, since any chapter may end in a few.
func isChecklist(doc *md.Doc, task outline.Part) bool {
	boxed := 0
	for i := 0; i < len(task.Blocks); i++ {
		if task.Blocks[i].Task {
			item := md.Extent(task.Blocks, i)
			boxed, i = boxed+len(doc.Source(item)), i+len(item)-1
		}
	}
	return boxed > 0 && (!task.Numbered() || 3*boxed >= len(doc.Source(task.Blocks)))
}

// weighShare distrusts tasks that are so small a part of the plan that the work must be
// described elsewhere. The bar is higher for a lone task with a later number, for a lone
// "Week 1", and for unsure ones that numbered chapters outnumber. Tasks that each say how
// they are checked are the work, however long the introduction.
func weighShare(s *spec.Spec, doc *md.Doc, tasks []outline.Part, unsure bool) {
	inTasks, chapters, leastPercent := 0, 0, 7
	for _, task := range tasks {
		inTasks += len(doc.Source(task.Blocks))
	}
	for _, b := range doc.Blocks {
		if b.Kind == md.Heading && strings.IndexAny(b.Text, "0123456789") == 0 {
			chapters++
		}
	}
	switch {
	case len(tasks) == 1 && tasks[0].ID != "M0" && tasks[0].ID != "M1":
		leastPercent = 50
	case !slices.ContainsFunc(tasks, func(task outline.Part) bool { return len(proof(task.Blocks)) == 0 }):
		return
	case unsure && len(tasks) == 1 && tasks[0].Naming == outline.ByWave:
		leastPercent = 33
	case unsure && chapters > len(tasks):
		leastPercent = 20
	}
	if whole := len(doc.Source(doc.Blocks)); 100*inTasks < leastPercent*whole {
		s.Distrust(doc.At(tasks[0].Blocks[0]), "what was read as the tasks is only %d%% of the plan", 100*inTasks/whole)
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

// weighSeries distrusts tasks that are only part of a series: a later heading is
// called as theirs are, or as a chapter above them is, and yet holds no task.
func weighSeries(s *spec.Spec, doc *md.Doc, tasks []outline.Part) {
	type form struct {
		level int
		word  string
	}
	starts := map[int]bool{}
	for _, task := range tasks {
		starts[task.Blocks[0].Line] = true
	}
	series := map[form]md.Block{}
	var previous md.Block
	for i := 0; i < len(doc.Blocks); i++ {
		b := doc.Blocks[i]
		if b.Kind != md.Heading || i == 0 {
			continue
		}
		section, own := md.Extent(doc.Blocks, i), form{b.Level, seriesWord(b.Text)}
		holds := slices.ContainsFunc(section, func(b md.Block) bool { return starts[b.Line] })
		if first, ok := series[own]; ok && !holds && len(section) > 1 && !isVerification(b.Text) {
			s.Distrust(doc.At(b), "%q seems to go on from %q, but no task was read in it", md.Plain(b.Text), md.Plain(first.Text))
			return
		}
		if holds && own.word != "" {
			series[own] = b
		}
		// A heading may also introduce the tasks that follow it at its own level.
		if word := seriesWord(previous.Text); starts[b.Line] && previous.Level == b.Level && word != "" {
			series[form{b.Level, word}] = previous
		}
		if previous = b; starts[b.Line] || !holds {
			i += len(section) - 1
		}
	}
}

// seriesWord returns the word by which a heading counts, in whatever language:
// "theme" of "Theme 2: Names", and "goal" of "Fourth goal: Names". Most have none.
func seriesWord(heading string) string {
	name := md.Lower(md.Plain(md.Unadorned(heading)))
	end := strings.IndexAny(name, ":：—–")
	if end < 0 {
		return ""
	}
	words := strings.Fields(name[:end])
	if len(words) != 2 {
		return ""
	}
	if len(words[1]) == 1 || strings.ContainsFunc(words[1], unicode.IsDigit) {
		return words[0]
	}
	return words[1]
}

// weighCriteria distrusts a plan without tasks whose only criteria belong to
// one of its lesser chapters, as those of a ticket that it proposes do.
func weighCriteria(s *spec.Spec, doc *md.Doc, listed []acceptance.Found) {
	if len(listed) == 0 || slices.ContainsFunc(doc.Blocks, func(b md.Block) bool { return b.Task && b.Line < listed[0].At.Line }) {
		return
	}
	const leastSubsections = 4
	first, last := listed[0].At, listed[len(listed)-1].At
	for i, b := range doc.Blocks {
		if b.Level != 2 || isCriteria(b.Text) {
			continue
		}
		chapter := md.Extent(doc.Blocks, i)
		headings := slices.DeleteFunc(slices.Clone(chapter[1:]), func(b md.Block) bool { return b.Level != 3 })
		if b.Line < first.Line && last.Line <= chapter[len(chapter)-1].End && len(headings) >= leastSubsections && 2*len(doc.Source(chapter)) < len(doc.Source(doc.Blocks)) {
			s.Distrust(first, "the only criteria are those of %q, which may not be what the plan is for", md.Plain(b.Text))
		}
	}
}

// weighMentions distrusts a document without tasks whose criteria have no command
// and no heading of their own. A review or a report mentions ids in that way.
func weighMentions(s *spec.Spec, doc *md.Doc, own []acceptance.Found) {
	announces := func(b md.Block) bool {
		return md.Says(b.Text, "acceptance", "criteri", "기준") && b.Line < own[0].At.Line || b.Kind == md.Heading && b.Line == own[0].At.Line
	}
	checked := func(f acceptance.Found) bool { return len(f.Scripts) > 0 }
	if len(own) > 0 && !slices.ContainsFunc(own, checked) && !slices.ContainsFunc(doc.Blocks, announces) && 2*len(own) < len(doc.Blocks) {
		s.Distrust(own[0].At, "%s and its like were read as the criteria, but nothing calls them so, and the document has no tasks", own[0].ID)
	}
}
