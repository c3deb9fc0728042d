package text

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks the lines of s between words, to fit width terminal cells.
func Wrap(s string, width int) string { return ansi.Wordwrap(s, width, "") }

// Duration returns d as a person would write it: "1h", "2m5s", "1.2s".
func Duration(d time.Duration) string {
	if d >= time.Minute {
		d = d.Round(time.Second)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.Round(100 * time.Millisecond).String())
}

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "criterion":
		return fmt.Sprintf("%d criteria", n)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}

// Abridge lists the first few names on one line, and counts the rest.
func Abridge(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// List sets out the first twenty names for a message, each on an indented line.
func List(names []string) string {
	const shown = 20
	var lines []string
	for _, name := range names[:min(len(names), shown)] {
		lines = append(lines, Line(name, 200))
	}
	if len(names) > shown {
		lines = append(lines, "and "+Count(len(names)-shown, "other"))
	}
	return Indent(strings.Join(lines, "\n"), 4)
}

// WithDetail returns "what: detail", or what alone if there is no detail.
func WithDetail(what, detail string) string {
	if detail == "" {
		return what
	}
	return what + ": " + detail
}

// Indent puts width spaces before every line of s, and drops its last line feeds.
func Indent(s string, width int) string { return strings.Repeat(" ", width) + Hang(s, width) }

// Hang is Indent for a text whose first line follows a label. It keeps the
// further lines of what an agent wrote from passing for the lead's own.
func Hang(s string, width int) string {
	return strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n"+strings.Repeat(" ", width))
}
