package mcp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/view"
	"lead/internal/text"
)

type showInput struct {
	Spec      string `json:"spec,omitempty" jsonschema:"a SPEC's id, or its path from the project's root"`
	Milestone string `json:"milestone,omitempty" jsonschema:"show this milestone's checks"`
}

func (s *Server) show(_ context.Context, in showInput, r *reply) error {
	if in.Spec == "" {
		paths := load.All(s.Root)
		r.say("%s in %s.", text.Count(len(paths), "SPEC"), s.Root)
		list(r, paths, 3*maxItems, "look in the same folders", func(path string) { r.say("%s", s.relative(path)) })
		return nil
	}
	found, err := load.Spec(s.Root, in.Spec)
	if err == nil {
		err = s.requireOwn(in.Spec, found)
	}
	if err != nil {
		return err
	}
	if in.Milestone != "" {
		return r.checks(found, in.Milestone)
	}
	s.outline(found, r)
	return nil
}

func (s *Server) relative(path string) string {
	return strings.TrimPrefix(path, s.Root+string(filepath.Separator))
}

func (s *Server) outline(found *spec.Spec, r *reply) {
	shown := view.Of(found)
	kinds := map[spec.Kind]int{}
	for _, c := range shown.Criteria {
		kinds[c.Kind]++
	}
	r.say("%s %s, in %s", found.ID, r.quote(found.Title, 100), s.relative(found.Path))
	r.say("Tier %s, %s, %s: %d mechanical, %d judged, %d unbound.", found.Tier, text.Count(len(found.Work()), "milestone"),
		text.Count(len(found.Criteria), "criterion"), kinds[spec.Mechanical], kinds[spec.Judged], kinds[spec.Unbound])
	command := "lead show " + run.Arg(found)
	if found.Goal != "" {
		r.say("Goal: %s", r.quote(found.Goal, maxLineWidth))
	}
	list(r, found.Assumptions, 5, command, func(line string) { r.say("Assumes: %s", r.quote(line, maxLineWidth)) })
	list(r, found.Questions, 5, command, func(line string) { r.say("Open question: %s", r.quote(line, maxLineWidth)) })
	list(r, found.LeftOut, 3, command, func(line string) { r.say("Left out of its source: %s", r.quote(line, maxLineWidth)) })
	list(r, found.Unused, 3, command, func(u spec.Unused) { r.say("Not used: %s", r.quote(u.String(), maxLineWidth)) })
	list(r, shown.Warnings, 3, command, func(warning string) { r.say("Warning: %s", r.quote(warning, maxLineWidth)) })
	list(r, found.Work(), maxItems, command, func(m spec.Milestone) {
		r.say("%s %s: %s", m.ID, r.quote(m.Title, 80), text.Count(len(found.CriteriaOf(m.ID)), "criterion"))
	})
}

func (r *reply) checks(found *spec.Spec, milestone string) error {
	work := found.Work()
	i := slices.IndexFunc(work, func(m spec.Milestone) bool { return strings.EqualFold(m.ID, milestone) })
	if i < 0 {
		return problem.Input("%s has no milestone %q", found.ID, milestone).Fix("call show without one, to list them")
	}
	m := work[i]
	r.say("%s %s", m.ID, r.quote(m.Title, 100))
	if len(m.Files) > 0 {
		r.say("Files: %s", r.quote(strings.Join(m.Files, ", "), maxLineWidth))
	}
	criteria := slices.DeleteFunc(view.Of(found).Criteria, func(c view.Criterion) bool { return c.Milestone != m.ID })
	list(r, criteria, maxItems, "lead show "+run.Arg(found), func(c view.Criterion) {
		r.say("%s %s: %s, at %s", c.ID, r.quote(c.Title, 100), c.Kind, c.At)
		list(r, c.Checks, 4, c.At.String(), func(check view.Check) {
			r.say("  runs %s, expects %s", r.quote(check.Command, maxLineWidth), r.quote(check.Expect, 100))
		})
	})
	return nil
}
