package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Kind is the sort of thing an Expectation asks for.
type Kind string

// The kinds of expectation.
const (
	Success   Kind = "success"    // it succeeds, or announces that it did
	Exit      Kind = "exit"       // its exit status compares with Value
	NoMatches Kind = "no-matches" // it finds nothing
	Empty     Kind = "empty"      // it prints nothing
	Number    Kind = "number"     // the number it prints compares with Value
	Lines     Kind = "lines"      // the count of lines it prints compares with Value
	Contains  Kind = "contains"   // its output holds Text
	Lacks     Kind = "lacks"      // its output does not hold Text
	Matches   Kind = "matches"    // its output matches the regular expression Text
	Prints    Kind = "prints"     // one line of its output is Text
	Output    Kind = "output"     // its whole output is Text, apart from spacing
)

// Op compares what was observed, on its left, with what was expected.
type Op string

// The comparisons.
const (
	Equal    Op = "=="
	NotEqual Op = "!="
	AtLeast  Op = ">="
	AtMost   Op = "<="
	Above    Op = ">"
	Below    Op = "<"
)

// Scope says how a Number applies when a statement prints one for each file.
type Scope string

// The scopes. With neither, both readings must agree.
const (
	Each  Scope = "each"
	Total Scope = "total"
)

// Expectation is one thing that a statement must do.
type Expectation struct {
	Kind  Kind    `json:"kind"`
	Op    Op      `json:"op,omitempty"`
	Value float64 `json:"value,omitempty"`
	Scope Scope   `json:"scope,omitempty"`
	Text  string  `json:"text,omitempty"`
	// Unquoted means that Text may describe the output rather than quote it.
	Unquoted bool `json:"unquoted,omitempty"`
}

// Refusal says where an expected text must be printed for a failing status to
// go to a reader, and not fail the statement. A canonical expectation never sets one.
type Refusal string

// The places in which a message counts as a refusal.
const (
	OnStderr       Refusal = "stderr"
	OnEitherStream Refusal = "either"
)

// String says in words what is expected.
func (e Expectation) String() string {
	amount := formatNumber(e.Value)
	if e.Op != Equal {
		amount = string(e.Op) + " " + amount
	}
	switch e.Kind {
	case Success:
		return "succeeds"
	case Exit:
		return "exit " + amount
	case NoMatches:
		return "no matches"
	case Empty:
		return "prints nothing"
	case Number:
		if e.Op != Equal {
			amount = "a number " + amount
		}
		return "prints " + amount + map[Scope]string{Each: " for each", Total: " in total"}[e.Scope]
	case Lines:
		if e.Value == 1 {
			return "prints " + amount + " line"
		}
		return "prints " + amount + " lines"
	case Lacks:
		return fmt.Sprintf("does not print %q", e.Text)
	case Matches:
		return "matches " + e.Text
	case Output:
		return fmt.Sprintf("prints exactly %q", e.Text)
	default:
		return fmt.Sprintf("%s %q", e.Kind, e.Text)
	}
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// Holds reports whether n compares with Value as Op demands.
func (e Expectation) Holds(n float64) bool {
	switch e.Op {
	case Equal:
		return n == e.Value
	case NotEqual:
		return n != e.Value
	case AtLeast:
		return n >= e.Value
	case AtMost:
		return n <= e.Value
	case Above:
		return n > e.Value
	case Below:
		return n < e.Value
	}
	return false
}

// AboutOutput reports whether e is about what is printed, and not the exit status.
func (e Expectation) AboutOutput() bool { return e.Kind != Success && e.Kind != Exit }

// AboutAmount reports whether e is about a printed number or a count of lines.
func (e Expectation) AboutAmount() bool { return e.Kind == Number || e.Kind == Lines }

// metBySilence reports whether a command that did nothing would satisfy e.
func (e Expectation) metBySilence() bool {
	return e.Kind == NoMatches || e.Kind == Empty || e.Kind == Lacks || e.AboutAmount() && e.Holds(0)
}

// WantsNone reports whether e asks only that nothing is found.
func (e Expectation) WantsNone() bool {
	return e.Kind == NoMatches || e.Kind == Empty || e.AboutAmount() && e.Holds(0) && !e.Holds(1) && e.Op != NotEqual
}

// WantsAny reports whether e asks only that something is found.
func (e Expectation) WantsAny() bool {
	return e.AboutAmount() && (e.Op == AtLeast && e.Value == 1 || (e.Op == Above || e.Op == NotEqual) && e.Value == 0)
}

// Compile returns the expression of a Matches, in which ^ and $ bound a line.
func (e Expectation) Compile() (*regexp.Regexp, error) { return regexp.Compile("(?m)" + e.Text) }

// parseCanonical reads what follows "# expect:" in the canonical form.
func parseCanonical(s string) (Expectation, bool) {
	s = strings.TrimSpace(s)
	word, rest, _ := strings.Cut(s, " ")
	word, rest = strings.ToLower(word), strings.TrimSpace(rest)
	switch {
	case word == "empty" && rest == "":
		return Expectation{Kind: Empty}, true
	case word == "no" && strings.EqualFold(rest, "matches"):
		return Expectation{Kind: NoMatches}, true
	case word == "contains" && rest != "":
		return Expectation{Kind: Contains, Text: trimQuotes(rest)}, true
	case word == "matches" && rest != "":
		e := Expectation{Kind: Matches, Text: trimQuotes(rest)}
		_, err := e.Compile()
		return e, err == nil
	case word == "exit":
		n, err := strconv.ParseUint(rest, 10, 8)
		return Expectation{Kind: Exit, Op: Equal, Value: float64(n)}, err == nil
	}
	for _, op := range []Op{Equal, NotEqual, AtLeast, AtMost, Above, Below} {
		if operand, ok := strings.CutPrefix(s, string(op)); ok {
			number, words, _ := strings.Cut(strings.TrimSpace(operand), " ")
			scope, known := map[string]Scope{"": "", "each": Each, "in total": Total}[strings.TrimSpace(words)]
			n, ok := ParseNumber(number)
			return Expectation{Kind: Number, Op: op, Value: n, Scope: scope}, ok && known
		}
	}
	return Expectation{}, false
}

// trimQuotes removes one pair of quotes that encloses all of s.
func trimQuotes(s string) string {
	if len(s) > 2 && strings.Contains("\"'`", s[:1]) && strings.IndexByte(s[1:], s[0]) == len(s)-2 {
		return s[1 : len(s)-1]
	}
	return s
}

// ParseNumber reads a plain decimal number: not hexadecimal, "inf" or "nan".
func ParseNumber(s string) (float64, bool) {
	if strings.Trim(s, "0123456789.-") != "" || strings.HasSuffix(s, ".") {
		return 0, false
	}
	n, err := strconv.ParseFloat(s, 64)
	return n, err == nil
}

// IsNumber reports whether s is a plain decimal number, apart from white space around it.
func IsNumber(s string) bool {
	_, ok := ParseNumber(strings.TrimSpace(s))
	return ok
}
