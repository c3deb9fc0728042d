package text

import (
	"strings"
)

// OneOf reports whether word is in a list separated by spaces.
func OneOf(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
	return false
}

// Mentions reports whether s holds, in any case, one of the parts of a list separated by "|".
func Mentions(s, list string) bool {
	s = strings.ToLower(s)
	for part := range strings.SplitSeq(list, "|") {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
