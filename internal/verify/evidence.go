package verify

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/record"
	"lead/internal/text"
)

const (
	maxOutput = 2 << 20
	maxSeen   = 4 << 10
	maxDiff   = 64 << 10
	// maxListed bounds the tests that a log names one by one.
	maxListed = 2000
)

// finish fills in what backs a verdict, with secrets taken out.
func (q *inquiry) finish(f *finding) record.Evidence {
	redact := func(s string) string { return string(q.sites.Redact([]byte(s))) }
	e := f.Evidence
	e.Reason, e.Claimed, e.JudgeDiff = redact(e.Reason), redact(e.Claimed), text.Clip(redact(e.JudgeDiff), maxDiff)
	r := f.head
	if r == nil {
		return e
	}
	e.Started, e.Took, e.Output, e.Artifacts = r.started, r.took, r.output, r.artifacts
	e.OutputDigest = digest(r.output)
	if e.Verdict != check.Pass {
		e.Seen = text.Plain(text.Clip(string(r.output), maxSeen))
	}
	for _, s := range r.steps {
		e.Steps = append(e.Steps, record.Step{Command: s.Text, Expected: s.Expected(), Exit: s.exit, Verdict: s.verdict})
	}
	e.Detail = redact(describeTests(r) + f.onBase)
	return e
}

func describeTests(r *run) string {
	report := r.tests()
	if !report.Seen() {
		return ""
	}
	var lines []string
	for _, test := range report.Tests {
		lines = append(lines, fmt.Sprintf("  %-7s %s\n", test.Outcome, text.Line(test.ID(), 300)))
	}
	slices.Sort(lines)
	return fmt.Sprintf("Tests %v: %s\n%s", report.Runners, report.Counts(), strings.Join(lines[:min(len(lines), maxListed)], ""))
}
