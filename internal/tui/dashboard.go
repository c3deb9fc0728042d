package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"lead/internal/event"
	"lead/internal/run/state"
)

// eventsKept is more events than a window has lines for.
const eventsKept = 100

// dashboard shows one run: its milestones, its agents and the latest events.
type dashboard struct {
	state      *state.Run
	events     []event.Event
	milestones milestoneList
}

// apply takes in an event of the run's SPEC, unless the state already holds it.
func (d *dashboard) apply(e event.Event) {
	if e.Seq > d.state.Seq {
		d.state.Apply(e)
		d.addEvent(e)
	}
}

// addEvent adds an event to the list of the latest. Waits and how the run stopped have places of their own.
func (d *dashboard) addEvent(e event.Event) {
	if e.Body.Line() != "" && e.Body.Kind() != event.KindStopped && e.Body.Kind() != event.KindWaited {
		d.events = append(d.events[max(len(d.events)-eventsKept, 0):], e)
	}
}

func (d *dashboard) draw(width, height int, now time.Time, hints ...hint) []string {
	keys := legend(width, slices.Concat(d.milestones.hints(), hints)...)
	return frame(height, append(summary(d.state, width, now), readinessLines(d.state)...), keys, func(room int) []string {
		const leastRows, leastEvents = 4, 5
		// The agents' room stays while none is at work, so that the rest does not jump.
		agents := workLines(d.state, width, now)
		agentRoom := max(min(max(len(agents), 1)+2, room-leastRows-2), 0)
		if agentRoom < 3 {
			agentRoom = 0
		}
		left := room - agentRoom
		listRoom := min(len(d.state.Milestones)+2, max(left-max(leastEvents+2, left/3), leastRows+2), left)
		return slices.Concat(
			section("Milestones", width, listRoom, func(rows int) []string { return d.milestones.draw(d.state, width, rows) }),
			section("Agents", width, agentRoom, func(rows int) []string { return head(agents, rows) }),
			section("Latest", width, left-listRoom, func(rows int) []string { return d.eventLines(rows) }),
		)
	})
}

// section fills exactly room lines, and gives up its heading before its rows.
func section(title string, width, room int, body func(rows int) []string) []string {
	if room < 3 {
		return fill(body(max(room, 0)), room)
	}
	return fill(append([]string{"", rule(title, width)}, body(room-2)...), room)
}

func agentLines(calls []*state.Call, width int, now time.Time) []string {
	nameWidth := 0
	for _, call := range calls {
		nameWidth = max(nameWidth, ansi.StringWidth(callName(call)))
	}
	lines := make([]string, len(calls))
	for i, call := range calls {
		meters := faint.paint(clock(now.Sub(call.Began)))
		if call.WaitUntil.IsZero() {
			meters = join("  ", contextFill(call, width), meters)
		}
		lines[i] = spread(fit(callName(call), nameWidth)+"  "+doing(call, now), meters, width)
	}
	return lines
}

func callName(call *state.Call) string {
	return join(" ", strong.paint(call.Milestone), active.paint(string(call.Role)))
}

func doing(call *state.Call, now time.Time) string {
	if !call.WaitUntil.IsZero() {
		return warning.paintf("rate limited until %s, %s to go", call.WaitUntil.Local().Format("15:04"), clock(call.WaitUntil.Sub(now)))
	}
	return cmp.Or(normal.paint(call.Action), faint.paint("at work"))
}

// contextFill shows how full an agent's context window is, if its program tells.
func contextFill(call *state.Call, width int) string {
	switch {
	case call.Context == 0:
		return ""
	case call.Window == 0:
		return faint.paintf("context %dk", call.Context/1000)
	}
	t, percent := active, 100*call.Context/call.Window
	if percent >= 75 {
		t = warning
	}
	if width < narrow {
		return t.paintf("%d%%", percent)
	}
	return faint.paint("context ") + bar(t, call.Context, call.Window, 8) + t.paintf(" %2d%%", percent)
}

func (d *dashboard) eventLines(rows int) []string {
	events, idWidth := d.events[max(len(d.events)-rows, 0):], 0
	for _, e := range events {
		idWidth = max(idWidth, ansi.StringWidth(e.Milestone))
	}
	lines := make([]string, len(events))
	for i, e := range events {
		lines[i] = join("  ", faint.paint(e.Time.Local().Format(time.TimeOnly)), fit(normal.paint(e.Milestone), idWidth), paintEvent(e.Body))
	}
	return lines
}

// paintEvent paints an event by its kind, so that no words of an agent can look like a verdict.
func paintEvent(body event.Body) string {
	switch body := body.(type) {
	case event.Checked:
		return marks(body.Marks)
	case event.Audited:
		if body.Blocks() {
			return bad.paint(body.Line())
		}
		return normal.paint(body.Line())
	case event.Folded, event.Landed:
		return good.paint(body.Line())
	case event.Rejected, event.Blocked, event.Reopened, event.CardHeld:
		return bad.paint(body.Line())
	case event.Notice, event.AgentWaiting, event.Conflicted:
		return warning.paint(body.Line())
	default:
		return normal.paint(body.Line())
	}
}

// marks lists verdicts, with those that block first, since the line may be cut.
func marks(marks []event.Mark) string {
	var blocking, others []string
	for _, m := range marks {
		t, _ := verdictLook(m.Verdict)
		word := normal.paint(m.Criterion) + " " + t.paint(string(m.Verdict))
		if m.Verdict.Blocks() {
			blocking = append(blocking, word)
		} else {
			others = append(others, word)
		}
	}
	return strings.Join(append(blocking, others...), "  ")
}
