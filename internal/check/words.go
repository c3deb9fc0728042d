package check

import (
	"regexp"
	"strings"

	"lead/internal/text"
)

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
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

// mentions reports whether s holds, in any case, one of the parts of a list separated by "|".
func mentions(s, list string) bool {
	s = strings.ToLower(s)
	for part := range strings.SplitSeq(list, "|") {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// usesWord reports whether prose has one of the words of a list outside its quotations.
func usesWord(prose, list string) bool {
	for i, part := range strings.Split(strings.ToLower(prose), "`") {
		for _, word := range strings.FieldsFunc(part, func(r rune) bool { return !isWordRune(r) }) {
			if i%2 == 0 && oneOf(word, list) {
				return true
			}
		}
	}
	return false
}

// lazyPattern compiles its alternatives when first used. ^ and $ bound a line.
func lazyPattern(alternatives ...string) func() *regexp.Regexp {
	return text.Pattern("(?m)" + strings.Join(alternatives, "|"))
}
