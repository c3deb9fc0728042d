package plan

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/prose"
)

// addTaskCriteria gives each task its criterion. The validation commands pass
// before any work is done, so they cannot show that the steps were. Unless the
// task says how to verify it, that is left to the peer. Beside a plan's own
// criteria, only a task with a command of its own gets one.
func addTaskCriteria(s *spec.Spec, tasks []outline.Part, validation []md.Block, onlyProven bool) {
	steps, proofs := map[string][]md.Block{}, map[string][]md.Block{}
	for _, task := range tasks {
		steps[task.ID] = append(steps[task.ID], runSteps(task.Blocks)...)
		proofs[task.ID] = append(proofs[task.ID], proof(task.Blocks)...)
	}
	common := commands(validation)
	for i := range s.Milestones {
		m := &s.Milestones[i]
		if onlyProven && !slices.ContainsFunc(commands(proofs[m.ID]), func(own string) bool { return !checkedBy(s.Criteria, own) }) {
			continue
		}
		draft := criterion.Draft{ID: "TASK-" + m.ID[1:], Title: m.Title, At: m.At,
			Pieces: []criterion.Piece{{Blocks: proofs[m.ID], Text: m.Text}, {Blocks: steps[m.ID]}, {Blocks: validation}}}
		c := draft.Read(nil)
		c.Timing, c.Milestone, c.Manual = spec.Lasting, "", false
		if slices.ContainsFunc(scriptsOf(proofs[m.ID]), isMeantToFail) {
			c.Timing = spec.Once
		}
		c.CheckText = criterion.Piece{Blocks: validation}.BlockTexts()
		if !slices.ContainsFunc(commands(proofs[m.ID]), func(own string) bool { return !slices.Contains(common, own) }) {
			c.Unread = append(c.Unread, "every step of the task is done")
		} else if listsCriteria(m.Text) {
			c.Unread = append(c.Unread, "the task's own criteria hold")
		}
		m.Criteria, s.Criteria = append(m.Criteria, c.ID), append(s.Criteria, c)
	}
}

// listsCriteria reports whether a task says what must hold when it is done, which its command may not cover.
func listsCriteria(task string) bool {
	for line := range strings.Lines(task) {
		if start := md.Lower(strings.TrimLeft(line, "#*- ")); strings.HasPrefix(start, "acceptance") || strings.HasPrefix(start, "success criteria") || strings.HasPrefix(start, "done when") {
			return true
		}
	}
	return false
}

// isMeantToFail reports whether a script is a test that a later task is to make pass.
func isMeantToFail(script check.Script) bool {
	return prose.Tests(script) && slices.ContainsFunc(script.Statements, func(st check.Statement) bool {
		words := " " + md.Lower(strings.Join(st.Prose, " ")) + " "
		return check.Classify(st).Demand.Runner != "" && (st.ExpectsFailure() || md.Holds(words, " fail ", " fails ", " red ", "(red)"))
	})
}

func checkedBy(criteria []spec.Criterion, command string) bool {
	return slices.ContainsFunc(criteria, func(c spec.Criterion) bool {
		return slices.ContainsFunc(c.Scripts, func(script check.Script) bool { return strings.Contains(script.Source, command) })
	})
}

func scriptsOf(blocks []md.Block) []check.Script {
	return criterion.Draft{Pieces: []criterion.Piece{{Blocks: blocks}}}.Read(nil).Scripts
}

func commands(blocks []md.Block) []string {
	var all []string
	for _, script := range scriptsOf(blocks) {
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
	task = byLabel(task)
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
		case !isVerifyLabel(label):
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

// quotedCommands returns the items that end in a command, as "- [ ] It builds: `make`" does.
func quotedCommands(blocks []md.Block) (items []md.Block) {
	for _, b := range blocks {
		if spans := md.Spans(b.Text); b.Kind == md.Item && len(spans) == 1 && spans[0].End == len(b.Text) && strings.HasSuffix(b.Text[:spans[0].Start], ": ") {
			b.Text = "Verify: " + b.Text[spans[0].Start:]
			items = append(items, b)
		}
	}
	return items
}

// runSteps returns the steps of a task that say to run its tests or its linter,
// and the commands under a heading such as "Automated verification".
// Any other code in a task is part of its instructions.
func runSteps(task []md.Block) []md.Block {
	var steps []md.Block
	// Of a command that is run twice, the later run is the one on the finished work.
	last := map[string]int{}
	add := func(b md.Block, script check.Script) {
		if earlier, again := last[script.Source]; again {
			steps[earlier].Text = ""
		}
		last[script.Source], steps = len(steps), append(steps, b)
	}
	for i, b := range task {
		if quoted, script, ok := passingFence(task, i); ok {
			add(quoted, script)
		}
		if i > 0 && b.Kind == md.Heading && isVerification(b.Text) && !isVerifyLabel(md.Lower(md.Plain(b.Text))) {
			steps = append(steps, quotedCommands(md.Extent(task, i))...)
		}
		step, spans := md.Lower(md.Plain(b.Text)), md.Spans(b.Text)
		if b.Kind != md.Item && b.Kind != md.Paragraph || len(spans) == 0 || !strings.HasPrefix(step, "run") || !md.Says(step, "test", "lint", "vet", "build", "check") {
			continue
		}
		red := strings.Contains(step, "fail")
		b.Text = "Verify: " + b.Text[spans[0].Start:]
		b.Text += expectedAfter(task, i)
		if scripts := scriptsOf([]md.Block{b}); !red && len(scripts) > 0 && !slices.ContainsFunc(scripts, mayNotHold) {
			add(b, scripts[0])
		}
	}
	return slices.DeleteFunc(steps, func(b md.Block) bool { return b.Text == "" })
}

// expectedAfter returns the line on which the next block says what a command is to give, or "".
func expectedAfter(task []md.Block, i int) string {
	if i+1 < len(task) && task[i+1].Kind != md.Code && strings.HasPrefix(md.Lower(md.Plain(task[i+1].Text)), "expected") {
		return "\n" + task[i+1].Text
	}
	return ""
}

// passingFence reads a fence of one line as a quoted command, if it is a test and all that is expected of it is that it passes.
func passingFence(task []md.Block, i int) (md.Block, check.Script, bool) {
	b, command, expected := task[i], strings.TrimSpace(task[i].Text), expectedAfter(task, i)
	if b.Kind != md.Code || expected == "" || strings.ContainsAny(command, "\n`") {
		return b, check.Script{}, false
	}
	b.Kind, b.Text = md.Paragraph, "Verify: `"+command+"`"+expected
	scripts := scriptsOf([]md.Block{b})
	asksMore := func(st check.Statement) bool { return len(st.Prose) > 0 || !check.Classify(st).AsksOnlySuccess() }
	if len(scripts) != 1 || mayNotHold(scripts[0]) || slices.ContainsFunc(scripts[0].Statements, asksMore) {
		return b, check.Script{}, false
	}
	return b, scripts[0], true
}

// mayNotHold reports whether a step's command could rightly fail once its task is done. A step
// may tell of the work half done, as a test-first task does, so only a test that is to pass is sure.
func mayNotHold(script check.Script) bool {
	return !prose.Tests(script) || slices.ContainsFunc(script.Statements, func(st check.Statement) bool {
		return st.ExpectsFailure() || len(st.Prose) > 0 && !st.SilentOnFailure
	})
}

// asCommand marks an item as one to run, whatever program it names. One word at the end of a sentence is more often a file.
func asCommand(b md.Block) md.Block {
	if b.Kind != md.Item {
		return b
	}
	if spans := md.Spans(b.Text); len(spans) == 1 && spans[0].End == len(b.Text) && (spans[0].Start == 0 || strings.Contains(spans[0].Code, " ")) {
		b.Kind, b.Language, b.Text, b.Indented = md.Code, "bash", spans[0].Code, true
	} else {
		b.Text = "Verify: " + b.Text
	}
	return b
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
