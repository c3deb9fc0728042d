package event

import (
	"fmt"

	"lead/internal/text"
)

// The kinds of the events that concern a run as a whole.
const (
	KindLaunched Kind = "run.launched"
	KindPinned   Kind = "run.pinned"
	KindBound    Kind = "run.bound"
	KindExtended Kind = "run.extended"
	KindAdopted  Kind = "run.adopted"
	KindStopped  Kind = "run.stopped"
)

// Launched says that a process took up the run.
type Launched struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Flags are those that the process was given, quoted for a shell.
	Flags string `json:"flags,omitempty"`
	// Setup names the agent, account, sandbox and limits.
	Setup string `json:"setup,omitempty"`
}

func (Launched) Kind() Kind     { return KindLaunched }
func (l Launched) Line() string { return l.Setup }

// Pinned is the outline of the SPEC whose checks the run now holds to.
type Pinned struct {
	// ID is the id under which the SPEC is run, and Project the folder of its
	// project from the top of the repository.
	ID      string `json:"id,omitempty"`
	Project string `json:"project,omitempty"`
	Title   string `json:"title"`
	// Arg names the SPEC on a command line in the project's root.
	Arg         string `json:"arg"`
	Tier        string `json:"tier"`
	Mode        string `json:"mode"`
	ManagerLead bool   `json:"manager_lead"`
	// Words changes with what the SPEC says, but not with ticks, status lines or white space.
	Words string `json:"words,omitempty"`
	// Digest changes with any edit. It is compared with outlines that have no Words.
	Digest     string            `json:"digest"`
	Milestones []PinnedMilestone `json:"milestones"`
	Criteria   []PinnedCriterion `json:"criteria"`
	Gates      []PinnedCriterion `json:"gates,omitempty"`
	// Lenient is set once the user has allowed known failures, for the rest of the run.
	Lenient bool `json:"lenient,omitempty"`
}

// PinnedMilestone is a milestone in outline.
type PinnedMilestone struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	DependsOn []string `json:"depends_on,omitzero"`
	// CheckFirst marks one that needs an author only if the branch fails its checks.
	CheckFirst bool           `json:"check_first,omitempty"`
	Text       *MilestoneText `json:"text,omitempty"`
}

// MilestoneText is what a run pins of a milestone's text.
type MilestoneText struct {
	// Wording is a digest of its title and words.
	Wording string   `json:"wording,omitempty"`
	Tasks   []string `json:"tasks,omitempty"`
	// Files are the entries of its Files line, sorted.
	Files []string `json:"files,omitempty"`
	// Extension marks a milestone that was added to the run, whose text cannot be edited.
	Extension bool `json:"extension,omitempty"`
}

// PinnedCriterion is a criterion in outline.
type PinnedCriterion struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Milestone   string `json:"milestone"`
	Fingerprint string `json:"fingerprint"`
	Manual      bool   `json:"manual,omitempty"`
	// Text is the words of a manual criterion, which the user is asked to vouch for.
	Text string `json:"text,omitempty"`
}

func (Pinned) Kind() Kind { return KindPinned }
func (p Pinned) Line() string {
	mode := p.Mode
	if p.ManagerLead {
		mode += " (manager-lead)"
	}
	return fmt.Sprintf("pinned %s in %s; tier %s, mode %s",
		text.Count(len(p.Criteria), "criterion"), text.Count(len(p.Milestones), "milestone"), p.Tier, mode)
}

// Bound says what became of one criterion that the binder was asked about.
type Bound struct {
	Criterion string `json:"criterion"`
	// Wording is a digest of the criterion's words. The binder is asked again
	// only when they change.
	Wording string `json:"wording"`
	// Refusal says why the criterion got no check.
	Refusal string `json:"refusal,omitempty"`
	// Guard marks a check that already passes on the base.
	Guard bool `json:"guard,omitempty"`
}

func (Bound) Kind() Kind { return KindBound }
func (b Bound) Line() string {
	switch {
	case b.Refusal != "":
		return fmt.Sprintf("%s is left to the peer: %s", b.Criterion, b.Refusal)
	case b.Guard:
		return b.Criterion + " has a check proposed by a model; it passes on the base, so the peer must agree"
	default:
		return b.Criterion + " has a check proposed by a model"
	}
}

// Extended adds a milestone that the SPEC does not have, after all others.
type Extended struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Criterion, when set, is the id under which the peer judges the change
	// against Text.
	Criterion string `json:"criterion,omitempty"`
	// Check is a script that decides the criterion instead.
	Check string `json:"check,omitempty"`
	// Mends is the commit whose failed audit the milestone answers. Its Text is then an auditor's, and not the user's.
	Mends string `json:"mends,omitempty"`
	// Withdrawn takes back the milestone of this ID, which did not fold.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Answers identifies the review comments and failed checks that it was made from.
	// Text then holds logs too, and only Words are the user's.
	Answers []string `json:"answers,omitempty"`
	Words   []string `json:"words,omitempty"`
}

func (Extended) Kind() Kind { return KindExtended }
func (e Extended) Line() string {
	if e.Withdrawn {
		return fmt.Sprintf("withdrew %s, and left the branch as it was", e.ID)
	}
	return fmt.Sprintf("added %s: %s", e.ID, e.Title)
}

// Adopted says that the user's own commits moved the branch.
type Adopted struct {
	Commit string `json:"commit"`
	Edits  []Edit `json:"edits"`
}

// Edit is a version of a file for which the user vouches.
type Edit struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	// Blob is empty when the file was removed.
	Blob string `json:"blob"`
}

func (Adopted) Kind() Kind { return KindAdopted }
func (a Adopted) Line() string {
	return fmt.Sprintf("adopted your commits up to %.7s (%s)", a.Commit, text.Count(len(a.Edits), "file"))
}

// Status is where a run stands.
type Status string

// The states of a run.
const (
	StatusNew         Status = "new"
	StatusRunning     Status = "running"
	StatusPaused      Status = "paused"
	StatusInterrupted Status = "interrupted"
	StatusBlocked     Status = "blocked"
	StatusHalted      Status = "halted"
	StatusDone        Status = "done"
)

// Stopped says that the process let go of the run.
type Stopped struct {
	Status Status `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Checkpoints are the milestones after which this pause asks for approval.
	Checkpoints []string `json:"checkpoints,omitempty"`
}

func (Stopped) Kind() Kind { return KindStopped }
func (s Stopped) Line() string {
	return text.WithDetail(string(s.Status), s.Reason)
}
