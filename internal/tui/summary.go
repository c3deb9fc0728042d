package tui

import (
	"cmp"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run/state"
)

// summary says in three lines where a run stands, what is done, what is proven and what it cost.
func summary(s *state.Run, width int, now time.Time) []string {
	worked, usage := s.WorkedAt(now), s.Usage()
	spent := normal.paint(clock(worked))
	if usage.USD > 0 && width >= narrow {
		spent += "  " + faint.paint(event.Usage{Input: usage.Tokens()}.String())
	}
	spent = join("  ", spent, strong.paint(price(usage)))
	done := progress(s, width)
	return []string{
		spread(strong.paint(s.Spec)+"  "+normal.paint(s.Plan.Title), statusBadge(s, width), width),
		spread(bar(good, int64(s.FoldedCount()), int64(len(s.Milestones)), width-ansi.StringWidth(done)-2), done, width),
		spread(proof(s, width), spent, width),
	}
}

// readinessLines says whether a finished run can land, and gives the first notices of any run.
func readinessLines(s *state.Run) []string {
	const mostShown = 3
	r := s.Readiness()
	var lines []string
	switch {
	case s.Status != event.StatusDone || len(s.AtWork()) > 0:
	case r.Merge == state.NotReady:
		lines = append(lines, bad.paint(r.Line()))
	default:
		lines = append(lines, good.paint(r.Line()))
	}
	var notices []string
	for _, n := range r.Notices {
		notices = append(notices, warning.paint(string(n.Kind)+": "+n.Text))
	}
	return append(lines, head(notices, mostShown)...)
}

func progress(s *state.Run, width int) string {
	return ratio(s.FoldedCount(), len(s.Milestones), "milestones", "folded", width)
}

// ratio leaves out its noun in a narrow window.
func ratio(part, whole int, noun, state string, width int) string {
	if width < narrow {
		noun = ""
	}
	return join(" ", strong.paintf("%d/%d", part, whole), noun, state)
}

func statusBadge(s *state.Run, width int) string {
	blockers := s.Blockers()
	switch {
	case s.Status == event.StatusBlocked && width >= narrow:
		return faint.paint("since "+s.Updated.Local().Format("15:04")) + " " + bad.badge("needs you")
	case s.Status == event.StatusBlocked:
		return bad.badge("needs you")
	case s.Status == event.StatusDone && len(s.AtWork()) > 0:
		return active.badge("auditing")
	case s.Status == event.StatusDone && s.Readiness().Merge == state.NotReady:
		return bad.badge("cannot land")
	case s.Status == event.StatusDone:
		return good.badge("done")
	case s.Status != event.StatusRunning:
		return warning.badge(string(s.Status))
	case len(blockers) > 0:
		return bad.badge("running; " + cmp.Or(blockers[0].Milestone, "it") + " will need you")
	case slices.ContainsFunc(s.AtWork(), func(c *state.Call) bool { return !c.WaitUntil.IsZero() }):
		return warning.badge("rate limited")
	case len(s.Milestones) > 0 && s.FoldedCount() == len(s.Milestones) && len(s.AtWork()) == 0:
		return active.badge("final check")
	default:
		return active.badge("running")
	}
}

// proof counts the verdicts. Debt is never counted as proven.
func proof(s *state.Run, width int) string {
	counts := map[check.Verdict]int{}
	for _, c := range s.Criteria() {
		counts[c.Verdict]++
	}
	line := ratio(counts[check.Pass], len(s.Plan.Criteria), "criteria", "proven", width)
	for _, verdict := range []check.Verdict{check.Fail, check.Partial, check.Gap, check.Debt} {
		if t, sign := verdictLook(verdict); counts[verdict] > 0 {
			line += "  " + t.paintf("%s %d %s", sign, counts[verdict], verdict)
		}
	}
	return line
}
