package spec

import (
	"slices"
	"strings"

	"lead/internal/text"
)

var (
	// listItem captures a list marker, and the checkbox after it if there is one.
	listItem = text.Pattern(`^([-*+]|\d+[.)])\s+(\[[ xX~/-]\](?:\s|$))?`)
	// statusLine matches "Status: done" and "**Updated:** 2026-01-02", but not
	// "Status: 404" or a whole sentence, which may be demands.
	statusLine = text.Pattern(`(?i)^[>*_\s-]*(?:status|updated|last updated|completed|상태)[*_\s]*[:：][*_\s]*(?:\d{4}-\d\d-\d\d\S*|(?:[^\s\d` + "`" + `"']\S*(?:\s+\S+){0,3})?)$`)
	// outlineLine matches the declarations that a run pins apart from the text.
	outlineLine = text.Pattern(`(?i)^[*_\s-]*(?:files|criteria|depends on)[*_\s]*:`)
)

// planLine is a line of Markdown without what only tracks progress or layout.
type planLine struct {
	words          string
	item, checkbox bool
	code           bool
}

// planLines drops status lines, blank lines, ticks, bullets and runs of white space.
func planLines(markdown string) []planLine {
	unticked := strings.NewReplacer("✅", "", "✔", "", "✓", "", "☑", "", "\ufe0f", "")
	var lines []planLine
	fenced := false
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		}
		l := planLine{code: fenced}
		if !fenced {
			line = strings.TrimSpace(unticked.Replace(line))
			if statusLine().MatchString(line) {
				continue
			}
			if marker := listItem().FindStringSubmatch(line); marker != nil {
				l.item, l.checkbox, line = true, marker[2] != "", line[len(marker[0]):]
			}
		}
		if l.words = strings.Join(strings.Fields(line), " "); l.words != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

func joinWords(lines []planLine) string {
	words := make([]string, len(lines))
	for i, l := range lines {
		words[i] = l.words
	}
	return strings.Join(words, " ")
}

// Words returns what a piece of a SPEC says, on one line. Ticks, status lines,
// white space and line endings do not change it.
func Words(markdown string) string { return joinWords(planLines(markdown)) }

// Wording is a digest of the Words of m's title and text. Its Files, Criteria
// and Depends on lines do not count, since each is pinned in its own way.
func (m Milestone) Wording() string {
	words := joinWords(slices.DeleteFunc(planLines(m.Text), func(l planLine) bool { return !l.code && outlineLine().MatchString(l.words) }))
	// A title that was cut from the text's first line changes when that is wrapped anew.
	title := strings.TrimRight(Words(m.Title), ".…")
	if strings.Contains(words, title) {
		title = ""
	}
	return Digest(title, words)
}

// Checkboxes returns the Words of the first line of each checkbox.
func Checkboxes(markdown string) []string {
	return firstLines(markdown, func(l planLine) bool { return l.checkbox })
}

// Tasks returns m's Checkboxes, or its list items if it has none.
func (m Milestone) Tasks() []string {
	if boxes := Checkboxes(m.Text); boxes != nil {
		return boxes
	}
	return firstLines(m.Text, func(l planLine) bool { return l.item && !outlineLine().MatchString(l.words) })
}

func firstLines(markdown string, wanted func(planLine) bool) (found []string) {
	for _, l := range planLines(markdown) {
		if wanted(l) {
			found = append(found, l.words)
		}
	}
	return found
}

// WithoutStatus returns one of a SPEC's files without the lines that the lead
// itself changes, so that only the user's edits tell two versions apart.
func WithoutStatus(file []byte) string {
	var kept strings.Builder
	for line := range strings.Lines(text.Decode(file)) {
		if !strings.HasPrefix(line, "status:") && !strings.HasPrefix(line, "updated:") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
