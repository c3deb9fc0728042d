// Package view is the JSON form of a SPEC, as `lead show` and the other surfaces give it.
package view

import (
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
)

// Spec is what the lead understood of a SPEC. Its lists are never null.
type Spec struct {
	ID          string      `json:"id"`
	Title       string      `json:"title"`
	Goal        string      `json:"goal"`
	Assumptions []string    `json:"assumptions"`
	Questions   []string    `json:"questions"`
	Revisions   []string    `json:"revisions"`
	Format      spec.Format `json:"format"`
	Tier        spec.Tier   `json:"tier"`
	Mode        spec.Mode   `json:"mode"`
	// Coordinator is "manager-lead" or null.
	Coordinator *string     `json:"coordinator"`
	FileCount   int         `json:"file_count"`
	Domains     []string    `json:"domains"`
	Milestones  []Milestone `json:"milestones"`
	Criteria    []Criterion `json:"criteria"`
	Warnings    []string    `json:"warnings"`
	// Unused are the parts of the plan that no milestone or criterion holds.
	Unused []spec.Unused `json:"unused"`
	// Background is all else that nothing will check.
	Background []spec.Unused `json:"background"`
	// Doubtful means that no run will start on this reading. Warnings say why.
	Doubtful bool `json:"doubtful"`
	// Source is null unless a planner converted a document.
	Source  *spec.Source `json:"source"`
	LeftOut []string     `json:"left_out"`
}

// Milestone is a milestone as the plan declares it.
type Milestone struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	DependsOn   []string `json:"depends_on"`
	Files       []string `json:"files"`
	Criteria    []string `json:"criteria"`
	Checkpoint  bool     `json:"checkpoint"`
	Model       string   `json:"model,omitempty"`
	Ticked      bool     `json:"ticked"`
	SourceLines string   `json:"source_lines,omitempty"`
	At          spec.Pos `json:"at"`
}

// Criterion is a criterion with what will be run for it.
type Criterion struct {
	ID          string          `json:"id"`
	Title       string          `json:"title"`
	Milestone   string          `json:"milestone"`
	Kind        spec.Kind       `json:"kind"`
	Commands    []string        `json:"commands"`
	Checks      []Check         `json:"checks"`
	Unread      []string        `json:"unread"`
	Omitted     []spec.Omission `json:"omitted"`
	Origin      string          `json:"origin"`
	Timing      string          `json:"timing"`
	Manual      bool            `json:"manual"`
	Unassigned  bool            `json:"unassigned"`
	SourceLines string          `json:"source_lines,omitempty"`
	At          spec.Pos        `json:"at"`
	// Fingerprint changes when what the criterion demands does.
	Fingerprint string `json:"fingerprint"`
}

// Check is one statement, and in words what it must do.
type Check struct {
	Command string   `json:"command"`
	Expect  string   `json:"expect"`
	At      spec.Pos `json:"at"`
	// Concerns are the reasons to doubt that it is a check as it stands.
	Concerns []string `json:"concerns,omitempty"`
}

// Of returns the view of s.
func Of(s *spec.Spec) Spec {
	shape := s.Shape()
	v := Spec{ID: s.ID, Title: s.Title, Format: s.Format, Tier: s.Tier, Mode: s.Mode(), FileCount: shape.Files, Domains: list(shape.Domains),
		Milestones: []Milestone{}, Criteria: []Criterion{}, Warnings: []string{},
		Goal: s.Goal, Assumptions: list(s.Assumptions), Questions: list(s.Questions), Revisions: list(s.Revisions),
		Unused: list(s.Unused), Background: list(s.Background), Doubtful: len(s.Unclear) > 0, Source: s.Source, LeftOut: list(s.LeftOut)}
	if shape.ManagerLead() {
		v.Coordinator = new("manager-lead")
	}
	for _, warning := range s.Warnings {
		v.Warnings = append(v.Warnings, warning.String())
	}
	if len(s.Criteria) == 0 {
		v.Warnings = append(v.Warnings, "no acceptance criteria were found in "+strings.Join(s.Files, ", ")+", so nothing can be shown to hold; have a planner write them: "+s.ConvertCommand())
	}
	for _, doubt := range s.Unclear {
		v.Warnings = append(v.Warnings, doubt.String()+"; no run will start on this reading, so have a planner read it: "+s.ConvertCommand())
	}
	for _, m := range s.Milestones {
		v.Milestones = append(v.Milestones, Milestone{m.ID, m.Title, list(m.DependsOn), list(m.Files), list(m.Criteria), m.Checkpoint, m.Model, m.Ticked(), m.SourceLines, m.At})
	}
	for _, c := range s.Criteria {
		v.Criteria = append(v.Criteria, criterion(c))
	}
	return v
}

func criterion(c spec.Criterion) Criterion {
	v := Criterion{ID: c.ID, Title: c.Title, Milestone: c.Milestone, Kind: c.Kind(), Commands: []string{}, Checks: []Check{},
		Unread: list(c.Unread), Omitted: list(c.Omitted), Origin: c.Origin.String(), Timing: c.Timing.String(),
		Manual: c.Manual, Unassigned: c.Unassigned, SourceLines: c.SourceLines, At: c.At, Fingerprint: c.Fingerprint()}
	for i, script := range c.Scripts {
		concerns := concernsByLine(script, v.Kind)
		for _, statement := range script.Statements {
			v.Commands = append(v.Commands, statement.Text)
			v.Checks = append(v.Checks, Check{statement.Text, statement.Expected(), c.Where(i, statement.Line), concerns[statement.Line]})
		}
	}
	return v
}

func concernsByLine(script check.Script, kind spec.Kind) map[int][]string {
	concerns := map[int][]string{}
	for _, flaw := range script.Flaws() {
		// A command that cannot fail does no harm where the peer reads its output.
		if flaw.Kind != check.CannotFail || kind == spec.Mechanical {
			concerns[flaw.Line] = append(concerns[flaw.Line], flaw.Text)
		}
	}
	if script.NeedsServer() {
		line := script.Statements[0].Line
		concerns[line] = append(concerns[line], "the check needs a server that it does not start")
	}
	return concerns
}

// list copies items to a slice that is not nil.
func list[T any](items []T) []T { return append([]T{}, items...) }
