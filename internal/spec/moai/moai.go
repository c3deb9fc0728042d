// Package moai reads a MoAI SPEC: a folder with spec.md, plan.md and acceptance.md.
package moai

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/acceptance"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// Read fills s from the folder s.Path.
func Read(s *spec.Spec) error {
	docs, err := source.OpenAll(s, "spec.md", "plan.md", "acceptance.md")
	if err != nil {
		return err
	}
	main, plan, accept := docs[0], docs[1], docs[2]
	title, _ := main.Field("title")
	s.Title = cmp.Or(title, md.Caption(strings.TrimPrefix(main.Title(), s.ID)), plan.Title())
	s.Summary = source.Summary(main)
	source.ReadFrontmatter(s, main)
	mode, _ := main.Field("lead_mode")
	s.Sweeping = mode == string(spec.Sweep)
	outline.Milestones(s, plan, outline.Find(plan, outline.ByGoal))
	acceptance.Assign(s, criteria(s, main, accept), plan, accept)
	return nil
}

// criteria come from acceptance.md, or from spec.md if only that has AC ids.
func criteria(s *spec.Spec, main, accept *md.Doc) []acceptance.Found {
	if found := acceptance.Criteria(s, accept); len(found) > 0 {
		warnOfStrays(s, found, main)
		return found
	}
	scenarios := acceptance.Scenarios(s, accept)
	if found := acceptance.Criteria(s, main); len(found) > 0 {
		// Scenarios retell those criteria, but a command among them is not to be lost.
		return append(found, slices.DeleteFunc(scenarios, func(f acceptance.Found) bool { return len(f.Scripts) == 0 })...)
	}
	if len(scenarios) == 0 {
		scenarios = acceptance.Scenarios(s, main)
	}
	if len(scenarios) == 0 {
		scenarios = acceptance.Unnumbered(accept, accept.Blocks)
	}
	if len(scenarios) == 0 {
		return acceptance.Unnumbered(main, main.Section("acceptance", "수용 기준", "수락 기준", "인수 기준", "인수 조건"))
	}
	return scenarios
}

// warnOfStrays names criteria that spec.md has and acceptance.md lacks.
func warnOfStrays(s *spec.Spec, found []acceptance.Found, main *md.Doc) {
	index := ids.NewIndex("AC")
	for _, f := range found {
		index.Add(f.ID)
	}
	strays := slices.DeleteFunc(acceptance.IDs(main), func(id string) bool {
		return index.Resolve(id) != "" || index.HasChildren(id) || !index.HasFamily(id)
	})
	if len(strays) > 0 {
		s.Warn(spec.Pos{File: main.Name}, "%s will not be checked, because acceptance.md decides and lacks it", strings.Join(slices.Compact(strays), ", "))
	}
}
