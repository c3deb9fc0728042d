// Package recon sends read-only scouts over a codebase and joins their findings
// mechanically. Where scouts disagree it shows both sides, and picks neither.
package recon

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/text"
)

const (
	// maxLenses bounds what recon costs. Further domains share a scout.
	maxLenses = 12
	// leastLenses is the fewest domains with which a run is scouted at all.
	leastLenses = 3
	// maxFindings and maxWidth bound what one scout adds to the report.
	maxFindings = 50
	maxWidth    = 600
)

// Lens is one scout's area.
type Lens struct {
	Name  string `json:"name"`
	Focus string `json:"-"`
	// Domains is empty for a lens on the whole project.
	Domains []string `json:"domains,omitempty"`
}

// Sighting is what one scout brought back.
type Sighting struct {
	Lens
	Findings []role.Finding `json:"findings"`
	Gaps     []string       `json:"gaps"`
	// Failed marks a scout that gave no usable reply. Gaps says why.
	Failed bool `json:"failed,omitempty"`
}

// Report is a whole recon. The zero Report has nothing to say.
type Report struct {
	Question  string     `json:"question"`
	Sightings []Sighting `json:"lenses"`
}

// GeneralLenses returns MoAI's four ways of looking at a question.
func GeneralLenses() []Lens {
	return []Lens{
		{Name: "codebase-precedent", Focus: "The code that the question touches, and how this project has solved similar problems."},
		{Name: "external-docs", Focus: "The libraries, tools and services involved: their versions, and what their docs in this checkout require."},
		{Name: "constraints-risks", Focus: "What could break: callers, stored formats, concurrency, security, CI and platform limits."},
		{Name: "prior-SPEC-memory", Focus: "Earlier SPECs, plans, decision records and changelog entries that bear on the question."},
	}
}

// DomainLenses returns a lens for each domain that a SPEC writes to. Domains share
// one where there are more than the repository is worth scouts.
func DomainLenses(s *spec.Spec, scouts int) []Lens {
	scouts = min(max(scouts, leastLenses), maxLenses)
	domains := s.Shape().Domains
	var lenses []Lens
	for group := range slices.Chunk(domains, max(1, (len(domains)+scouts-1)/scouts)) {
		var planned strings.Builder
		for _, m := range s.Work() {
			if files := filesIn(group, m.Files); len(files) > 0 {
				planned.WriteString("- " + m.ID + " (" + m.Title + "): " + strings.Join(files, ", ") + "\n")
			}
		}
		name := strings.Join(group, ", ")
		if name == "." {
			name = "the project's root"
		}
		focus := "The code there, its tests and its callers. The plan will write:\n" + text.Clip(planned.String(), 4000)
		lenses = append(lenses, Lens{Name: name, Focus: focus, Domains: group})
	}
	return lenses
}

func filesIn(domains, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(domains, spec.Domain(file)) })
}

// signals are facts about the whole project, so that two values are a real disagreement.
func signals() []role.Signal {
	return []role.Signal{
		{Name: "language-version", Meaning: "the main language and the version that the project requires"},
		{Name: "build-command", Meaning: "the command that builds the whole project"},
		{Name: "test-command", Meaning: "the command that runs all tests"},
		{Name: "test-framework", Meaning: "the library that tests are written with"},
		{Name: "lint-command", Meaning: "the command that lints or type-checks"},
	}
}

// Run puts the question to one scout for each lens, five at a time. A scout
// that fails is a gap in the report.
func Run(ctx context.Context, c *crew.Crew, commit, question string, lenses []Lens) (Report, error) {
	report := Report{Question: question, Sightings: make([]Sighting, len(lenses))}
	scouts, ctx := errgroup.WithContext(ctx)
	scouts.SetLimit(config.MaxParallel)
	for i, lens := range lenses {
		scouts.Go(func() error {
			brief := role.ScoutBrief{Question: question, Signals: signals(), Lens: lens.Name, Focus: lens.Focus}
			answer, err := crew.ReadOnly[role.ScoutReply](ctx, c, commit, crew.Call{Brief: brief, Lens: lens.Name}, nil)
			report.Sightings[i] = sighting(lens, answer)
			return err
		})
	}
	return report, scouts.Wait()
}

func sighting(lens Lens, answer crew.Answer[role.ScoutReply]) Sighting {
	s := Sighting{Lens: lens, Findings: []role.Finding{}, Gaps: []string{}}
	if answer.Fault != "" {
		s.Failed, s.Gaps = true, []string{"the scout " + text.Line(answer.Fault, maxWidth)}
		return s
	}
	reply := answer.Reply
	line := func(v role.Value) role.Value { return role.Value(text.Line(string(v), maxWidth)) }
	for _, f := range reply.Findings[:min(len(reply.Findings), maxFindings)] {
		s.Findings = append(s.Findings, role.Finding{
			Signal: text.Line(f.Signal, 100), Value: line(f.Value), Evidence: line(f.Evidence),
		})
	}
	for _, gap := range reply.Gaps[:min(len(reply.Gaps), maxFindings)] {
		s.Gaps = append(s.Gaps, text.Line(gap, maxWidth))
	}
	if more := len(reply.Findings) - maxFindings; more > 0 {
		s.Gaps = append(s.Gaps, text.Count(more, "further finding")+" left out")
	}
	return s
}
