package md

import "strings"

// Span is a piece of inline code. Start and End enclose its backticks.
type Span struct {
	Code       string
	Start, End int
}

// Spans returns the inline code of s.
func Spans(s string) []Span {
	var spans []Span
	// unpaired remembers run lengths that have no partner, to stay linear.
	var unpaired map[int]bool
	for start, ticks := nextTicks(s, 0); ticks > 0; {
		from, end, closing := start+ticks, start, 0
		if (start == 0 || s[start-1] != '\\') && !unpaired[ticks] {
			for end, closing = nextTicks(s, from); closing > 0 && closing != ticks; {
				end, closing = nextTicks(s, end+closing)
			}
			if closing == 0 {
				if unpaired == nil {
					unpaired = map[int]bool{}
				}
				unpaired[ticks] = true
			}
		}
		if closing > 0 {
			code := strings.TrimSpace(strings.ReplaceAll(s[from:end], "\n", " "))
			from = end + closing
			spans = append(spans, Span{Code: code, Start: start, End: from})
		}
		start, ticks = nextTicks(s, from)
	}
	return spans
}

// nextTicks finds the next run of backticks.
func nextTicks(s string, from int) (start, length int) {
	i := strings.IndexByte(s[from:], '`')
	if i < 0 {
		return len(s), 0
	}
	rest := s[from+i:]
	return from + i, len(rest) - len(strings.TrimLeft(rest, "`"))
}

// Plain returns s on one line, without stars for emphasis outside its code.
func Plain(s string) string {
	if strings.Contains(s, "*") {
		var plain strings.Builder
		from := 0
		for _, span := range Spans(s) {
			plain.WriteString(strings.ReplaceAll(s[from:span.Start], "*", ""))
			plain.WriteString(s[span.Start:span.End])
			from = span.End
		}
		s = plain.String() + strings.ReplaceAll(s[from:], "*", "")
	}
	return strings.TrimSpace(strings.ReplaceAll(s, "\n", " "))
}

// maxLabel is the most bytes that a label such as "Verification command" has.
const maxLabel = 48

// Label splits "Files: a, b", "**Files**: a, b" or "**Files** a, b" into the
// label, in lower case and without a remark in brackets, and the value, which
// is always the end of line.
func Label(line string) (label, value string, ok bool) {
	if rest, bold := strings.CutPrefix(line, "**"); bold {
		label, value, ok = strings.Cut(rest, "**")
		if name, inside, colon := strings.Cut(label, ":"); colon && strings.TrimSpace(inside) != "" {
			label, value = name, rest[len(name):]
		} else if remark, after, colon := strings.Cut(value, "):"); colon && strings.HasPrefix(remark, " (") && !strings.Contains(remark, ")") {
			value = after
		}
	} else if label, value, ok = strings.Cut(line, ":"); !ok {
		label, value, ok = strings.Cut(line, "：")
	}
	label, _, _ = strings.Cut(label, "(")
	if !ok || len(label) > maxLabel || strings.Contains(label, "`") {
		return "", line, false
	}
	return Lower(strings.Trim(label, " *_.:")), strings.TrimLeft(value, ":： \t"), true
}
