// Package spec is the one model into which every on-disk format is read: a
// goal, milestones, and the criteria that say when each is done.
package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Home is the folder of MoAI's SPECs, and of those that the lead writes, from the project's root.
const Home = ".moai/specs"

// Format names the tool whose layout a SPEC follows.
type Format string

// The formats that can be read.
const (
	MoAI     Format = "moai"
	SpecKit  Format = "spec-kit"
	Kiro     Format = "kiro"
	OpenSpec Format = "openspec"
	Plan     Format = "plan"
)

// Tier is the size class of a SPEC. At M and L a peer reviews every milestone.
type Tier string

// A SPEC that names no tier is TierL.
const (
	TierS Tier = "S"
	TierM Tier = "M"
	TierL Tier = "L"
)

// Labels are what a SPEC's front matter says for the names of its branch, commits and pull request.
type Labels struct {
	// Type is that of Conventional Commits, such as "fix".
	Type string
	// Ticket is a key in a tracker, such as "SHOP-12".
	Ticket string
	// Issue is the number or URL of the issue that the pull request closes.
	Issue string
}

// Pos is a line of a file, which is named relative to the project root.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Spec is a piece of work as the lead understood it. Its own id and those of
// its milestones and criteria are safe in file names and git refs.
type Spec struct {
	ID, Title string
	Format    Format
	Tier      Tier
	Labels    Labels
	// Root is the project's root, and Path the SPEC's folder or plan file. Both are absolute.
	Root, Path string
	// Files are the SPEC's own files, relative to Root.
	Files []string
	// These are absolute. The files may not exist yet.
	ProgressPath, ChecksPath, RevisionsPath string
	// Summary is the goal, in a few paragraphs.
	Summary string
	// Goal is that on one line. With Assumptions and Questions, which the plan
	// leaves open, it is what a user approves.
	Goal                   string
	Assumptions, Questions []string
	// Constraints and Requirements are the Markdown, outside any milestone, that
	// binds all of them. Each is cut to a size that every brief can carry.
	Constraints, Requirements string
	// Revisions are the changes that the user asked for after the work was done.
	Revisions []string
	// Completed means that the SPEC's status says its work is done.
	Completed bool
	// Direct means that no milestones are declared, so the work is done as one.
	Direct bool
	// Sweeping means that the milestones are shards of one mechanical change.
	Sweeping bool
	// Milestones are in document order, except that each follows those it depends on.
	Milestones []Milestone
	Criteria   []Criterion
	// Tasks are the checkboxes of a direct SPEC that Summary does not hold.
	Tasks []string
	// Body is what a single plan without milestones says beside its criteria, and Boxes are those of its Tasks.
	Body  string
	Boxes []Box
	// Mentioned lists files that the plan names outside any milestone.
	Mentioned []string
	// Warnings are what the user should know about how the SPEC was read.
	Warnings []Doubt
	// Unused are the parts of the plan, or of its Source, that no milestone or criterion holds.
	Unused []Unused
	// Background is all the rest: with the goal, the milestones, the criteria and Unused, it covers every line.
	Background []Unused
	// Unclear are the reasons to distrust the whole reading. With any, no run starts.
	Unclear []Doubt
	// Source is nil unless a planner converted a document. LeftOut is what the
	// SPEC expressly omits of it, and Added are the ids that cite none of its lines.
	Source         *Source
	LeftOut, Added []string
}

// Milestone is what one author is asked to do.
type Milestone struct {
	ID, Title, Text string
	// DependsOn is the previous milestone unless the plan says otherwise.
	DependsOn []string
	// Files are the ones it is to write, and Criteria the ones it names.
	Files, Criteria []string
	// Listed are the entries of its "Files:" line, and nil without one. Unlike
	// the files that its prose happens to name, they permit changes to tests.
	Listed []string
	// Checkpoint means that the plan asks for a person's approval after it.
	Checkpoint bool
	// Model is the one that its first author is to use, if the plan names any.
	Model string
	// Boxes are the checkboxes of its tasks.
	Boxes []Box
	// SourceLines are the lines of the SPEC's Source that it stands for.
	SourceLines string
	At          Pos
}

// Box is the checkbox of a task.
type Box struct {
	At     Pos
	Ticked bool
}

// Ticked reports whether the plan says that all of m's tasks are done.
func (m Milestone) Ticked() bool {
	return len(m.Boxes) > 0 && !slices.ContainsFunc(m.Boxes, func(b Box) bool { return !b.Ticked })
}

// directMilestone is the id under which a SPEC without milestones is done.
const directMilestone = "M1"

// Work returns the milestones to carry out: the declared ones, or the single
// M1 of a direct SPEC.
func (s *Spec) Work() []Milestone {
	if !s.Direct {
		return s.Milestones
	}
	whole := Milestone{ID: directMilestone, Title: s.Title, Text: s.Summary, Files: s.Mentioned, Boxes: s.Boxes}
	if s.Body != "" {
		whole.Text = s.Body
	} else if len(s.Tasks) > 0 {
		whole.Text += "\n\n- [ ] " + strings.Join(s.Tasks, "\n- [ ] ")
	}
	for _, c := range s.Criteria {
		whole.Criteria = append(whole.Criteria, c.ID)
	}
	return []Milestone{whole}
}

// CriteriaOf returns the criteria that belong to a milestone.
func (s *Spec) CriteriaOf(milestone string) []Criterion {
	var owned []Criterion
	for i := range s.Criteria {
		if s.Criteria[i].Milestone == milestone {
			owned = append(owned, s.Criteria[i])
		}
	}
	return owned
}

// Criterion finds a criterion by its id.
func (s *Spec) Criterion(id string) (Criterion, bool) {
	i := slices.IndexFunc(s.Criteria, func(c Criterion) bool { return c.ID == id })
	if i < 0 {
		return Criterion{}, false
	}
	return s.Criteria[i], true
}
