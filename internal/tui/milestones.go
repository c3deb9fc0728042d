package tui

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run/state"
)

// milestoneList keeps the work under way in sight, until the user scrolls.
type milestoneList struct {
	scroll     scroller
	scrolled   bool
	overflowed bool
}

func (l *milestoneList) press(key string) {
	l.scrolled = key != "f" && (l.scroll.press(key) || l.scrolled)
}

func (l *milestoneList) hints() []hint {
	switch {
	case !l.overflowed:
		return nil
	case l.scrolled:
		return []hint{{"↑↓", "scroll"}, {"f", "follow the work"}}
	default:
		return []hint{{"↑↓", "scroll"}}
	}
}

func (l *milestoneList) draw(s *state.Run, width, room int) []string {
	all := s.Milestones
	if !l.scrolled {
		l.scroll.top = firstActive(all) - min(room/3, 3)
	}
	from, to := l.scroll.window(len(all), room)
	l.overflowed = len(all) > room
	lines := milestoneRows(s, all[from:to], width)
	if from > 0 && room > 2 {
		lines[0] = outOfSight("↑", all[:from+1])
	}
	if to < len(all) && room > 2 {
		lines[room-1] = outOfSight("↓", all[to-1:])
	}
	return lines
}

// firstActive is the first milestone under way, or else the first that has not folded.
func firstActive(all []*state.Milestone) int {
	if i := slices.IndexFunc(all, func(m *state.Milestone) bool { t, _ := phaseLook(m.Phase()); return t == active }); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(all, func(m *state.Milestone) bool { return m.Phase() != state.Folded }); i >= 0 {
		return i
	}
	return len(all)
}

func outOfSight(arrow string, hidden []*state.Milestone) string {
	counts := map[state.Phase]int{}
	for _, m := range hidden {
		counts[m.Phase()]++
	}
	var parts []string
	for _, phase := range []state.Phase{state.Blocked, state.Writing, state.Checking, state.Reviewing, state.Stale, state.Folded, state.Waiting} {
		if t, _ := phaseLook(phase); counts[phase] > 0 {
			parts = append(parts, t.paintf("%d %s", counts[phase], phase))
		}
	}
	return faint.paint(arrow) + " " + join(", ", parts...)
}

func phaseLook(phase state.Phase) (tone, string) {
	switch phase {
	case state.Folded:
		return good, "✓"
	case state.Blocked:
		return bad, "✗"
	case state.Stale:
		return warning, "~"
	case state.Waiting:
		return faint, "○"
	default:
		return active, "●"
	}
}

// milestoneRows sets out a table, and leaves out its last columns where the titles would get no room.
func milestoneRows(s *state.Run, shown []*state.Milestone, width int) []string {
	const leastTitle, mostTitle, phaseWidth = 14, 48, len("reviewing, try 2")
	verdicts, used := map[string][]check.Verdict{}, map[string]event.Usage{}
	for _, c := range s.Criteria() {
		verdicts[c.Milestone] = append(verdicts[c.Milestone], c.Verdict)
	}
	for _, call := range s.Calls {
		used[call.Milestone] = used[call.Milestone].Plus(call.Usage)
	}
	var ids, titles, phases, signs, prices []string
	for _, m := range shown {
		t, sign := phaseLook(m.Phase())
		titleTone, phase := normal, string(m.Phase())
		if t == faint {
			titleTone = faint
		}
		if m.Attempt > 1 {
			phase += fmt.Sprintf(", try %d", m.Attempt)
		}
		ids, titles = append(ids, t.paint(sign)+" "+titleTone.paint(m.ID)), append(titles, titleTone.paint(m.Title))
		phases, signs = append(phases, t.paint(phase)), append(signs, verdictSigns(verdicts[m.ID]))
		prices = append(prices, faint.paint(price(used[m.ID])))
	}
	columns := [][]string{ids, titles, phases, signs, prices}
	widths := []int{widest(ids), 0, max(widest(phases), min(phaseWidth, width/4)), widest(signs), widest(prices)}
	for {
		left := width - 2*(len(widths)-1)
		for _, w := range widths {
			left -= w
		}
		if left >= leastTitle || len(widths) == 2 {
			widths[1] = min(left, mostTitle)
			return beside(widths, "  ", columns[:len(widths)]...)
		}
		widths = widths[:len(widths)-1]
	}
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}

// verdictSigns gives a sign for each criterion, or counts them if there are many.
func verdictSigns(verdicts []check.Verdict) (signs string) {
	const mostSigns = 10
	if len(verdicts) <= mostSigns {
		for _, v := range verdicts {
			t, sign := verdictLook(v)
			signs += t.paint(sign)
		}
		return signs
	}
	counts := map[check.Verdict]int{}
	for _, v := range verdicts {
		counts[v]++
	}
	for _, v := range check.Verdicts() {
		if t, sign := verdictLook(v); counts[v] > 0 {
			signs = join(" ", signs, t.paintf("%d%s", counts[v], sign))
		}
	}
	return signs
}
