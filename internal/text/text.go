// Package text keeps what users and agents wrote as plain text, within bounds,
// in a terminal, a Markdown page or a shell line.
package text

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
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
		if r != '\n' && steers(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line returns s as one plain line, at most width terminal cells wide.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Plain(s)), " "), width, "…")
}

// ShellWord returns s quoted so that bash reads it as one word.
func ShellWord(s string) string {
	// Quote fails only on NUL, which no argument can hold.
	word, _ := syntax.Quote(strings.ReplaceAll(s, "\x00", ""), syntax.LangBash)
	return word
}

// ShowControls spells out what could steer a terminal or reorder a line.
// Dropping it, as Plain does, would hide it from the reviewer.
func ShowControls(line string) string {
	var b strings.Builder
	for _, r := range line {
		if steers(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// steers reports whether r can control a terminal or reorder a line.
func steers(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Pattern returns a regular expression that is compiled on first use, so that
// a command starts without paying for those that it does not need.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
