package event

import (
	"fmt"
	"time"
)

// The kinds of the events that are also kept on a run's evidence ref.
const (
	KindRunStarted   Kind = "run.started"
	KindFolded       Kind = "milestone.folded"
	KindFinalChecked Kind = "run.final_checked"
)

// RunStarted opens a run. It happens once, however often the run is resumed.
type RunStarted struct {
	Session string `json:"session"`
	Branch  string `json:"branch"`
	// Base is the commit that the branch started from.
	Base string    `json:"base"`
	At   time.Time `json:"at"`
}

func (RunStarted) Kind() Kind { return KindRunStarted }
func (s RunStarted) Line() string {
	return fmt.Sprintf("started %s from %.7s", s.Branch, s.Base)
}

// Folded says that a milestone's work is on the branch, with its evidence.
type Folded struct {
	Milestone string `json:"milestone"`
	// Commit is the branch's new tip, which the results are about. Base is the
	// tip before it; the two are equal when no work was needed.
	Commit  string    `json:"commit"`
	Base    string    `json:"base"`
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	// Results cover the milestone's own criteria and the gates. One that waits
	// for the final commit or for a person is PENDING.
	Results []Result `json:"results"`
	// Reviewed is set when a peer read the diff.
	Reviewed bool   `json:"reviewed,omitempty"`
	Summary  string `json:"summary,omitempty"`
	Handoff  string `json:"handoff,omitempty"`
	// Text is the milestone's as it was judged. Format 1 did not store it.
	Text *MilestoneText `json:"text,omitempty"`
	// LeftOut lists what the author made and the commit lacks, each as "path (reason)".
	LeftOut []string `json:"left_out,omitempty"`
	// UserEdits are the files that the user wrote or accepted since the fold before.
	UserEdits []Edit `json:"user_edits,omitempty"`
}

func (Folded) Kind() Kind     { return KindFolded }
func (f Folded) Line() string { return fmt.Sprintf("folded at %.7s", f.Commit) }

// FinalChecked holds the verdicts of every criterion on the branch's tip.
type FinalChecked struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Results []Result  `json:"results"`
}

func (FinalChecked) Kind() Kind { return KindFinalChecked }
func (f FinalChecked) Line() string {
	settled := 0
	for _, r := range f.Results {
		if r.Verdict.Settled() {
			settled++
		}
	}
	return fmt.Sprintf("final check at %.7s: %d of %d hold", f.Commit, settled, len(f.Results))
}
