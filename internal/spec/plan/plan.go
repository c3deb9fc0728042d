// Package plan reads a single Markdown plan. Each "Task N", or else each checkbox, is a milestone with
// one criterion: its steps are done, and the plan's validation commands pass.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/acceptance"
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
	source.ReadFrontmatter(s, doc)
	tasks := findTasks(doc)
	own := acceptance.Criteria(s, doc)
	listed := listedCriteria(doc, tasks, own)
	if len(listed) > 0 && isBesideTaskList(doc, tasks) {
		tasks = nil
	}
	if len(tasks)+len(own)+len(listed) == 0 {
		tasks = checklist(s, doc)
	}
	outline.Milestones(s, doc, tasks)
	outline.NeedTasks(s)
	if len(tasks) == 0 {
		weighCriteria(s, doc, listed)
		weighMentions(s, doc, own)
	} else {
		weighTasks(s, doc, tasks)
		weighSeries(s, doc, tasks)
	}
	section := validationSection(doc, tasks)
	validation := asCommands(section)
	final := verification(doc, tasks, validation)
	if needsAllTasks(section, tasks) {
		validation, final = nil, slices.Concat(section, final)
	}
	// With tasks, and no criteria but a plain list, each task answers for itself and for the validation commands.
	if own = withListed(own, listed); len(own) == len(listed) && len(tasks) > 0 {
		addTaskCriteria(s, tasks, validation, false)
		for _, f := range own {
			s.Criteria = append(s.Criteria, f.Criterion)
		}
	} else {
		acceptance.Assign(s, own, doc)
		addTaskCriteria(s, tasks, nil, true)
		addValidation(s, doc, validation)
	}
	addVerification(s, doc, final)
	return nil
}
