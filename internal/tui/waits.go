package tui

import (
	"time"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/wait"
)

// workLines lists the agents at work, and then what else the lead waits for.
func workLines(s *state.Run, width int, now time.Time) []string {
	lines := agentLines(s.AtWork(), width, now)
	for _, w := range s.Waits {
		lines = append(lines, spread(active.paint("lead")+"  "+normal.paint(w.What), faint.paint(clock(now.Sub(w.Began))), width))
	}
	if len(lines) == 0 {
		return []string{faint.paint("none at work")}
	}
	return lines
}

// showWait shows a wait that the log does not have.
func (v *runView) showWait(status wait.Status) {
	if status.Took >= wait.Patience {
		v.open()
		v.program.Send(event.Waited(status))
	}
}
