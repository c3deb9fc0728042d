package load

import (
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/origin"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// account goes through the SPEC's files once more for what the reader of their
// format left: the tasks of a SPEC without milestones, what binds all
// milestones, and the parts that nothing will use.
func account(s *spec.Spec) error {
	var docs []*md.Doc
	for _, name := range s.Files {
		content, err := source.Read(s.Root, filepath.Join(s.Root, name))
		if err != nil {
			return err
		}
		docs = append(docs, md.Parse(name, content))
	}
	used := source.UsedBy(s)
	source.ReadIntent(s, docs, used)
	status, _ := docs[0].Field("status")
	s.Completed = strings.EqualFold(status, "completed")
	for _, doc := range docs {
		listUnused(s, doc, used)
	}
	weighUnused(s)
	if err := readRevisions(s); err != nil || s.Format != spec.MoAI {
		return err
	}
	return origin.Read(s, docs)
}

// listUnused adds the parts of doc that no milestone or criterion holds.
func listUnused(s *spec.Spec, doc *md.Doc, used source.Used) {
	add := func(kind spec.PartKind, words string, line int) {
		s.Unused = append(s.Unused, spec.Unused{Kind: kind, Text: text.Line(words, 100), At: spec.Pos{File: doc.Name, Line: line}})
	}
	if s.Format == spec.Plan {
		for _, line := range doc.FrontEntries() {
			add(spec.TaskEntry, doc.FrontLine(line), line)
		}
	}
	known := ids.NewIndex("AC")
	for _, c := range s.Criteria {
		known.Add(c.ID)
	}
	declared := map[spec.Pos]bool{}
	for _, m := range s.Milestones {
		declared[m.At] = true
	}
	for _, section := range source.Sections(doc) {
		criteria := section.Under("acceptance criteria", "success criteria", "수용 기준", "인수 기준")
		// Other checkboxes of a single plan are a reviewer's or a definition of done, and not for the lead to tick.
		holdsTasks := s.Format != spec.Plan || section.HoldsTasks() || len(section.Headings) == 0
		for _, b := range section.Blocks {
			at := spec.Pos{File: doc.Name, Line: b.Line}
			id, _ := ids.Cut("AC", md.Unadorned(b.Text))
			switch {
			case used.Has(doc, b) || declared[at] || known.Resolve(id) != "" || id != "" && known.HasChildren(id):
			case b.IsShell():
				add(spec.ShellFence, b.Text, b.Line)
			case b.Task && holdsTasks && takeTask(s, at, b):
			case b.Kind == md.Item && (criteria && b.Depth == 1 || id != ""):
				add(spec.NumberedCriterion, b.Text, b.Line)
			case b.Task:
				add(spec.Checkbox, b.Text, b.Line)
			case b.Kind == md.Heading && b.Text != doc.Blocks[0].Text && s.Body == "" && holdsPlan(s, doc) && outline.NamesTask(b.Text):
				add(spec.TaskEntry, b.Text, b.Line)
			}
		}
	}
}

// weighUnused distrusts a reading that left more of a kind than it took.
func weighUnused(s *spec.Spec) {
	if len(s.Milestones) == 0 && s.Format != spec.Plan || s.Format == spec.MoAI {
		return
	}
	left := map[spec.PartKind][]spec.Unused{}
	for _, u := range s.Unused {
		if s.Format == spec.Plan || u.At.File == s.Milestones[0].At.File {
			left[u.Kind] = append(left[u.Kind], u)
		}
	}
	boxes := 0
	for _, m := range s.Work() {
		boxes += len(m.Boxes)
	}
	if tasks := left[spec.TaskEntry]; len(tasks) > max(len(s.Milestones), 1) {
		s.Distrust(tasks[0].At, "%s from here on would be lost, since the plan was read as %s", text.Count(len(tasks), "task"), text.Count(len(s.Work()), "milestone"))
	} else if tasks := left[spec.Checkbox]; s.Format != spec.Plan && len(tasks) > max(boxes, len(s.Milestones)) {
		s.Distrust(tasks[0].At, "%s from here on are in no milestone", text.Count(len(tasks), "task"))
	}
	if criteria := left[spec.NumberedCriterion]; len(criteria) > len(s.Criteria) && s.Format == spec.Plan {
		s.Distrust(criteria[0].At, "%s from here on would not be checked", text.Count(len(criteria), "criterion"))
	}
}

// holdsPlan reports whether doc is the file in which the milestones are looked for.
func holdsPlan(s *spec.Spec, doc *md.Doc) bool {
	return s.Format == spec.Plan || len(s.Milestones) > 0 && s.Milestones[0].At.File == doc.Name
}

// takeTask gives a checkbox to the one milestone of a SPEC that declares none.
func takeTask(s *spec.Spec, at spec.Pos, b md.Block) bool {
	// The first of a longer list say what kind of work it is, and the rest are listed as unused.
	const mostTasks = 200
	if !s.Direct || len(s.Tasks) == mostTasks || strings.EqualFold(filepath.Base(at.File), "acceptance.md") {
		return false
	}
	s.Boxes = append(s.Boxes, spec.Box{At: at, Ticked: b.Ticked})
	first, _, _ := strings.Cut(b.Text, "\n")
	if task := spec.Words(first); !strings.Contains(spec.Words(s.Summary), task) && !slices.Contains(s.Tasks, task) {
		s.Tasks = append(s.Tasks, task)
	}
	return true
}
