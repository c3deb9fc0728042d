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
	source.ReadLabels(s, doc)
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
	for i, b := range blocks {
		blocks[i] = asCommand(b)
	}
	return blocks
}

// asCommand marks an item as one to run, whatever program it names.
func asCommand(b md.Block) md.Block {
	if b.Kind != md.Item {
		return b
	}
	if spans := md.Spans(b.Text); len(spans) == 1 && spans[0].End == len(b.Text) {
		b.Kind, b.Language, b.Text, b.Indented = md.Code, "bash", spans[0].Code, true
	} else {
		b.Text = "Verify: " + b.Text
	}
	return b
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
// before any work is done, so they cannot show that the steps were. Unless the
// task says how to verify it, that is left to the peer.
func addTaskCriteria(s *spec.Spec, tasks []outline.Part, validation []md.Block) {
	steps, proofs := map[string][]md.Block{}, map[string][]md.Block{}
	for _, task := range tasks {
		steps[task.ID] = append(steps[task.ID], runSteps(task.Blocks)...)
		proofs[task.ID] = append(proofs[task.ID], proof(task.Blocks)...)
	}
	common := commands(validation)
	for i := range s.Milestones {
		m := &s.Milestones[i]
		draft := criterion.Draft{ID: "TASK-" + m.ID[1:], Title: m.Title, At: m.At,
			Pieces: []criterion.Piece{{Blocks: proofs[m.ID], Text: m.Text}, {Blocks: steps[m.ID]}, {Blocks: validation}}}
		c := draft.Read(nil)
		c.Timing, c.Milestone, c.Manual = spec.Lasting, "", false
		c.CheckText = criterion.Piece{Blocks: validation}.BlockTexts()
		if !slices.ContainsFunc(commands(proofs[m.ID]), func(own string) bool { return !slices.Contains(common, own) }) {
			c.Unread = append(c.Unread, "every step of the task is done")
		}
		m.Criteria, s.Criteria = []string{c.ID}, append(s.Criteria, c)
	}
}

func commands(blocks []md.Block) []string {
	var all []string
	for _, script := range (criterion.Draft{Pieces: []criterion.Piece{{Blocks: blocks}}}).Read(nil).Scripts {
		for _, st := range script.Statements {
			all = append(all, st.Text)
		}
	}
	return all
}

// proof returns what a task gives as its own check: a "Verify:" line, the list
// or fence below a bare one, and any fence with an "# expect:" line.
func proof(task []md.Block) []md.Block {
	var blocks []md.Block
	for i := 1; i < len(task); i++ {
		b := task[i]
		label, value, _ := md.Label(b.Text)
		if b.Kind == md.Heading {
			label, value = md.Lower(md.Plain(b.Text)), ""
		}
		switch {
		case b.Kind == md.Code:
			if strings.Contains(b.Text, "# expect:") {
				blocks = append(blocks, b)
			}
		case !slices.Contains([]string{"verify", "verification", "validate", "validation", "validation commands", "검증", "검증 명령"}, label):
		case value != "":
			blocks = append(blocks, b)
		default:
			for ; i+1 < len(task) && liesUnder(task[i+1], b); i++ {
				blocks = append(blocks, asCommand(task[i+1]))
			}
		}
	}
	return blocks
}

func liesUnder(b, label md.Block) bool {
	return b.Kind == md.Code || b.Kind == md.Item && !b.Task && b.Depth > label.Depth
}

// runSteps returns the steps of a task that say to run its tests or its linter.
// Any other code in a task is part of its instructions.
func runSteps(task []md.Block) []md.Block {
	var steps []md.Block
	for i, b := range task {
		step, spans := md.Lower(md.Plain(b.Text)), md.Spans(b.Text)
		// A test-first task runs its test once to see it fail.
		red := strings.Contains(step, "fail") || i+1 < len(task) && md.Says(task[i+1].Text, "expected: fail")
		if (b.Kind == md.Item || b.Kind == md.Paragraph) && len(spans) > 0 && !red &&
			strings.HasPrefix(step, "run") && md.Says(step, "test", "lint", "vet", "build", "check") {
			b.Text = "Verify: " + b.Text[spans[0].Start:]
			steps = append(steps, b)
		}
	}
	return steps
}
