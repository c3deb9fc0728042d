package review

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lead/internal/spec"
	"lead/internal/text"
)

// UserWords are the texts that a ruling may quote. No finding, log or reply of an agent is among them.
type UserWords struct {
	// Spec is as the user wrote it, without the milestones that the lead adds.
	Spec *spec.Spec
	// Messages are the user's revisions and notes.
	Messages []string
}

// hold reports whether a quotation is one or more whole sentences or lines of the user's.
func (w UserWords) hold(quotation string) bool {
	quote := strings.TrimRightFunc(fold(lineMarks().ReplaceAllString(quotation, "")), isStop)
	if slices.ContainsFunc(w.Messages, func(m string) bool { return quote != "" && quote == strings.TrimRightFunc(fold(m), isStop) }) {
		return true
	}
	return saysSomething(quote) && slices.ContainsFunc(slices.Concat(w.Messages, w.documents()), func(doc string) bool { return holdsWhole(doc, quote) })
}

func (w UserWords) documents() []string {
	if source := w.Spec.Source; source != nil && source.Stranger {
		return nil // Letting it run does not make a stranger's sentences the user's.
	}
	var docs []string
	for _, m := range w.Spec.Work() {
		docs = append(docs, m.Title+"\n\n"+m.Text)
	}
	for _, name := range w.Spec.Files {
		// Models write the checks file, and the lead the progress file.
		if file := filepath.Join(w.Spec.Root, name); file != w.Spec.ChecksPath && file != w.Spec.ProgressPath {
			data, _ := os.ReadFile(file) // What cannot be read cannot be quoted.
			docs = append(docs, text.Decode(data))
		}
	}
	return docs
}

var (
	// lineMarks matches what Markdown puts before a line's words.
	lineMarks = text.Pattern(`(?m)^[ \t]*((#+|>|[-*+]|\d+[.)]|\[[ xX]\])[ \t]+)+`)
	// opening matches the end of a sentence, a cell or a short label, after which a sentence may begin.
	opening = text.Pattern(`[.!?]\)? $|[。！？] ?$|\| ?$`)
	label   = text.Pattern(`^(\S+ ){0,2}\S+(:|：| —| –| -) ?$|^t?[\d.]+ (\[\w+\] )*$`)
	field   = text.Pattern(`^(id|tier|status|created|updated|criteria|depends on) ?:`)
)

// holdsWhole reports whether quote begins and ends in doc where a sentence or a line does.
func holdsWhole(doc, quote string) bool {
	var flat strings.Builder
	var lineStarts []int
	for line := range strings.Lines(lineMarks().ReplaceAllString(doc, "")) {
		if line = fold(line); line != "" && !field().MatchString(line) {
			lineStarts = append(lineStarts, flat.Len())
			flat.WriteString(line + " ")
		}
	}
	whole := flat.String()
	lineStarts = append(lineStarts, len(whole))
	for from := 0; ; {
		n := strings.Index(whole[from:], quote)
		if n < 0 {
			return false
		}
		start, end := from+n, from+n+len(quote)
		line, atLineStart := slices.BinarySearch(lineStarts, start)
		begins := atLineStart || opening().MatchString(whole[lineStarts[line-1]:start]) || label().MatchString(whole[lineStarts[line-1]:start])
		rest := strings.TrimLeftFunc(whole[end:], isStop)
		stops := whole[end : len(whole)-len(rest)]
		_, atLineEnd := slices.BinarySearch(lineStarts, end+len(stops)+1)
		if begins && (atLineEnd || strings.ContainsAny(stops, "。！？") || stops != "" && rest[0] == ' ' || strings.HasPrefix(strings.TrimLeft(rest, " "), "|")) {
			return true
		}
		from = start + 1
	}
}

// fold evens out what a faithful quotation may lose: case, emphasis, the style of
// quotes, spacing and the form of accents.
func fold(s string) string {
	s = strings.NewReplacer("`", "", "*", "", `"`, "", "“", "", "”", "", "‘", "'", "’", "'").Replace(norm.NFC.String(s))
	return strings.ToLower(strings.Join(strings.Fields(s), " "))
}

func isStop(r rune) bool { return strings.ContainsRune(".!?。！？", r) }

// saysSomething refuses a lone word, such as a title, in scripts with spaces and without.
func saysSomething(quote string) bool {
	words, characters := 0, 0
	for word := range strings.FieldsSeq(quote) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			words++
		}
	}
	for _, r := range quote {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			characters++
		}
	}
	return words >= 2 || characters >= 3
}
