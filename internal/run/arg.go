package run

import (
	"cmp"
	"path/filepath"

	"mvdan.cc/sh/v3/shell"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// SpecOf reads the SPEC that a run pinned, as it now is in the user's checkout.
func SpecOf(p *project.Project, plan event.Pinned) (*spec.Spec, error) {
	words, err := shell.Fields(plan.Arg, func(string) string { return "" })
	if err != nil || len(words) != 1 {
		return nil, problem.Input("the run does not say where its SPEC is").Fix("name it: lead status SPEC")
	}
	if plan.Project != "" && plan.Project != record.ProjectOf(p.Repo) {
		return nil, problem.Input("the run belongs to the project in %s", plan.Project).Fix("cd %s", text.ShellWord(filepath.Join(p.Repo.Top, plan.Project)))
	}
	s, err := load.Spec(p.Root, words[0])
	if err == nil {
		s.ID = cmp.Or(plan.ID, s.ID)
	}
	return s, err
}

// Arg returns the word that names a SPEC on a command line in the project's root.
func Arg(s *spec.Spec) string {
	path, err := filepath.Rel(s.Root, s.Path)
	if err != nil || path == filepath.Join(spec.Home, s.ID) {
		return s.ID
	}
	if !filepath.IsLocal(path) {
		path = s.Path
	}
	return text.ShellWord(path)
}
