package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// tone is how a piece of text looks. It never says anything that words or a
// sign do not say too, so nothing is lost without colour.
type tone ansi.Attr

const (
	normal  = tone(ansi.AttrReset)
	strong  = tone(ansi.AttrBold)
	faint   = tone(ansi.AttrFaint)
	chosen  = tone(ansi.AttrReverse)
	good    = tone(ansi.AttrGreenForegroundColor)
	bad     = tone(ansi.AttrRedForegroundColor)
	warning = tone(ansi.AttrYellowForegroundColor)
	active  = tone(ansi.AttrCyanForegroundColor)
)

// paint returns s on one line, with no escape sequence but the tone's own.
func (t tone) paint(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(text.Plain(s), "\n", " "), "\t", " ")
	if t == normal || s == "" {
		return s
	}
	return ansi.NewStyle(ansi.Attr(t)).Styled(s)
}

func (t tone) paintf(format string, args ...any) string { return t.paint(fmt.Sprintf(format, args...)) }

// wrap paints s as lines of at most width cells.
func (t tone) wrap(s string, width int) []string {
	s = strings.ReplaceAll(strings.TrimRight(text.Plain(s), "\n"), "\t", "    ")
	if s == "" {
		return nil
	}
	lines := strings.Split(ansi.Wrap(s, max(width, 2), ""), "\n")
	for i, line := range lines {
		lines[i] = t.paint(line)
	}
	return lines
}

// badge paints a word or two that must catch the eye.
func (t tone) badge(s string) string {
	return ansi.NewStyle(ansi.Attr(t)).Reverse(true).Bold().Styled(" " + normal.paint(s) + " ")
}

// verdictLook returns the tone and the sign of a verdict.
func verdictLook(v check.Verdict) (tone, string) {
	switch v {
	case check.Pass:
		return good, "✓"
	case check.Debt:
		return warning, "~"
	case check.Pending:
		return faint, "·"
	case check.Gap:
		return bad, "?"
	default:
		return bad, "✗"
	}
}

// bar shows part of whole. It is empty only at the start, and full only at the end.
func bar(t tone, part, whole int64, width int) string {
	width, filled := max(width, 0), 0
	if whole > 0 && part > 0 {
		filled = min(max(int(int64(width)*part/whole), 1), width)
	}
	return t.paint(strings.Repeat("━", filled)) + faint.paint(strings.Repeat("─", width-filled))
}

// clock gives a duration that ticks without jumping about: "4:05", "2:04:05".
func clock(d time.Duration) string {
	s := int(max(d, 0).Seconds())
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// price gives the cost, or the tokens of a program that reports none.
func price(u event.Usage) string {
	switch {
	case u.USD > 0:
		return fmt.Sprintf("$%.2f", u.USD)
	case u.Tokens() > 0:
		return u.String()
	default:
		return ""
	}
}
