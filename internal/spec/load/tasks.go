package load

import (
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/source"
)

// gatherTasks gives a SPEC without milestones the checkboxes that are neither
// in its summary nor among its criteria, so that its one milestone has them.
func gatherTasks(s *spec.Spec) error {
	// The first of a longer list say what kind of work it is, and the author can read the rest.
	const mostTasks = 200
	if !s.Direct {
		return nil
	}
	told := []string{spec.Words(s.Summary)}
	for _, c := range s.Criteria {
		told = append(told, spec.Words(c.Title+"\n"+c.Text))
	}
	for _, name := range s.Files {
		path := filepath.Join(s.Root, name)
		if path == s.ProgressPath || strings.EqualFold(filepath.Base(name), "acceptance.md") {
			continue
		}
		content, err := source.Read(s.Root, path)
		if err != nil {
			return err
		}
		tasks := spec.Checkboxes(content)
		for _, task := range tasks[:min(len(tasks), mostTasks)] {
			declares := func(c spec.Criterion) bool { return strings.HasPrefix(strings.TrimLeft(task, "*_`"), c.ID) }
			if !slices.ContainsFunc(told, func(words string) bool { return strings.Contains(words, task) }) && !slices.ContainsFunc(s.Criteria, declares) {
				s.Tasks = append(s.Tasks, task)
			}
		}
	}
	return nil
}
