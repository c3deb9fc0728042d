package state

import (
	"fmt"
	"slices"

	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/text"
)

// loopCap ends the loop mode's retries even while they make progress.
const loopCap = 20

// Step is what a milestone needs next.
type Step int

// The steps of a milestone.
const (
	StepNone Step = iota
	StepWrite
	StepJudge
	// StepJudgeBranch checks the branch as it stands, before any author is called.
	StepJudgeBranch
	StepBlock
)

// Next returns the milestone's next step.
func (m *Milestone) Next(cfg config.Config) Step {
	switch {
	case m.Blocker != nil || m.Settled():
		return StepNone
	case m.Unfinished != nil || m.Conflicted || m.needsBriefing():
		return StepWrite
	case !m.judged && m.Work != nil:
		return StepJudge
	case !m.judged && (m.Fold != nil || m.CheckFirst):
		return StepJudgeBranch
	}
	if _, reason := m.DeadEnd(cfg); reason != "" {
		return StepBlock
	}
	return StepWrite
}

// DeadEnd says why no further author should be called, if so.
func (m *Milestone) DeadEnd(cfg config.Config) (event.Cause, string) {
	switch {
	case m.Rejection == nil:
		return "", ""
	case m.Work != nil && m.Work.GaveUp != "" && m.Work.Cut != "":
		return event.CauseAuthor, "the author gave no answer: " + m.Work.GaveUp
	case m.Work != nil && m.Work.GaveUp != "":
		return event.CauseAuthor, "the author says that it cannot be done: " + m.Work.GaveUp
	case m.Rejection.Undecided && len(m.failures) > 0:
		return event.CauseEvidence, m.Rejection.Reason
	case m.stuck:
		return event.CauseVerdict, m.Rejection.Reason + " (a retry changed nothing and failed the same way)"
	case m.used >= cfg.Attempts && (cfg.Mode != config.Loop || !m.progressing()):
		return event.CauseVerdict, fmt.Sprintf("%s (after %s)", m.Rejection.Reason, text.Count(max(m.Attempt, m.used), "attempt"))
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
