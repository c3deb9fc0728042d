package prose

import (
	"regexp"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// meaning returns what a clause expects of a statement of this shape. A pattern
// names the class of each token in turn, so "exit amount" matches "exits with status 1".
func (c clause) meaning(sh shell.Shape) ([]check.Expectation, bool) {
	// "exits 1 with `cart is full`"
	if c.isOneOf("exit amount quote", "exit non-zero quote", "non-zero exit quote", "fail quote") {
		status, message := c, c
		status.pattern, message.pattern = strings.TrimSuffix(c.pattern, " quote"), "contains quote"
		exit, isExit := status.statusMeaning(sh)
		words, isText := message.textMeaning(sh)
		return []check.Expectation{exit, words}, isExit && isText
	}
	for _, meaning := range []func(shell.Shape) (check.Expectation, bool){c.statusMeaning, c.successMeaning, c.absenceMeaning, c.presenceMeaning, c.textMeaning} {
		if e, ok := meaning(sh); ok {
			return []check.Expectation{e}, true
		}
	}
	return nil, false
}

// first returns the clause's first token of a class, if it has one.
func (c clause) first(want class) token {
	if i := slices.IndexFunc(c.tokens, func(t token) bool { return t.class == want }); i >= 0 {
		return c.tokens[i]
	}
	return token{}
}

func (c clause) statusMeaning(sh shell.Shape) (check.Expectation, bool) {
	n, failing := c.first(amount), check.Expectation{Kind: check.Exit, Op: check.NotEqual}
	switch c.pattern {
	case "exit amount", "amount exit", "exit amount exit", "fail exit amount", "exit amount fail", "pass exit amount", "exit amount pass": // exit 1
		return check.Expectation{Kind: check.Exit, Op: n.op, Value: n.value}, n.unit == "" && n.value < 256 && (n.op != check.AtLeast || n.value > 0)
	case "exit not amount", "not exit amount", "exit amount not", "amount not exit": // the exit code is not 0
		return check.Expectation{Kind: check.Exit, Op: check.NotEqual, Value: n.value}, n.unit == "" && n.op == check.Equal
	case "exit non-zero", "non-zero exit", "fail exit non-zero", "fail non-zero exit", "exit operator non-zero": // exits non-zero
		return failing, true
	case "fail": // fails; said of a test, that mostly tells how it stands before the work
		return failing, sh.Subject().Role != shell.Runner && len(sh.Messages) == 0 && !c.prints
	case "not found", "gone", "found not", "files not", "files not found", "files gone": // does not exist
		return failing, findsOnePath(sh)
	case "quote":
		return failing, findsOnePath(sh) && strings.HasPrefix(c.tokens[0].text, "No such file")
	}
	return check.Expectation{}, false
}

func findsOnePath(sh shell.Shape) bool {
	return sh.Last().Role == shell.Finder && len(sh.Last().Operands()) == 1 && len(sh.Stages) == 1 && !sh.Masked && !sh.Negated
}

func (c clause) successMeaning(sh shell.Shape) (check.Expectation, bool) {
	n, subject, success := c.first(amount), sh.Subject(), check.Expectation{Kind: check.Success}
	switch c.pattern {
	case "not errors", "errors not", "not errors found", "not fail", "fail not": // no errors
		return success, subject.Role == shell.Runner || isTestScript(subject)
	case "pass amount": // passes with 0 failures
		return success, subject.Role == shell.Runner && n.unit == problemWord && n.op == check.Equal && n.value == 0
	case "found", "files found": // exists
		return success, (subject.Role == shell.Finder || subject.Role == shell.Tester) && !sh.Negated && !slices.Contains(subject.Args, "!")
	case "pass", "pass pass", "exit pass", "pass exit", "pass not errors", "pass errors not": // PASS
		word := c.first(successWord).text
		switch {
		case subject.Is("git") && subject.HasOption("s", "--porcelain --short") && sh.Lists():
			return check.Expectation{Kind: check.Empty}, strings.EqualFold(word, "clean")
		case c.prints && subject.Role == shell.Program && len(sh.Messages) == 0:
			return check.Expectation{Kind: check.Prints, Text: word}, c.pattern == "pass"
		}
		// Of a command that lists or counts, it does not say what a pass looks like.
		shows := (sh.Lists() || sh.Counts() || subject.Role == shell.Filter) && subject.Role != shell.Comparer && !subject.Quiet()
		return success, !shows || sh.ReportsOutcome() || sh.Negated
	}
	return check.Expectation{}, false
}

func (c clause) absenceMeaning(sh shell.Shape) (check.Expectation, bool) {
	subject := sh.Subject()
	switch c.pattern {
	case "not matches", "matches not", "not matches found", "found not matches", "not lines", "lines not", "not files", "not files found", "empty matches", "found empty", "empty found", "matches empty": // no matches
		return check.Expectation{Kind: check.NoMatches}, sh.Lists() || sh.Counts() || subject.Role == shell.Filter
	case "not found", "gone", "found not", "files not", "files not found", "files gone": // not found
		return check.Expectation{Kind: check.NoMatches}, subject.Role == shell.Searcher
	case "empty", "not": // empty, no output
		if sh.Searches() && sh.Masked && len(sh.Messages) > 0 && !sh.Last().Quiet() {
			// In "grep x f || echo none", the echo prints just when grep does not.
			return check.Expectation{Kind: check.NoMatches}, true
		}
		return check.Expectation{Kind: check.Empty}, (c.pattern == "empty" || c.prints || sh.Lists()) && !sh.Counts()
	case "not diff", "diff not", "empty diff", "diff empty", "identical", "files identical": // no diff
		return check.Expectation{Kind: check.Empty}, subject.Role == shell.Comparer || subject.Is("git") && text.OneOf(subject.Subcommand(), "diff status")
	}
	return check.Expectation{}, false
}

func (c clause) presenceMeaning(sh shell.Shape) (check.Expectation, bool) {
	n, subject := c.first(amount), sh.Subject()
	some, ok := c.amountMeaning(token{op: check.AtLeast, value: 1, unit: hitWord, written: true}, sh)
	switch c.pattern {
	case "amount", "amount found", "found amount": // at least 2 matches
		return c.amountMeaning(n, sh)
	case "coverage amount", "amount coverage": // coverage ≥ 85%
		return check.Expectation{Kind: check.Number, Op: n.op, Value: n.value, Scope: c.scope}, n.written && (sh.PrintsValues() || subject.Role == shell.Program)
	case "not empty", "empty not": // not empty
		return some, ok && !sh.Counts()
	case "not amount", "amount not", "non-zero": // not 0
		return some, ok && sh.Counts() && !c.returns && n.value == 0 && !n.written
	case "matches", "found", "matches found", "files found", "found matches", "files matches": // matches, both files match
		if files := subject.Files(); c.scope == check.Each && len(files) > 1 && subject.HasOption("l", "") && !subject.HasOption("rR", "") {
			some = check.Expectation{Kind: check.Lines, Op: check.Equal, Value: float64(len(files))}
			ok = !sh.Counts() && !slices.ContainsFunc(files, func(f string) bool { return !shell.IsLiteral(f) })
		}
		return some, ok && subject.Role == shell.Searcher && !sh.Negated
	}
	return check.Expectation{}, false
}

// amountMeaning decides whether a number is an exit status, a printed count or
// a number of lines. Where the command leaves that open, it is not understood.
func (c clause) amountMeaning(n token, sh shell.Shape) (check.Expectation, bool) {
	e := check.Expectation{Kind: check.Number, Op: n.op, Value: n.value, Scope: c.scope}
	subject := sh.Subject()
	zero := n.op == check.Equal && n.value == 0
	switch {
	case n.unit == percent:
		return e, n.written && (sh.PrintsValues() || subject.Role == shell.Filter)
	case sh.Loops && sh.Several, c.countsThings && subject.Role == shell.Program && !sh.Counts():
		return e, false
	case sh.Counts():
		return e, n.unit != lineWord || subject.Role == shell.Searcher || subject.HasOption("l", "--lines")
	case subject.Role == shell.Runner:
		if sh.PrintsValues() && n.written && n.unit == "" {
			return e, true
		}
		return check.Expectation{Kind: check.Success}, zero && (n.unit == problemWord || n.unit == "" && !c.prints)
	case subject.Quiet() && n.unit == "" && !n.written:
		return check.Expectation{Kind: check.Exit, Op: check.Equal, Value: n.value}, n.value <= 1 && len(sh.Messages) == 0 && (c.returns || subject.Role != shell.Searcher)
	case sh.Lists():
		return c.linesMeaning(n, sh)
	case n.unit == lineWord:
		e.Kind, e.Scope = check.Lines, ""
		return e, c.scope != check.Each && subject.Role != shell.Compound && (c.prints || n.written || subject.Role != shell.Program)
	case subject.Role == shell.Filter || subject.Role == shell.Printer:
		return e, n.unit == ""
	}
	// Said of a program, a bare 0, 1 or 2 may as well be its exit status.
	likeStatus := n.value <= 2 || 124 <= n.value && n.value <= 143 || n.value == 255
	return e, n.unit == "" && subject.Role == shell.Program && (c.prints || n.written && !c.returns || !n.written && !likeStatus)
}

// linesMeaning reads a number said of a command that lists what it finds.
func (c clause) linesMeaning(n token, sh shell.Shape) (check.Expectation, bool) {
	e := check.Expectation{Kind: check.Lines, Op: n.op, Value: n.value}
	subject := sh.Subject()
	switch {
	case sh.PrintsValues() || sh.Negated:
		return check.Expectation{Kind: check.NoMatches}, sh.Negated && e.WantsNone() && n.unit != ""
	case n.unit == "" && n.op == check.Equal && n.value <= 1 && (c.returns || n.value == 1 && !n.written):
		// "returns 0" may be a status, which for grep means the opposite.
		return e, false
	case e.WantsNone():
		return check.Expectation{Kind: check.NoMatches}, true
	case c.scope == check.Each || sh.Loops || sh.Several || len(sh.Messages) > 0:
		return e, false
	case e.WantsAny() && subject.Quiet():
		return check.Expectation{Kind: check.Exit, Op: check.Equal}, true
	case e.WantsAny():
		return e, true
	}
	switch subject.Role {
	case shell.Searcher:
		perFile := subject.HasOption("lL", "--files-with-matches")
		return e, !subject.HasOption("ABC", "--context") && (n.unit != fileWord || perFile) && (n.unit != "" || !subject.HasOption("o", ""))
	case shell.Finder:
		return e, !subject.HasOption("laR", "")
	}
	return e, n.unit == lineWord || subject.Is("find") || subject.HasOption("", "--name-only --oneline --porcelain")
}

func (c clause) textMeaning(sh shell.Shape) (check.Expectation, bool) {
	if c.pattern == "matches quote" {
		return patternMeaning(c.first(quoted).text, sh)
	}
	if !c.isOneOf("quote", "operator quote", "contains quote", "quote contains", "quote found",
		"not quote", "quote not", "not contains quote", "quote contains not", "quote not contains", "not quote lines") {
		return check.Expectation{}, false
	}
	literal := c.first(quoted).text
	subject := sh.Subject()
	// Unless it is told otherwise, jq spreads an array or an object over lines.
	reformats := subject.Is("jq") && !subject.HasOption("cr", "--compact-output --raw-output") && strings.ContainsAny(literal, "[{")
	e := check.Expectation{Kind: check.Contains, Text: literal, Unquoted: !c.holds(negation) && (reformats || sample().MatchString(literal))}
	switch {
	case c.pattern == "operator quote" && c.tokens[0].op != check.Equal:
		return e, false
	case literal == "" || elided().MatchString(literal) || c.scope == check.Each:
		return e, false
	case c.holds(negation):
		e.Kind = check.Lacks
	case (sh.Lists() || sh.Counts()) && namesAbsence(literal, sh):
		return check.Expectation{Kind: check.NoMatches}, !c.holds(containWord)
	case namesAbsence(literal, sh) && (subject.Role != shell.Program || !c.prints) && !c.holds(containWord):
		// It may be the text, or say that there is none.
		return e, false
	case subject.Role == shell.Runner && strings.HasPrefix(literal, "--- PASS: "):
		name, _, _ := strings.Cut(strings.TrimPrefix(literal, "--- PASS: "), " ")
		if !subject.HasOption("", "-v") {
			// Only a verbose run prints it; but a run of that test alone says as much.
			return check.Expectation{Kind: check.Success}, slices.ContainsFunc(subject.Args, func(arg string) bool { return strings.Trim(arg, "^$") == name })
		}
		return check.Expectation{Kind: check.Matches, Text: "--- PASS: " + regexp.QuoteMeta(name) + `( |$)`}, true
	case subject.Role == shell.Runner && text.OneOf(literal, "ok OK PASS passed"):
		return check.Expectation{Kind: check.Success}, true
	case c.holds(containWord):
	case c.pattern == "quote found" && !c.prints && printsFreely(sh),
		!c.prints && !c.returns && !c.afterArrow && c.pattern != "quote found" && (subject.Role == shell.Runner || shell.IsPath(literal) || Runnable(literal)):
		// With no verb of printing, it may be a name that the prose mentions, or a file that is to exist.
		return e, false
	case c.pattern == "operator quote" && !sh.Lists() && subject.Role != shell.Runner:
		return check.Expectation{Kind: check.Output, Text: literal}, !sh.Counts()
	case subject.Role != shell.Searcher && subject.Role != shell.Runner && !text.Mentions(literal, refusalWords):
		e.Kind = check.Prints
	}
	return e, !sh.Counts()
}

// patternMeaning reads "matches `^v1`". Only an anchor shows that the text is a
// regular expression, and not what a search matches.
func patternMeaning(pattern string, sh shell.Shape) (check.Expectation, bool) {
	e := check.Expectation{Kind: check.Matches, Text: pattern}
	_, err := e.Compile()
	return e, err == nil && !sh.Lists() && (strings.HasPrefix(pattern, "^") || strings.HasSuffix(pattern, "$"))
}

// sample matches quoted text that is likely to be one run's output or a condition,
// and not the letters of every run: a timing, go test's summary, a comparison, a variable.
var sample = text.Pattern(`\d\.\d+s\b|^ok \S+/|[≥≤→]| == |\$[A-Z]{2}`)

// elided matches quoted output that stands for more than its own letters.
var elided = text.Pattern(`\.\.\.|…|<[\pL][^<>]*>|\*|\\\||\b(N|X|NNN|XXX)\b`)

// contradicts reports whether no run could meet all of expect, which shows that
// some of it was misread.
func contradicts(expect []check.Expectation, sh shell.Shape) bool {
	for i, a := range expect {
		for _, b := range expect[:i] {
			if excludes(a, b, sh) || excludes(b, a, sh) {
				return true
			}
		}
	}
	return false
}

func excludes(a, b check.Expectation, sh shell.Shape) bool {
	switch {
	case a.Kind == b.Kind && (a.Kind == check.Exit || a.AboutAmount()):
		return a.Op == check.Equal && !b.Holds(a.Value)
	case !a.WantsNone():
		return false
	case quotesText(b):
		// The statement's own echo may print when a search finds nothing.
		return b.Kind != check.Lacks && !a.AboutAmount() && (a.Kind == check.Empty || !sh.CallsAny(func(c shell.Call) bool { return c.Role == shell.Printer }))
	case b.Kind == check.Exit:
		return sh.Searches() && !sh.Negated && !sh.Masked && !b.Holds(1)
	}
	return b.AboutAmount() && !b.Holds(0)
}
