package load

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/prose"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// leftovers lists what no milestone or criterion holds of a SPEC's files.
type leftovers struct {
	spec *spec.Spec
	used source.Used
	// starts has the first line of each milestone, criterion and check, and criteria their ids.
	starts   map[spec.Pos]bool
	criteria *ids.Index
	// commands are those that a criterion runs, or that are listed already.
	commands map[string]bool
}

func newLeftovers(s *spec.Spec, used source.Used) leftovers {
	l := leftovers{spec: s, used: used, starts: map[spec.Pos]bool{}, criteria: ids.NewIndex("AC"), commands: map[string]bool{}}
	for _, m := range s.Milestones {
		l.starts[m.At] = true
	}
	for _, c := range s.Criteria {
		l.starts[c.At] = true
		l.criteria.Add(c.ID)
		for i, script := range c.Scripts {
			l.starts[c.Where(i, 1)] = true
			for _, st := range script.Statements {
				l.commands[st.Text] = true
			}
		}
		for _, omitted := range c.Omitted {
			for line := range strings.SplitSeq(omitted.Command, "\n") {
				l.commands[line] = true
			}
		}
	}
	return l
}

func (l leftovers) isUsed(doc *md.Doc, b md.Block) bool {
	id, _ := ids.Cut("AC", md.Unadorned(b.Text))
	return l.used.Has(doc, b) || l.starts[doc.At(b)] || id != "" && (l.criteria.Resolve(id) != "" || l.criteria.HasChildren(id))
}

// list adds the leftovers of one file, in the order of their lines.
func (l leftovers) list(doc *md.Doc) {
	s, from := l.spec, len(l.spec.Unused)
	if s.Format == spec.Plan {
		for _, line := range doc.FrontEntries() {
			l.spec.LeaveUnused(spec.TaskEntry, doc.FrontLine(line), spec.Pos{File: doc.Name, Line: line})
		}
	}
	hasTasks := holdsTasks(s, doc.Name)
	hasCriteria := s.Format == spec.Plan || isAcceptance(doc.Name) || slices.ContainsFunc(s.Criteria, func(c spec.Criterion) bool { return c.At.File == doc.Name })
	for _, section := range source.Sections(doc) {
		l.listBlocks(doc, section, hasTasks, hasCriteria)
	}
	l.listRest(doc, s.Unused[from:], hasTasks)
	slices.SortStableFunc(s.Unused[from:], func(a, b spec.Unused) int { return a.At.Line - b.At.Line })
}

// holdsTasks reports whether a file is the one in which the SPEC's format has its tasks.
func holdsTasks(s *spec.Spec, file string) bool {
	name := "tasks.md"
	if s.Format == spec.MoAI {
		name = "plan.md"
	}
	return s.Format == spec.Plan || strings.EqualFold(path.Base(file), name)
}

// anyID matches an id that is set off at the start of a line, such as "SC-001:" or "NFR-API-2 —".
var anyID = text.Pattern(`^[A-Z]{2,3}(?:-[A-Z]+)*-[\d.]+\** ?[:：(—–-]`)

func (l leftovers) listBlocks(doc *md.Doc, section source.Section, hasTasks, hasCriteria bool) {
	s := l.spec
	listsCriteria := slices.ContainsFunc(section.Headings, namesCriteria)
	// Other checkboxes of a single plan are a reviewer's or a definition of done, and not for the lead to tick.
	listsTasks := s.Format != spec.Plan || section.HoldsTasks() || len(section.Headings) == 0
	// Requirements reach every agent as they are.
	mayBeCriterion := hasCriteria && (!section.HoldsRequirements() || isAcceptance(doc.Name))
	for _, b := range section.Blocks {
		at, words := doc.At(b), md.Unadorned(b.Text)
		id, _ := ids.Cut("AC", words)
		if mayHoldProse(b) && (hasTasks || hasCriteria) {
			l.listSwallowed(b, at)
		}
		switch {
		case b.IsWindowsShell() && (hasTasks || hasCriteria):
			l.spec.LeaveUnused(spec.ShellFence, b.Text, at)
		case l.isUsed(doc, b):
			// An author reads a task's commands, which does not make the lead run them. In MoAI only acceptance.md has checks.
			if hasTasks && s.Format != spec.MoAI {
				l.listCommands(b, at)
			}
		case b.IsShell():
			l.spec.LeaveUnused(spec.ShellFence, b.Text, at)
		case b.Task && listsTasks && takeTask(s, at, b):
			l.listCommands(b, at)
		case b.Kind == md.Item && (listsCriteria && b.Depth == 1 || id != ""), b.Kind == md.Row && listsCriteria:
			l.spec.LeaveUnused(spec.NumberedCriterion, b.Text, at)
		case b.Task:
			l.spec.LeaveUnused(spec.Checkbox, b.Text, at)
		case mayBeCriterion && b.Kind != md.Code && b.Level != 1 && anyID().MatchString(words):
			l.spec.LeaveUnused(spec.NumberedItem, b.Text, at)
		case mayBeCriterion && tellsOutcome(b):
			l.spec.LeaveUnused(spec.Scenario, b.Text, at)
		case hasTasks || hasCriteria:
			l.listCommands(b, at)
		}
	}
}

// mayHoldProse reports whether a fence may reach further than its writer meant. Where fences do not
// pair up, the end of one is read as the start of another without a label, or one runs into the next.
func mayHoldProse(b md.Block) bool {
	return b.Kind == md.Code && !b.Indented && (b.Language == "" || strings.Contains(b.Text, "```") && !text.OneOf(b.Language, "markdown md"))
}

// listSwallowed adds the headings of tasks and criteria that lie in a fence.
func (l leftovers) listSwallowed(b md.Block, at spec.Pos) {
	for line := range strings.Lines(b.Text) {
		heading := strings.TrimLeft(line, "#")
		id, _ := ids.Cut("AC", md.Unadorned(heading))
		switch {
		case !strings.HasPrefix(line, "##"):
		case outline.NamesTask(heading):
			l.spec.LeaveUnused(spec.TaskEntry, heading, at)
		case id != "" && l.criteria.Resolve(id) == "":
			l.spec.LeaveUnused(spec.NumberedCriterion, heading, at)
		}
		at.Line++
	}
}

func namesCriteria(heading string) bool {
	return md.Says(heading, "acceptance criteria", "success criteria", "수용 기준", "인수 기준")
}

// tellsOutcome reports whether b holds the Then of a scenario. In another
// language, an item shows that it is one by its keywords in bold.
func tellsOutcome(b md.Block) bool {
	switch b.Kind {
	case md.Code:
		return b.Language == "gherkin"
	case md.Heading:
		return strings.HasPrefix(b.Text, "Then")
	case md.Item, md.Paragraph, md.Row:
	}
	return md.Holds(b.Text, "**Then", "**THEN") || b.Number > 0 && strings.HasPrefix(b.Text, "**") && strings.Count(b.Text, "**") >= 4
}

// listCommands adds the commands of a block that may be meant as checks.
func (l leftovers) listCommands(b md.Block, at spec.Pos) {
	var quoted []string
	switch {
	case b.Kind != md.Code:
		for _, span := range md.Spans(b.Text) {
			if strings.Contains(span.Code, " ") && criterion.LooksLikeCommand(span.Code) && !l.commands[span.Code] && prose.Runnable(span.Code) {
				quoted = append(quoted, span.Code)
			}
		}
	case criterion.HoldsCommands(b) && !strings.HasPrefix(b.Text, "#!"): // That would be a file to write.
		quoted = []string{b.Text}
	}
	for _, code := range quoted {
		script, _ := prose.Parse(code) // What does not parse has no statements.
		for _, st := range script.Statements {
			if !l.commands[st.Text] && mayBeCheck(st) {
				l.commands[st.Text] = true
				l.spec.LeaveUnused(spec.Command, st.Text, at)
			}
		}
	}
}

// mayBeCheck rules out steps, and git, which a plan quotes to say how to commit.
func mayBeCheck(st check.Statement) bool {
	if check.Classify(st).ReadsHistory() || !strings.ContainsFunc(st.Text, unicode.IsLetter) || !prose.Runnable(st.Text) {
		return false
	}
	alone, _ := prose.Parse(st.Text)
	return !alone.IsStep() && !alone.Reformats() && !alone.HasFlaw(check.Publishes, check.ChangesState)
}
