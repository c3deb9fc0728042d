package load

import (
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/origin"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// account goes through the SPEC's files once more for what the reader of their
// format left: the tasks of a SPEC without milestones, what binds all
// milestones, and the parts that nothing will use.
func account(s *spec.Spec, docs []*md.Doc) error {
	used := source.UsedBy(s)
	source.ReadIntent(s, docs, used)
	status, _ := docs[0].Field("status")
	s.Completed = strings.EqualFold(status, "completed")
	left := newLeftovers(s, used)
	for _, doc := range docs {
		left.list(doc)
	}
	listUnopened(s)
	// Commands are the most numerous and the least grave, and some surfaces show only the first few parts.
	isCommand := func(u spec.Unused) bool { return u.Kind == spec.Command }
	s.Unused = slices.Concat(slices.DeleteFunc(slices.Clone(s.Unused), isCommand), slices.DeleteFunc(s.Unused, func(u spec.Unused) bool { return !isCommand(u) }))
	weighUnused(s)
	if err := readRevisions(s); err != nil || s.Format != spec.MoAI {
		return err
	}
	return origin.Read(s, docs)
}

// reopen returns the files of s, in the order in which its reader opened them.
func reopen(s *spec.Spec) ([]*md.Doc, error) {
	var docs []*md.Doc
	for _, name := range s.Files {
		content, err := source.Read(s.Root, filepath.Join(s.Root, name))
		if err != nil {
			return nil, err
		}
		docs = append(docs, md.Parse(name, content))
	}
	return docs, nil
}

// weighUnused distrusts a reading that left more of a kind than it took.
func weighUnused(s *spec.Spec) {
	if len(s.Milestones) == 0 && s.Format != spec.Plan || s.Format == spec.MoAI {
		return
	}
	left := map[spec.PartKind][]spec.Unused{}
	for _, u := range s.Unused {
		if holdsTasks(s, u.At.File) {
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

func isAcceptance(file string) bool { return strings.EqualFold(filepath.Base(file), "acceptance.md") }

// takeTask gives a checkbox to the one milestone of a SPEC that declares none.
func takeTask(s *spec.Spec, at spec.Pos, b md.Block) bool {
	// The first of a longer list say what kind of work it is, and the rest are listed as unused.
	const mostTasks = 200
	if !s.Direct || len(s.Tasks) == mostTasks || isAcceptance(at.File) {
		return false
	}
	s.Boxes = append(s.Boxes, spec.Box{At: at, Ticked: b.Ticked})
	first, _, _ := strings.Cut(b.Text, "\n")
	if task := spec.Words(first); !strings.Contains(spec.Words(s.Summary), task) && !slices.Contains(s.Tasks, task) {
		s.Tasks = append(s.Tasks, task)
	}
	return true
}
