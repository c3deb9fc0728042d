// Package text keeps what users and agents wrote as plain text.
package text

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/syntax"
)

// Decode turns a file's bytes into UTF-8 with LF line ends. A byte order mark
// names the encoding; bytes that are not valid in it become U+FFFD.
func Decode(data []byte) string {
	// The decoders replace what they cannot read, and so never fail.
	decoded, _, _ := transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
}

// Plain removes escape sequences and control characters other than line feed
// and tab, so that s cannot steer a terminal.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line returns s as one plain line, at most width terminal cells wide.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Plain(s)), " "), width, "…")
}

// Clip keeps about limit bytes of s, from its head and its tail, and says how
// much it left out.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := s[:limit/2], s[len(s)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(s)-len(head)-len(tail), tail), "")
}

// Fence puts s in a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

// Cell returns s as the content of one Markdown table cell.
func Cell(s string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`").Replace(Line(s, 500))
}

// ShellWord returns s quoted so that bash reads it as one word.
func ShellWord(s string) string {
	// Quote fails only on NUL, which no argument can hold.
	word, _ := syntax.Quote(strings.ReplaceAll(s, "\x00", ""), syntax.LangBash)
	return word
}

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
