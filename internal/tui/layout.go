package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// narrow is the width below which the views say things more briefly.
const narrow = 66

// fit cuts or pads a painted line to exactly width cells.
func fit(line string, width int) string {
	line = ansi.Truncate(line, max(width, 0), "…")
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// spread sets left and right at the two ends of a line. Left gives way.
func spread(left, right string, width int) string {
	if right == "" {
		return fit(left, width)
	}
	return fit(left, width-ansi.StringWidth(right)-2) + "  " + right
}

// join is strings.Join without the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// fill cuts or pads lines to exactly height.
func fill(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}

// head keeps the first lines, and marks the cut.
func head(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	lines = fill(lines, most)
	if most > 0 {
		lines[most-1] += faint.paint(" …")
	}
	return lines
}

// beside sets blocks of lines next to each other.
func beside(widths []int, gutter string, blocks ...[]string) []string {
	height := 0
	for _, block := range blocks {
		height = max(height, len(block))
	}
	lines := make([]string, height)
	for i, block := range blocks {
		for y, line := range fill(block, height) {
			if i > 0 {
				lines[y] += gutter
			}
			lines[y] += fit(line, widths[i])
		}
	}
	return lines
}

// rule heads a section. Its title may be empty.
func rule(title string, width int) string {
	return faint.paint(ansi.Truncate(join(" ", normal.paint(title), strings.Repeat("─", max(width, 0))), width, ""))
}

// frame gives body the room that top and bottom leave. In a low window bottom,
// which holds the keys, comes first.
func frame(height int, top, bottom []string, body func(room int) []string) []string {
	room := max(height-len(top)-len(bottom), 0)
	return append(fill(slices.Concat(top, body(room)), height-len(bottom)), bottom...)
}

// hint is a key and what it does.
type hint struct{ key, does string }

// legend sets hints on as many lines as they need.
func legend(width int, hints ...hint) []string {
	var lines []string
	for _, h := range hints {
		item := strong.paint(h.key) + " " + faint.paint(h.does)
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+"  "+item) <= width {
			lines[last] += "  " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// scroller is a position in more lines than fit.
type scroller struct{ top, room int }

// press reports whether the key was one that scrolls.
func (s *scroller) press(key string) bool {
	step, ok := stride(key, s.room)
	s.top += step
	return ok
}

// stride returns how far a key moves up or down a list that shows so many items.
func stride(key string, page int) (int, bool) {
	const toTheEnd = 1 << 20
	switch key {
	case "up", "k":
		return -1, true
	case "down", "j":
		return 1, true
	case "pgup":
		return -max(page-2, 1), true
	case "pgdown":
		return max(page-2, 1), true
	case "home", "g":
		return -toTheEnd, true
	case "end", "G":
		return toTheEnd, true
	default:
		return 0, false
	}
}

// window returns which of count lines fit in room.
func (s *scroller) window(count, room int) (from, to int) {
	s.top, s.room = max(min(s.top, count-room), 0), room
	return s.top, min(s.top+room, count)
}

// show returns the lines that fit, and says how many are out of sight.
func (s *scroller) show(lines []string, room int) []string {
	from, to := s.window(len(lines), room)
	shown := slices.Clone(lines[from:to])
	if from > 0 && room > 2 {
		shown[0] = faint.paintf("↑ %d more lines", from+1)
	}
	if to < len(lines) && room > 2 {
		shown[room-1] = faint.paintf("↓ %d more lines", len(lines)-to+1)
	}
	return shown
}
