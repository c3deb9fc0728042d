package origin

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// citation is what a SPEC does with a line of its source.
type citation int

const (
	uncited citation = iota
	// background is cited by the SPEC's prose, which is not enough for a task.
	background
	// accounted is cited by a milestone or a criterion, or expressly left out.
	accounted
)

// coverage has the citation of each line, counted from 1.
type coverage []citation

var lineRange = text.Pattern(`(\d+)(?:\s*[-–~]\s*L?(\d+))?`)

// cite marks the lines that a value such as "lines 3-9, 14" names. Numbers past the end cite nothing.
func (c coverage) cite(value string, as citation) {
	for _, match := range lineRange().FindAllStringSubmatch(value, -1) {
		first, _ := strconv.Atoi(match[1])
		last, _ := strconv.Atoi(match[2])
		for line := first; line < len(c) && line <= max(first, last); line++ {
			c[line] = max(c[line], as)
		}
	}
}

// citedIn returns the values of the "Source:" lines of a text.
func citedIn(markdown string) string {
	var values []string
	for line := range strings.Lines(markdown) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "- "); source.IsCitation(line) {
			_, value, _ := md.Label(line)
			values = append(values, leadingLines().FindString(value))
		}
	}
	return strings.Trim(strings.Join(values, ", "), ", ")
}

// leadingLines stops before any remark, whose numbers are no lines.
var leadingLines = text.Pattern(`^(?i:lines? )?L?\d+(?:\s*[-–~,]\s*L?\d+)*`)

// cover sets what each part of s cites, and lists the parts of the document that nothing does.
func cover(s *spec.Spec, docs []*md.Doc, name, document string) {
	lines := strings.Split(document, "\n")
	cited := make(coverage, len(lines)+1)
	var uncitedIDs []string
	note := func(id, markdown string) string {
		value := citedIn(markdown)
		if cited.cite(value, accounted); value == "" {
			uncitedIDs = append(uncitedIDs, id)
		}
		return value
	}
	for i, m := range s.Milestones {
		s.Milestones[i].SourceLines = note(m.ID, m.Text)
	}
	for i, c := range s.Criteria {
		s.Criteria[i].SourceLines = note(c.ID, c.Text)
	}
	for _, doc := range docs {
		citeProse(s, doc, cited)
	}
	if len(uncitedIDs) == len(s.Milestones)+len(s.Criteria) {
		s.Warn(spec.Pos{File: name}, "the SPEC gives no source lines, so the lead cannot confirm that it covers %s; compare the two yourself", s.Source.Name)
		return
	}
	s.Added = uncitedIDs
	kinds := demands(document)
	// Of a run of plain lines that nothing cites, the first is enough to find it by.
	inRun := false
	for i, line := range lines {
		at, kind := spec.Pos{File: name, Line: i + 1}, kinds[i+1]
		inRun = inRun && cited[i+1] == uncited
		switch {
		case kind != "" && cited[i+1] != accounted:
			s.LeaveUnused(kind, line, at)
			inRun = false
		case cited[i+1] == uncited && !inRun && saysSomething(line):
			s.LeaveUnused(spec.OtherText, line, at)
			inRun = true
		}
	}
}

func saysSomething(line string) bool {
	line = strings.TrimSpace(line)
	opens := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```") || strings.HasSuffix(line, "[") || strings.HasSuffix(line, "{")
	return !opens && strings.ContainsFunc(line, unicode.IsLetter)
}

// citeProse reads the "Left out" section, and the "Source:" lines of the rest.
func citeProse(s *spec.Spec, doc *md.Doc, cited coverage) {
	for _, section := range source.Sections(doc) {
		for _, b := range section.Blocks {
			if value := leadingLines().FindString(md.Plain(b.Text)); b.Kind == md.Item && value != "" && section.Under("left out") {
				cited.cite(value, accounted)
				s.LeftOut = append(s.LeftOut, md.Plain(b.Text))
			} else if b.Kind != md.Code {
				cited.cite(citedIn(b.Text), background)
			}
		}
	}
}

// demands returns the lines of a document that open a task or a criterion. It
// goes by their shape alone, so that it works in any language and for any tool.
func demands(document string) map[int]spec.PartKind {
	kinds := map[int]spec.PartKind{}
	if json.Valid([]byte(document)) {
		for _, line := range md.ListEntries(document) {
			kinds[line] = spec.TaskEntry
		}
		return kinds
	}
	doc := md.Parse("", document)
	for _, line := range doc.FrontEntries() {
		kinds[line] = spec.TaskEntry
	}
	for _, b := range doc.Blocks {
		switch {
		case b.Task:
			kinds[b.Line] = spec.Checkbox
		case b.Kind == md.Item && b.Number > 0:
			kinds[b.Line] = spec.NumberedItem
		case b.IsShell():
			kinds[b.Line] = spec.ShellFence
		}
	}
	return kinds
}
