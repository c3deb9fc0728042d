// Package plan reads a single Markdown plan. Each "Task N" is a milestone with
// one criterion: its steps are done, and the plan's validation commands pass.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/acceptance"
	"lead/internal/spec/criterion"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// Read fills s from the file s.Path.
func Read(s *spec.Spec) error {
	doc, err := source.Open(s, s.Path)
	if err != nil {
		return err
	}
	title, _ := doc.Field("title")
	s.Title = cmp.Or(title, strings.TrimPrefix(doc.Title(), "Plan: "))
	s.Summary = source.Summary(doc)
	source.ReadTier(s, doc)
	tasks := outline.Find(doc, outline.ByNumber)
	outline.Milestones(s, doc, tasks)
	outline.NeedTasks(s)

	validation := validationCommands(doc, tasks)
	own := acceptance.Criteria(s, doc)
	acceptance.Assign(s, own, doc)
	if len(own) == 0 && len(tasks) > 0 {
		addTaskCriteria(s, tasks, validation)
	} else if len(validation) > 0 {
		c := criterion.Of(doc, "VALIDATION", "The validation commands pass", validation).Read(nil)
		c.Timing = spec.Always
		s.Criteria = append(s.Criteria, c)
	}
	if len(own) == 0 {
		for _, f := range acceptance.Unnumbered(doc, outsideTasks(doc, tasks, "acceptance criteria", "success criteria")) {
			s.Criteria = append(s.Criteria, f.Criterion)
		}
	}
	return nil
}

// validationCommands returns the plan's own commands, each item labelled as one.
func validationCommands(doc *md.Doc, tasks []outline.Part) []md.Block {
	blocks := slices.Clone(outsideTasks(doc, tasks, "validation", "verification commands", "검증 명령"))
	blocks = slices.DeleteFunc(blocks, func(b md.Block) bool { return b.Kind != md.Item && b.Kind != md.Code })
	for i := range blocks {
		if b := &blocks[i]; b.Kind == md.Item {
			if spans := md.Spans(b.Text); len(spans) == 1 && spans[0].End == len(b.Text) {
				// Whatever program it names, it stands under "Validation Commands".
				b.Kind, b.Language, b.Text, b.Indented = md.Code, "bash", spans[0].Code, true
			} else {
				b.Text = "Verify: " + b.Text
			}
		}
	}
	return blocks
}

// outsideTasks returns the first section with one of the words in its heading,
// up to any task that lies within it.
func outsideTasks(doc *md.Doc, tasks []outline.Part, words ...string) []md.Block {
	inTask := map[int]bool{}
	for _, task := range tasks {
		for _, b := range task.Blocks {
			inTask[b.Line] = true
		}
	}
	for i, b := range doc.Blocks {
		if b.Kind == md.Heading && b.Level > 1 && !inTask[b.Line] && md.Says(b.Text, words...) {
			section := md.Extent(doc.Blocks, i)[1:]
			if end := slices.IndexFunc(section, func(b md.Block) bool { return inTask[b.Line] }); end >= 0 {
				return section[:end]
			}
			return section
		}
	}
	return nil
}

// addTaskCriteria gives each task its criterion. The validation commands pass
// before any work is done, so they cannot show that the steps were: that is
// left to the peer.
func addTaskCriteria(s *spec.Spec, tasks []outline.Part, validation []md.Block) {
	checks := map[string][]md.Block{}
	for _, task := range tasks {
		checks[task.ID] = append(checks[task.ID], ownChecks(task.Blocks)...)
	}
	for i := range s.Milestones {
		m := &s.Milestones[i]
		draft := criterion.Draft{ID: "TASK-" + m.ID[1:], Title: m.Title, At: m.At,
			Pieces: []criterion.Piece{{Blocks: checks[m.ID], Text: m.Text}, {Blocks: validation}}}
		c := draft.Read(nil)
		c.Timing, c.Milestone, c.Manual = spec.Lasting, "", false
		c.Unread = append(c.Unread, "every step of the task is done")
		m.Criteria, s.Criteria = []string{c.ID}, append(s.Criteria, c)
	}
}

// ownChecks returns the steps of a task that say to run a command or to verify
// with one. Any other code in a task is part of its instructions.
func ownChecks(task []md.Block) []md.Block {
	var checks []md.Block
	for _, b := range task {
		step := md.Lower(md.Plain(b.Text))
		spans := md.Spans(b.Text)
		if b.Kind != md.Item && b.Kind != md.Paragraph || len(spans) == 0 || strings.Contains(step, "fail") {
			continue
		}
		if strings.HasPrefix(step, "verify:") || strings.HasPrefix(step, "run") && md.Says(step, "test", "lint", "vet", "build", "check") {
			b.Text = "Verify: " + b.Text[spans[0].Start:]
			checks = append(checks, b)
		}
	}
	return checks
}
