package event

import (
	"fmt"
	"strings"
	"time"

	"lead/internal/text"
)

// The kinds of the events that come after a run is done.
const (
	KindAudited Kind = "run.audited"
	KindLanded  Kind = "run.landed"
)

// Audited is an auditor's scores for one commit, and what the lead makes of
// them. The latest is also kept on the run's evidence ref.
type Audited struct {
	Commit     string      `json:"commit"`
	At         time.Time   `json:"at"`
	Dimensions []Dimension `json:"dimensions"`
	Score      float64     `json:"score"`
	Findings   []Finding   `json:"findings"`
	Passed     bool        `json:"passed"`
	// Reason says why it did not pass.
	Reason string `json:"reason,omitempty"`
	// Report is a path from the project's root.
	Report string `json:"report"`
	// Accepted is the user's reason for merging although it failed.
	Accepted string `json:"accepted,omitempty"`
}

// Dimension is one of the four things that an auditor scores.
type Dimension struct {
	Name     string  `json:"name"`
	Score    float64 `json:"score"`
	Weight   float64 `json:"weight"`
	MustPass bool    `json:"must_pass"`
}

// Finding is a defect that an auditor or a peer found.
type Finding struct {
	Severity string `json:"severity"`
	Text     string `json:"text"`
}

func (f Finding) String() string { return f.Severity + ": " + f.Text }

// Grave reports whether the defect must be mended before merging.
func (f Finding) Grave() bool {
	severity := strings.ToLower(strings.TrimSpace(f.Severity))
	return severity == "critical" || severity == "high"
}

// Blocks reports whether the audit keeps the work from being merged. No audit does not.
func (a *Audited) Blocks() bool { return a != nil && !a.Passed && a.Accepted == "" }

func (Audited) Kind() Kind { return KindAudited }
func (a Audited) Line() string {
	switch {
	case a.Passed:
		return fmt.Sprintf("the audit passed with %.2f", a.Score)
	case a.Accepted != "":
		return fmt.Sprintf("the audit failed with %.2f, and was accepted by the user: %s", a.Score, a.Accepted)
	default:
		return text.WithDetail(fmt.Sprintf("the audit failed with %.2f", a.Score), a.Reason)
	}
}

// Landed says that the work up to Tip reached a branch of the user's, or a pull request.
type Landed struct {
	// Tip is empty in format 1, and then means the run's tip at the time.
	Tip string `json:"tip"`
	// Onto is the user's branch, and Commit its tip afterwards.
	Onto   string `json:"onto,omitempty"`
	Commit string `json:"commit,omitempty"`
	// URL is the pull request.
	URL string `json:"url,omitempty"`
	// Branch is the name under which the work was pushed. With a URL, empty means the run's own.
	Branch string `json:"branch,omitempty"`
}

func (Landed) Kind() Kind { return KindLanded }
func (l Landed) Line() string {
	if l.URL != "" {
		return "pushed to the pull request " + l.URL
	}
	return fmt.Sprintf("landed on %s at %.7s", l.Onto, l.Commit)
}
