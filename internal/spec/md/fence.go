package md

import "strings"

// hideInnerFences returns source with the marks of each fence within a fence overwritten, so
// that every offset stays. By CommonMark the end of an inner fence ends the outer one too, after
// which code reads as headings and headings as code. An inner fence is known by its label.
// If the fences then do not pair up, one was left open instead, and nothing is hidden.
func hideInnerFences(source string) []byte {
	hidden := []byte(source)
	// outer is the number of backticks of the open fence, and inner the number of fences open within it.
	outer, inner, offset := 0, 0, 0
	for line := range strings.Lines(source) {
		marks := strings.TrimLeft(line, " \t")
		label := strings.TrimLeft(marks, "`")
		start, ticks := offset+len(line)-len(marks), len(marks)-len(label)
		offset += len(line)
		switch labelled := strings.TrimSpace(label) != ""; {
		case ticks < max(3, outer) || strings.Contains(label, "`"):
		case outer == 0:
			outer = ticks
		case labelled:
			inner++
			hidden[start] = '\''
		case inner > 0:
			inner--
			hidden[start] = '\''
		default:
			outer = 0
		}
	}
	if outer > 0 {
		return []byte(source)
	}
	return hidden
}
