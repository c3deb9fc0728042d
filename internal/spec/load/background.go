package load

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// rest is what remains of one file once its milestones, its criteria and its unused parts are known.
type rest struct {
	leftovers
	doc *md.Doc
	// settled has the lines of the blocks that are used, listed already, or shown as the plan's intent.
	settled map[int]bool
	// beside has the lines of the headings that stand in a row with those of milestones.
	beside map[int]bool
}

// listRest accounts for every other block of a file, by its section or by itself. Words only
// choose whether it is listed as unused or as background, so a wrong guess hides nothing.
func (l leftovers) listRest(doc *md.Doc, listed []spec.Unused, hasTasks bool) {
	r := rest{leftovers: l, doc: doc, settled: l.settledLines(doc, listed), beside: besideMilestones(l.spec, doc)}
	title := slices.IndexFunc(doc.Blocks, func(b md.Block) bool { return b.Level == 1 })
	// What comes before the first milestone or criterion introduces the work.
	begun := false
	// covered is the end of what the last entry stands for.
	covered := 0
	for i, b := range doc.Blocks {
		begun = begun || r.startsPart(b)
		switch {
		case b.Kind != md.Heading:
			if i >= covered && r.isLeft(b) {
				for covered = i + 1; covered < len(doc.Blocks) && r.isLeft(doc.Blocks[covered]); {
					covered++
				}
				r.addLoose(doc.Blocks[i:covered], begun && l.spec.Body == "")
			}
		case i == title || l.isUsed(doc, b):
		case slices.ContainsFunc(md.Extent(doc.Blocks, i), r.startsPart):
		case hasTasks && l.spec.Body == "" && outline.NamesTask(b.Text):
			l.spec.LeaveUnused(spec.TaskEntry, b.Text, doc.At(b))
			covered = max(covered, i+len(md.Extent(doc.Blocks, i)))
		case i >= covered:
			section := md.Extent(doc.Blocks, i)
			if covered = i + len(section); slices.ContainsFunc(section, r.isLeft) || len(section) == 1 && r.beside[b.Line] {
				r.addSection(section, hasTasks, begun)
			}
		}
	}
}

func (l leftovers) settledLines(doc *md.Doc, listed []spec.Unused) map[int]bool {
	settled := map[int]bool{}
	for _, u := range listed {
		// A command is only a part of its block.
		settled[u.At.Line] = settled[u.At.Line] || u.Kind != spec.Command
	}
	for _, section := range source.Sections(doc) {
		intent := section.HoldsAssumptions() || section.HoldsQuestions()
		introduces := len(section.Headings) == 0 || source.IsChapter(md.Unadorned(section.Headings[0]))
		for i, b := range section.Blocks {
			if b.Kind == md.Item && settled[b.Line] {
				for _, below := range md.Extent(section.Blocks, i) {
					settled[below.Line] = true
				}
			}
			if intent || l.isUsed(doc, b) || introduces && isGoal(l.spec, b) {
				settled[b.Line] = true
			}
		}
	}
	return settled
}

// isGoal reports whether a block says no more than the goal, with or without a label.
func isGoal(s *spec.Spec, b md.Block) bool {
	_, value, _ := md.Label(b.Text)
	return b.Kind == md.Paragraph && (text.Line(md.Plain(b.Text), len(s.Goal)+1) == s.Goal || value == s.Goal && value != "")
}

func (r rest) startsPart(b md.Block) bool { return r.starts[r.doc.At(b)] }

func (r rest) isLeft(b md.Block) bool { return b.Kind != md.Heading && !r.settled[b.Line] }

func (r rest) isLeftEntry(b md.Block) bool {
	return (b.Kind == md.Item || b.Kind == md.Row) && r.isLeft(b)
}

// addLoose accounts for blocks that share their heading with milestones or criteria.
// Once those have begun, a list or a table among them is likely to hold more.
func (r rest) addLoose(blocks []md.Block, begun bool) {
	if i := slices.IndexFunc(blocks, r.isLeftEntry); i >= 0 && begun {
		r.spec.LeaveUnused(spec.OtherText, blocks[i].Text, r.doc.At(blocks[i]))
		if i == 0 {
			return
		}
	}
	r.spec.LeaveAsBackground(spec.OtherText, "", r.doc.At(blocks[0]))
}

// addSection accounts for a section in which no milestone and no criterion starts.
func (r rest) addSection(section []md.Block, hasTasks, begun bool) {
	s, head := r.spec, section[0]
	// Spec Kit's template ends each task list in the same advice. A MoAI plan goes on to its design and risks.
	afterTasks := begun && s.Format != spec.SpecKit && s.Format != spec.MoAI || s.Direct
	switch {
	case s.Body != "":
	case r.beside[head.Line], isAcceptance(r.doc.Name),
		namesCriteria(head.Text) || md.Says(head.Text, "definition of done", "done when"),
		hasTasks && s.Format != spec.SpecKit && md.Says(head.Text, "order", "sequenc", "순서"),
		hasTasks && afterTasks && !source.IsChapter(md.Unadorned(head.Text)) && slices.ContainsFunc(section, r.isLeftEntry):
		s.LeaveUnused(spec.Section, head.Text, r.doc.At(head))
		return
	}
	s.LeaveAsBackground(spec.Section, md.Plain(head.Text), r.doc.At(head))
}

// listUnopened names the Markdown files of a SPEC's folder that its format has no use for.
func listUnopened(s *spec.Spec) {
	if s.Format == spec.Plan {
		return
	}
	known := map[string]bool{s.ProgressPath: true, s.ChecksPath: true, s.RevisionsPath: true}
	for _, name := range s.Files {
		known[filepath.Join(s.Root, name)] = true
	}
	// A SPEC's folder may be a whole project, whose subfolders are no part of the plan.
	for _, pattern := range []string{"*.md", "specs/*/*.md", "checklists/*.md"} {
		names, _ := fs.Glob(os.DirFS(s.Path), pattern) // Only a malformed pattern fails.
		for _, name := range names {
			if path := filepath.Join(s.Path, name); !known[path] {
				s.LeaveAsBackground(spec.WholeFile, "", spec.Pos{File: source.Relative(s.Root, path)})
			}
		}
	}
}

// besideMilestones returns the lines of the headings that stand in a row with those of
// milestones: between two of them, or anywhere in the chapter that they make up.
func besideMilestones(s *spec.Spec, doc *md.Doc) map[int]bool {
	isMilestone := map[spec.Pos]bool{}
	for _, m := range s.Milestones {
		isMilestone[m.At] = true
	}
	beside := map[int]bool{}
	for _, row := range doc.Siblings() {
		var passed []int
		begun := false
		for _, b := range row {
			if isMilestone[doc.At(b)] {
				for _, line := range passed {
					beside[line] = true
				}
				passed, begun = nil, true
			} else if begun {
				passed, beside[b.Line] = append(passed, b.Line), b.Level > 2
			}
		}
	}
	return beside
}
