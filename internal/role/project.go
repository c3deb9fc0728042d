package role

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lead/internal/spec"
	"lead/internal/text"
)

// What a project may add to every request, in bytes.
const (
	guideLimit  = 32 << 10
	skillsLimit = 4 << 10
)

// Project is what every agent is told about where it works.
type Project struct {
	Guides []Guide
	Skills []Skill
	// Spec is nil for work that has none yet.
	Spec *spec.Spec
}

// Guide is a file of instructions for coding agents.
type Guide struct {
	Name, Text string
}

// Skill is a file that an agent may read on demand.
type Skill struct {
	Path, Description string
}

// ReadProject finds the guides and skills in a project's files. What cannot be
// read is left out, as it would be for an agent that the user started.
func ReadProject(files fs.FS, s *spec.Spec) Project {
	return Project{Guides: withImports(files, readGuides(files)), Skills: readSkills(files), Spec: s}
}

func readGuides(files fs.FS) []Guide {
	var guides []Guide
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"} {
		data, _ := fs.ReadFile(files, name)
		body := strings.TrimSpace(text.Decode(data))
		if title, _, _ := strings.Cut(body, "\n"); strings.Contains(title, "MoAI Execution Directive") {
			body = "This file tells an orchestrator how to delegate, which is not your job. Search it only for the project's own conventions."
		}
		if body != "" && !slices.ContainsFunc(guides, func(g Guide) bool { return g.Text == body }) {
			guides = append(guides, Guide{name, body})
		}
	}
	for i := range guides {
		guides[i].Text = text.Clip(guides[i].Text, guideLimit)
	}
	return guides
}

func readSkills(files fs.FS) []Skill {
	claude, _ := fs.Glob(files, ".claude/skills/*/SKILL.md")
	agents, _ := fs.Glob(files, ".agents/skills/*/SKILL.md")
	paths := slices.Concat(claude, agents)
	// MoAI installs dozens of skills, which must not crowd out the project's own.
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(skillRank(a), skillRank(b)) })

	var skills []Skill
	size := 0
	for _, p := range paths {
		data, _ := fs.ReadFile(files, p)
		skill := Skill{p, text.Line(skillDescription(text.Decode(data)), 140)}
		if size += len(skill.Path) + len(skill.Description); size > skillsLimit {
			break
		}
		skills = append(skills, skill)
	}
	return skills
}

func skillRank(file string) int {
	if strings.HasPrefix(path.Base(path.Dir(file)), "moai") {
		return 1
	}
	return 0
}

func skillDescription(body string) string {
	var front struct{ Description string }
	matter, _, _ := strings.Cut(strings.TrimPrefix(body, "---\n"), "\n---")
	if yaml.Unmarshal([]byte(matter), &front) != nil || front.Description == "" {
		return "(no description)"
	}
	return front.Description
}
