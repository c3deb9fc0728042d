package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"lead/internal/record"
	"lead/internal/text"
)

const (
	maxOutput = 2 << 20
	maxDiff   = 64 << 10
	// maxExcerpt bounds a finding's old tests, and their output.
	maxExcerpt = 6 << 10
	// maxListed bounds the tests that a log names one by one.
	maxListed = 2000
)

// finish fills in the evidence, and takes secrets out of every text.
func (v *verification) finish(ctx context.Context, s *subject) Facts {
	f := s.Facts
	e := &f.Evidence
	redact := func(texts ...*string) {
		for _, t := range texts {
			*t = string(v.sites.Redact([]byte(*t)))
		}
	}
	for i := range f.Findings {
		finding := &f.Findings[i]
		redact(&finding.Detail, &finding.OldTests, &finding.Diff)
		finding.OldTests, finding.Diff = text.Clip(finding.OldTests, maxExcerpt), text.Clip(finding.Diff, maxDiff)
		if !strings.Contains(e.JudgeDiff, finding.Diff) {
			e.JudgeDiff += finding.Diff
		}
	}
	if r := s.head; r != nil {
		e.Started, e.Took, e.Output, e.Artifacts, e.OutputDigest = r.started, r.took, r.output, r.artifacts, digest(r.output)
		for _, step := range r.steps {
			e.Steps = append(e.Steps, record.Step{Command: step.Text, Expected: step.Expected(), Exit: step.exit, Verdict: step.verdict})
		}
		e.Detail = r.reused + describeTests(r) + v.describeBase(ctx, s)
		if r.withoutPort {
			e.Detail = "It ran without $PORT, since tests fail when that is set.\n" + e.Detail
		}
	}
	redact(&f.Reason, &e.Claimed, &e.JudgeDiff, &e.Detail)
	e.JudgeDiff = text.Clip(e.JudgeDiff, maxDiff)
	return f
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

// describeBase says how the check went on the base, if it has run there.
func (v *verification) describeBase(ctx context.Context, s *subject) string {
	if v.base() == v.Commit {
		return ""
	}
	base := v.recall(ctx, s.on(v.base()))
	switch {
	case base == nil:
		return ""
	case base.tests().Seen():
		return fmt.Sprintf("On the base %.12s: %s (%s)", v.base(), base.verdict, base.tests().Counts())
	default:
		return fmt.Sprintf("On the base %.12s: %s", v.base(), base.verdict)
	}
}

// digest is equal for outputs that differ only incidentally. Long ones are not
// worth the search, and are taken as they are.
func digest(output []byte) string {
	if len(output) <= 64<<10 {
		output = []byte(steady(string(output)))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(output))
}
