package stage

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/text"
)

const (
	// passMark is for the weighted score.
	passMark = 0.85
	// mustPassMark is for functionality and security, each on its own.
	mustPassMark = 0.75
)

// weigh applies MoAI's weights and pass rule.
func weigh(reply role.AuditorReply) event.Audited {
	s := reply.Scores
	a := event.Audited{Findings: []event.Finding{}, Dimensions: []event.Dimension{
		{Name: "functionality", Score: *s.Functionality, Weight: 0.40, MustPass: true},
		{Name: "security", Score: *s.Security, Weight: 0.25, MustPass: true},
		{Name: "craft", Score: *s.Craft, Weight: 0.20},
		{Name: "consistency", Score: *s.Consistency, Weight: 0.15},
	}}
	for _, defect := range reply.Findings {
		a.Findings = append(a.Findings, event.Finding(defect))
	}
	var reasons []string
	for _, d := range a.Dimensions {
		a.Score += d.Score * d.Weight
		if d.Score == 0 || d.MustPass && d.Score < mustPassMark {
			reasons = append(reasons, fmt.Sprintf("%s scores %.2f", d.Name, d.Score))
		}
	}
	if i := slices.IndexFunc(a.Findings, event.Finding.Grave); i >= 0 {
		reasons = append(reasons, text.Line(a.Findings[i].String(), 300))
	}
	if a.Score = math.Round(a.Score*1000) / 1000; a.Score < passMark {
		reasons = append(reasons, fmt.Sprintf("the weighted score is below %.2f", passMark))
	}
	a.Passed, a.Reason = len(reasons) == 0, strings.Join(reasons, "; ")
	return a
}

func auditReport(a event.Audited) string {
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
		fmt.Fprintf(&b, "- %s\n", text.Cell(f.String()))
	}
	if len(a.Findings) == 0 {
		b.WriteString("none\n")
	}
	return b.String()
}
