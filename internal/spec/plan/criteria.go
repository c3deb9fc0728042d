package plan

import (
	"slices"
	"strconv"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/acceptance"
	"lead/internal/spec/criterion"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/prose"
)

// VerificationID is the criterion that holds what a plan says to do once all its work is done.
const VerificationID = "VERIFICATION"

// isVerification tells "Verification" and "Final verification" from "Email verification".
func isVerification(heading string) bool {
	words := md.Lower(md.Unadorned(md.Plain(heading)))
	for _, qualifier := range []string{"final ", "end-to-end ", "automated ", "how to ", "testing & ", "testing and ", "testing / ", "testing/"} {
		words = strings.TrimPrefix(words, qualifier)
	}
	first, _, _ := strings.Cut(words, " ")
	return strings.Trim(first, ":") == "verification" || strings.Trim(words, " :") == "verify" || strings.HasPrefix(words, "검증")
}

// verification returns the sections that say how to check the whole, apart from the validation section.
func verification(doc *md.Doc, tasks []outline.Part, validation []md.Block) (blocks []md.Block) {
	for _, section := range sectionsOutside(doc, tasks, isVerification) {
		if len(validation) == 0 || !slices.ContainsFunc(section, func(b md.Block) bool { return b.Line == validation[0].Line }) {
			blocks = append(blocks, section...)
		}
	}
	for _, task := range tasks[max(len(tasks)-1, 0):] {
		if isVerification(task.Title) && len(proof(task.Blocks)) == 0 {
			blocks = append(blocks, task.Blocks[1:]...)
		}
	}
	return blocks
}

// addVerification makes the blocks a criterion of the last milestone, which then waits for all others.
func addVerification(s *spec.Spec, doc *md.Doc, blocks []md.Block) {
	if len(blocks) == 0 {
		return
	}
	var written []string
	labelled := slices.Clone(blocks)
	for i, b := range blocks {
		written = append(written, doc.Source(blocks[i:i+1]))
		if b.Kind == md.Item || b.Kind == md.Paragraph {
			labelled[i].Text = "Verify: " + b.Text
		}
	}
	c := criterion.Draft{
		ID: VerificationID, Title: "The plan's verification holds", At: doc.At(blocks[0]),
		Pieces: []criterion.Piece{{Blocks: labelled, Text: strings.Join(written, "\n")}},
	}.Read(nil)
	c.Timing, c.Milestone = spec.Lasting, ""
	if len(s.Criteria) == 0 {
		c.Unread = append(c.Unread, "all that the plan asks for is done")
	}
	s.Criteria = append(s.Criteria, c)
}

// addValidation makes the validation commands a criterion that holds at every milestone.
func addValidation(s *spec.Spec, doc *md.Doc, blocks []md.Block) {
	if len(blocks) == 0 {
		return
	}
	c := criterion.Of(doc, "VALIDATION", "The validation commands pass", blocks).Read(nil)
	c.Timing = spec.Always
	if len(s.Criteria) == 0 && len(c.Scripts) == 0 {
		s.Distrust(c.At, "these lines were read as the plan's validation commands, but none is a command, and the plan has no tasks")
	}
	s.Criteria = append(s.Criteria, c)
}

// validationSection returns what the plan says under the heading of its own commands.
func validationSection(doc *md.Doc, tasks []outline.Part) []md.Block {
	if sections := sectionsOutside(doc, tasks, mayBeValidation); len(sections) > 0 && len(commands(asCommands(sections[0]))) > 0 {
		return sections[0]
	}
	if sections := sectionsOutside(doc, tasks, isValidation); len(sections) > 0 {
		return sections[0]
	}
	return nil
}

// asCommands returns the items and the code of a section, each item labelled as a command.
func asCommands(section []md.Block) (blocks []md.Block) {
	for _, b := range section {
		if b.Kind == md.Item || b.Kind == md.Code {
			blocks = append(blocks, asCommand(b))
		}
	}
	return blocks
}

// needsAllTasks reports whether a validation section follows several tasks and asks for more than
// that whole suites pass. What it names may not exist before the last task is done.
func needsAllTasks(section []md.Block, tasks []outline.Part) bool {
	if len(tasks) < 2 || len(section) == 0 || section[0].Line < tasks[len(tasks)-1].Blocks[0].Line {
		return false
	}
	particular := func(st check.Statement) bool {
		c := check.Classify(st)
		return c.Demand.Picks() || !c.AsksOnlySuccess()
	}
	scripts := scriptsOf(asCommands(section))
	return len(scripts) == 0 || slices.ContainsFunc(scripts, func(script check.Script) bool {
		return !prose.Tests(script) || script.IsStep() || slices.ContainsFunc(script.Statements, particular)
	})
}

func isValidation(heading string) bool {
	return md.Says(heading, "validation command", "verification commands", "검증 명령") || strings.HasPrefix(md.Lower(md.Unadorned(heading)), "validation")
}

// mayBeValidation also takes "Final validation", which only its commands tell from "Input validation".
func mayBeValidation(heading string) bool {
	return isValidation(heading) || md.Says(heading, "validation") && len(strings.Fields(md.Unadorned(heading))) <= 2
}

func isCriteria(heading string) bool {
	return md.Says(heading, "acceptance criteria", "success criteria")
}

// listedCriteria numbers the criteria that are listed under their heading without ids.
func listedCriteria(doc *md.Doc, tasks []outline.Part, own []acceptance.Found) (listed []acceptance.Found) {
	for _, section := range sectionsOutside(doc, tasks, isCriteria) {
		within := func(f acceptance.Found) bool {
			return section[0].Line <= f.At.Line && f.At.Line <= section[len(section)-1].End
		}
		if !slices.ContainsFunc(own, within) {
			listed = append(listed, acceptance.Unnumbered(doc, section)...)
		}
	}
	for i := range listed {
		listed[i].ID = "AC-" + strconv.Itoa(i+1)
	}
	return listed
}

// withListed puts a list of criteria before those that have ids. "AC3" in a
// later note then speaks of the third item, and adds to it only a test.
func withListed(own, listed []acceptance.Found) []acceptance.Found {
	all := slices.Clone(listed)
	for _, f := range own {
		n, err := strconv.Atoi(strings.TrimLeft(f.ID, "AC-#"))
		switch {
		case err != nil || n < 1 || n > len(listed):
			all = append(all, f)
		case len(f.Scripts) > 0 && !slices.ContainsFunc(f.Scripts, provesNothing):
			all[n-1].Text += "\n\n" + f.Text
			all[n-1].Scripts = append(all[n-1].Scripts, f.Scripts...)
			all[n-1].Unread = append(all[n-1].Unread, listed[n-1].Title)
		}
	}
	return all
}

func provesNothing(script check.Script) bool {
	return !prose.Tests(script) && !slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return len(st.Expect) > 0 })
}

// sectionsOutside returns the sections with a wanted heading, each up to any task that lies within it.
func sectionsOutside(doc *md.Doc, tasks []outline.Part, wanted func(heading string) bool) (sections [][]md.Block) {
	inTask := map[int]bool{}
	for _, task := range tasks {
		for _, b := range task.Blocks {
			inTask[b.Line] = true
		}
	}
	for i := 0; i < len(doc.Blocks); i++ {
		if b := doc.Blocks[i]; b.Kind != md.Heading || b.Level == 1 && i == 0 || inTask[b.Line] || !wanted(b.Text) {
			continue
		}
		section := md.Extent(doc.Blocks, i)[1:]
		if end := slices.IndexFunc(section, func(b md.Block) bool { return inTask[b.Line] }); end >= 0 {
			section = section[:end]
		}
		if i += len(section); len(section) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}
