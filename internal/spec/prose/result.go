package prose

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// maxResults bounds how often a script is parsed in search of results after its commands.
const maxResults = 50

// resultMark matches an arrow, or a comparison with a number, that stands as a word of its own.
var resultMark = text.Pattern(`(?m)[ \t](?:(→|⇒|-> |=> )|(==|!=|>=|<=|≥|≤|[=<>] ) *\d+(?:\.\d+)?%?(?:[ \t]|$))`)

// commentResults turns a result that is written on its command's line, as in
// "grep -c x f == 0", into a comment. Bash would take it for more arguments.
func commentResults(code string) string {
	from := 0
	for range maxResults {
		m := resultMark().FindStringSubmatchIndex(code[from:])
		if m == nil {
			break
		}
		at, comparison, label := from+m[0], "", " #"
		if m[4] >= 0 {
			comparison, label = strings.TrimSpace(code[from+m[4]:from+m[5]]), " # expect:"
		}
		if from = at + 1; endsBeforeResult(code[:at], comparison) {
			code, from = code[:at]+label+code[at:], from+len(label)
		}
	}
	return code
}

// endsBeforeResult reports whether code ends in a whole command to which an
// arrow, or else this comparison, cannot be an argument.
func endsBeforeResult(code, comparison string) bool {
	code = strings.TrimRight(code, " \t")
	file, err := shell.Parse(code)
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	stmt := file.Stmts[len(file.Stmts)-1]
	sh := shell.ShapeOfStmt(stmt, nil)
	last := sh.Last()
	if shell.CodeEnd(stmt) != len(code) || sh.Stages[0].AwaitsInput() || incomplete(last) || last.Name == "" {
		return false
	}
	switch {
	case last.Role == shell.Printer, last.Role == shell.Tester && (comparison != "" || last.Is("[") && !slices.Contains(last.Args, "]")):
		return false
	case text.OneOf(comparison, "= < >"):
		return sh.Counts()
	case text.OneOf(comparison, "== !="):
		return sh.Counts() || sh.Lists() || last.Is("jq yq awk cat")
	}
	return true
}

// MayEndInResult reports whether a command's last words, as in "./shop count == 3",
// may be its result as well as its arguments.
func MayEndInResult(s check.Script) bool {
	shapes := s.Shapes()
	c := shapes[len(shapes)-1].Last()
	n := len(c.Args)
	return c.Role == shell.Program && n > 1 && text.OneOf(c.Args[n-2], "== !=") && check.IsNumber(c.Args[n-1]) && (n == 2 || !check.IsNumber(c.Args[n-3]))
}

// namesAbsence reports whether quoted text, such as `no matches`, says that
// nothing is printed, and is not something that the statement itself could print.
func namesAbsence(quote string, sh shell.Shape) bool {
	quote = strings.Trim(quote, "()")
	clauses := clausesOf(understood(quote))
	if len(clauses) != 1 || sh.CallsAny(func(c shell.Call) bool { return text.Mentions(strings.Join(c.Args, " "), strings.ToLower(quote)) }) {
		return false
	}
	c := clauses[0]
	n := c.first(amount)
	return c.pattern == "amount" && n.op == check.Equal && n.value == 0 && (n.unit == hitWord || n.unit == lineWord) ||
		c.isOneOf("empty", "not matches", "matches not", "not matches found", "empty found") || c.pattern == "not" && c.prints
}
