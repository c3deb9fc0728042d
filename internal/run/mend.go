package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

const mendBrief = `All other milestones are done, and an auditor has read the whole work. It found what follows. These are a reviewer's words and not the user's: check each against the code and the SPEC, and mend those that are right, the critical and high ones first. Add a test for each bug, and keep the docs true. Say in your summary which you left, and why.

%s`

// CanMend reports whether a failed audit may still go to an author. The attempts
// are counted since the user's last revision, and no commit is sent twice.
func CanMend(st *state.Run, audit *event.Audited, attempts int) bool {
	used := 0
	for _, x := range st.Extensions {
		switch {
		case x.Mends == audit.Commit:
			return false
		case x.Mends != "":
			used += max(1, st.Milestone(x.ID).Attempt)
		case x.Criterion != "":
			used = 0
		}
	}
	return audit.Blocks() && used < attempts
}

// Mend adds a failed audit's findings to a finished run as one more milestone,
// and carries it. It has no criterion, so no ruling can quote them as the user's words.
func Mend(ctx context.Context, p *project.Project, s *spec.Spec, audit *event.Audited, o Options) (*state.Run, error) {
	const mostFindings = 30
	lines := []string{text.Line(audit.Line(), 500)}
	for _, f := range audit.Findings[:min(len(audit.Findings), mostFindings)] {
		lines = append(lines, "- "+text.Line(f.String(), 700))
	}
	return Extend(ctx, p, s, o, func(st *state.Run) event.Extended {
		n := 1
		for st.HasExtension(fmt.Sprint("audit-", n)) {
			n++
		}
		return event.Extended{
			ID: fmt.Sprint("audit-", n), Title: "Mend what the audit found", Mends: audit.Commit,
			Text: fmt.Sprintf(mendBrief, text.Fence("text", strings.Join(lines, "\n"))),
		}
	})
}

// withdrawFailedMend takes back a milestone for an audit's findings that is
// blocked. The user did not ask for it, and can still accept the findings.
func (r *runner) withdrawFailedMend(ctx context.Context) error {
	i := slices.IndexFunc(r.state.Extensions, func(x event.Extended) bool {
		m := r.state.Milestone(x.ID)
		return x.Mends != "" && !x.Withdrawn && m.Fold == nil && m.Blocker != nil
	})
	if i < 0 {
		return nil
	}
	x := r.state.Extensions[i]
	x.Withdrawn = true
	return r.addMilestone(ctx, x)
}
