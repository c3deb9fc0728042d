package md

import (
	"slices"
	"strings"
	"unicode"
)

// Says reports whether s, in any case, holds one of the lower-case phrases.
func Says(s string, phrases ...string) bool {
	return Holds(Lower(s), phrases...)
}

// Holds reports whether s holds one of the phrases as they are written.
func Holds(s string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
}

// Lower lowers the ASCII letters of s. No keyword has others, and on Korean
// text this is ten times as quick as strings.ToLower.
func Lower(s string) string {
	var lowered strings.Builder
	lowered.Grow(len(s))
	from := 0
	for i := range len(s) {
		if c := s[i]; 'A' <= c && c <= 'Z' {
			lowered.WriteString(s[from:i])
			lowered.WriteByte(c | 0x20)
			from = i + 1
		}
	}
	lowered.WriteString(s[from:])
	return lowered.String()
}

// Prose returns s with its inline code blanked out, byte for byte, so that an
// offset in one is an offset in the other.
func Prose(s string) string {
	spans := Spans(s)
	if len(spans) == 0 {
		return s
	}
	blanked := []byte(s)
	for _, span := range spans {
		for i := span.Start; i < span.End; i++ {
			blanked[i] = '`'
		}
	}
	return string(blanked)
}

// Unadorned returns s without the emphasis, emoji and section number (§F.1,
// D.2, 3.) that stand before its first word.
func Unadorned(s string) string {
	s = strings.TrimLeftFunc(s, isOrnament)
	if word, rest, ok := strings.Cut(s, " "); ok && isSectionNumber(word) {
		return strings.TrimLeftFunc(rest, isOrnament)
	}
	return s
}

// isOrnament leaves ~ alone, so that a struck-out line defines nothing.
func isOrnament(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("§~`\"(", r)
}

func isSectionNumber(word string) bool {
	if strings.HasPrefix(word, "§") {
		return true
	}
	if len(word) > 1 && 'A' <= word[0] && word[0] <= 'Z' && word[1] == '.' {
		word = word[1:]
	}
	return word != "" && strings.Trim(word, "0123456789.)") == ""
}

// Caption returns what follows an id in a heading or item, as a title. A remark
// such as "(REQ-1)" moves from its start to its end.
func Caption(rest string) string {
	const joints = " *_]—–-:·.："
	title := strings.TrimLeft(Plain(rest), joints)
	if remark, after, _ := strings.Cut(title, ")"); strings.HasPrefix(remark, "(") && strings.Trim(after, joints) != "" {
		title = strings.TrimLeft(after, joints) + " " + remark + ")"
	}
	return strings.TrimRight(title, " :")
}

// maxTitle is the most bytes of a sentence that serves as a title.
const maxTitle = 160

// Shorten cuts a title that runs long.
func Shorten(title string) string {
	if len(title) <= maxTitle {
		return title
	}
	return strings.ToValidUTF8(title[:maxTitle], "") + "…"
}
