package run

import (
	"fmt"
	"slices"

	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/text"
)

// loopCap ends the loop mode's retries even while they make progress.
const loopCap = 20

// step is what a milestone needs next.
type step int

const (
	stepNone step = iota
	stepWrite
	stepJudge
	// stepJudgeBranch checks the branch as it stands, before any author is called.
	stepJudgeBranch
	stepBlock
)

// next returns the milestone's next step.
func (m *Milestone) next(cfg config.Config) step {
	switch {
	case m.Blocker != nil || m.settled():
		return stepNone
	case m.unfinished != nil || m.conflicted:
		return stepWrite
	case !m.judged && m.work != nil:
		return stepJudge
	case !m.judged && (m.Fold != nil || m.CheckFirst):
		return stepJudgeBranch
	}
	if _, reason := m.deadEnd(cfg); reason != "" {
		return stepBlock
	}
	return stepWrite
}

// deadEnd says why no further author should be called, if so.
func (m *Milestone) deadEnd(cfg config.Config) (event.Cause, string) {
	switch {
	case m.rejection == nil:
		return "", ""
	case m.work != nil && m.work.GaveUp != "":
		return event.CauseAuthor, "the author says that it cannot be done: " + m.work.GaveUp
	case m.rejection.Undecided && len(m.failures) > 0:
		return event.CauseEvidence, m.rejection.Reason
	case m.stuck:
		return event.CauseVerdict, m.rejection.Reason + " (a retry changed nothing and failed the same way)"
	case m.used >= cfg.Attempts && (cfg.Mode != config.Loop || !m.progressing()):
		return event.CauseVerdict, fmt.Sprintf("%s (after %s)", m.rejection.Reason, text.Count(m.used, "attempt"))
	default:
		return "", ""
	}
}

// progressing reports whether the last attempt left fewer criteria failing than
// any before it, or as few failing in a new way.
func (m *Milestone) progressing() bool {
	if len(m.failures) == 0 || m.used >= loopCap {
		return m.used < loopCap
	}
	earlier, last := m.failures[:len(m.failures)-1], m.failures[len(m.failures)-1]
	return !slices.ContainsFunc(earlier, func(f failure) bool { return f.count < last.count || f == last })
}
