package stage

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"lead/internal/role"
	"lead/internal/text"
)

const (
	// passMark is for the weighted score.
	passMark = 0.85
	// mustPassMark is for functionality and security, each on its own.
	mustPassMark = 0.75
)

// Audit is an auditor's scores for one commit, and what the lead makes of them.
type Audit struct {
	Commit     string        `json:"commit"`
	At         time.Time     `json:"at"`
	Dimensions []Dimension   `json:"dimensions"`
	Score      float64       `json:"score"`
	Findings   []role.Defect `json:"findings"`
	Passed     bool          `json:"passed"`
	// Reason says why it did not pass.
	Reason string `json:"reason,omitempty"`
	// Report is a path from the project's root.
	Report string `json:"report"`
}

// Dimension is one of the four things that are scored.
type Dimension struct {
	Name     string  `json:"name"`
	Score    float64 `json:"score"`
	Weight   float64 `json:"weight"`
	MustPass bool    `json:"must_pass"`
}

// weigh applies MoAI's weights and pass rule.
func weigh(reply role.AuditorReply) Audit {
	s := reply.Scores
	a := Audit{Findings: append([]role.Defect{}, reply.Findings...), Dimensions: []Dimension{
		{"functionality", *s.Functionality, 0.40, true},
		{"security", *s.Security, 0.25, true},
		{"craft", *s.Craft, 0.20, false},
		{"consistency", *s.Consistency, 0.15, false},
	}}
	var reasons []string
	for _, d := range a.Dimensions {
		a.Score += d.Score * d.Weight
		if d.Score == 0 || d.MustPass && d.Score < mustPassMark {
			reasons = append(reasons, fmt.Sprintf("%s scores %.2f", d.Name, d.Score))
		}
	}
	if i := slices.IndexFunc(a.Findings, role.Defect.Grave); i >= 0 {
		reasons = append(reasons, text.Line(a.Findings[i].Severity+": "+a.Findings[i].Text, 300))
	}
	if a.Score = math.Round(a.Score*1000) / 1000; a.Score < passMark {
		reasons = append(reasons, fmt.Sprintf("the weighted score is below %.2f", passMark))
	}
	a.Passed, a.Reason = len(reasons) == 0, strings.Join(reasons, "; ")
	return a
}

// Line says in words how the audit went.
func (a Audit) Line() string {
	if a.Passed {
		return fmt.Sprintf("the audit passed with %.2f", a.Score)
	}
	return fmt.Sprintf("the audit failed with %.2f: %s", a.Score, a.Reason)
}

func (a Audit) markdown() string {
	verdict := "FAIL"
	if a.Passed {
		verdict = "PASS"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "## Evaluation Report\n\nOverall Verdict: %s\n\nAt commit %s, %s.\n\n", verdict, a.Commit, text.Cell(a.Line()))
	b.WriteString(text.TableHead("Dimension", "Weight", "Score"))
	for _, d := range a.Dimensions {
		fmt.Fprintf(&b, "| %s | %.0f%% | %.2f |\n", d.Name, 100*d.Weight, d.Score)
	}
	b.WriteString("\n### Findings\n\n")
	for _, f := range a.Findings {
		fmt.Fprintf(&b, "- %s\n", text.Cell(f.Severity+": "+f.Text))
	}
	if len(a.Findings) == 0 {
		b.WriteString("none\n")
	}
	return b.String()
}
