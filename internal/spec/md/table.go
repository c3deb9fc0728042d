package md

import (
	"slices"
	"strings"
)

// startsTable reports whether two lines are a table's header and its rule.
func startsTable(header, rule string) bool {
	return strings.Trim(rule, "|-: \t") == "" && strings.Contains(rule, "-") && strings.Contains(rule, "|") &&
		strings.Contains(header, "|")
}

// cells splits a row. Unlike GitHub it keeps a bare | inside a code span, as
// authors expect, unless that leaves the row short of columns because a stray
// backtick paired up with one in another cell.
func cells(row string, columns int) []string {
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	if !strings.HasSuffix(row, `\|`) {
		row = strings.TrimSuffix(row, "|")
	}
	split := splitRow(row, Spans(row))
	if len(split) < columns {
		if plain := splitRow(row, nil); len(plain) == columns && strings.Count(row, "`")%2 == 1 {
			return plain
		}
	}
	return split
}

func splitRow(row string, spans []Span) []string {
	var split []string
	start := 0
	for i := 0; i < len(row); i++ {
		switch {
		case len(spans) > 0 && i >= spans[0].Start:
			i, spans = spans[0].End-1, spans[1:]
		case row[i] == '\\':
			i++
		case row[i] == '|':
			split, start = append(split, strings.TrimSpace(row[start:i])), i+1
		}
	}
	return append(split, strings.TrimSpace(row[start:]))
}

// Record gives a row as "header: cell" lines. It leaves out the columns that
// track progress, since those change while the demands do not.
func (b Block) Record() string {
	var lines []string
	for i, cell := range b.Cells {
		header := ""
		if i < len(b.Header) {
			header = Plain(b.Header[i])
		}
		if cell != "" && !slices.Contains([]string{"status", "actual", "actual output", "verdict", "done", "상태"}, Lower(header)) {
			lines = append(lines, strings.TrimPrefix(header+": "+cell, ": "))
		}
	}
	return strings.Join(lines, "\n")
}
