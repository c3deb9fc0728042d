package check

import (
	"regexp"
	"slices"
	"strings"
)

// meaning returns what a clause expects of a statement of this shape. Its
// patterns are strings of token classes: "xq" is "exit 1".
func (c clause) meaning(sh shape) ([]Expectation, bool) {
	// "exits 1 with `cart is full`"
	if before, ok := strings.CutSuffix(c.pattern, `"`); ok && oneOf(before, "xq xz zx u") {
		status, message := c, c
		status.pattern, message.pattern = before, `c"`
		exit, isExit := status.statusMeaning(sh)
		text, isText := message.textMeaning(sh)
		return []Expectation{exit, text}, isExit && isText
	}
	for _, meaning := range []func(shape) (Expectation, bool){c.statusMeaning, c.successMeaning, c.absenceMeaning, c.presenceMeaning, c.textMeaning} {
		if e, ok := meaning(sh); ok {
			return []Expectation{e}, true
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

func (c clause) statusMeaning(sh shape) (Expectation, bool) {
	n, failing := c.first(amount), Expectation{Kind: Exit, Op: NotEqual}
	switch c.pattern {
	case "xq", "qx", "xqx", "uxq", "xqu", "sxq", "xqs": // exit 1
		return Expectation{Kind: Exit, Op: n.op, Value: n.value}, n.unit == 0 && n.value < 256 && (n.op != AtLeast || n.value > 0)
	case "x!q", "!xq", "xq!", "q!x": // the exit code is not 0
		return Expectation{Kind: Exit, Op: NotEqual, Value: n.value}, n.unit == 0 && n.op == Equal
	case "xz", "zx", "uxz", "uzx", "xoz": // exits non-zero
		return failing, true
	case "u": // fails; said of a test, that mostly tells how it stands before the work
		return failing, sh.subject().role != runner && len(sh.remarks) == 0 && !c.prints
	case "!h", "g", "h!", "f!", "f!h", "fg": // does not exist
		return failing, sh.findsOnePath()
	case `"`:
		return failing, sh.findsOnePath() && strings.HasPrefix(c.tokens[0].text, "No such file")
	}
	return Expectation{}, false
}

func (sh shape) findsOnePath() bool {
	return sh.last().role == finder && len(sh.last().operands()) == 1 && len(sh.stages) == 1 && !sh.masked && !sh.negated
}

func (c clause) successMeaning(sh shape) (Expectation, bool) {
	n, subject, success := c.first(amount), sh.subject(), Expectation{Kind: Success}
	switch c.pattern {
	case "!b", "b!", "!bh", "!u", "u!": // no errors
		return success, subject.role == runner || subject.isTestScript()
	case "sq": // passes with 0 failures
		return success, subject.role == runner && n.unit == problemWord && n.op == Equal && n.value == 0
	case "h", "fh": // exists
		return success, (subject.role == finder || subject.role == tester) && !sh.negated && !slices.Contains(subject.args, "!")
	case "s", "ss", "xs", "sx", "s!b", "sb!": // PASS
		word := c.first(successWord).text
		switch {
		case subject.is("git") && subject.option("s", "--porcelain --short") && sh.lists():
			return Expectation{Kind: Empty}, strings.EqualFold(word, "clean")
		case c.prints && subject.role == program && len(sh.remarks) == 0:
			return Expectation{Kind: Prints, Text: word}, c.pattern == "s"
		}
		// Of a command that lists or counts, it does not say what a pass looks like.
		shows := (sh.lists() || sh.counts() || subject.role == filter) && subject.role != comparer && !subject.quiet()
		return success, !shows || sh.announces() || sh.negated
	}
	return Expectation{}, false
}

func (c clause) absenceMeaning(sh shape) (Expectation, bool) {
	subject := sh.subject()
	switch c.pattern {
	case "!m", "m!", "!mh", "h!m", "!l", "l!", "!f", "!fh", "em", "he", "eh", "me": // no matches
		return Expectation{Kind: NoMatches}, sh.lists() || sh.counts() || subject.role == filter
	case "!h", "g", "h!", "f!", "f!h", "fg": // not found
		return Expectation{Kind: NoMatches}, subject.role == searcher
	case "e", "!": // empty, no output
		return Expectation{Kind: Empty}, (c.pattern == "e" || c.prints || sh.lists()) && !sh.counts()
	case "!d", "d!", "ed", "de", "i", "fi": // no diff
		return Expectation{Kind: Empty}, subject.role == comparer || subject.is("git") && oneOf(subject.verb(), "diff status")
	}
	return Expectation{}, false
}

func (c clause) presenceMeaning(sh shape) (Expectation, bool) {
	n, subject := c.first(amount), sh.subject()
	some, ok := c.amountMeaning(token{op: AtLeast, value: 1, unit: hitWord, written: true}, sh)
	switch c.pattern {
	case "q", "qh", "hq": // at least 2 matches
		return c.amountMeaning(n, sh)
	case "vq", "qv": // coverage ≥ 85%
		return Expectation{Kind: Number, Op: n.op, Value: n.value, Scope: c.scope}, n.written && (sh.printsValues() || subject.role == program)
	case "!e", "e!": // not empty
		return some, ok && !sh.counts()
	case "!q", "q!", "z": // not 0
		return some, ok && sh.counts() && !c.returns && n.value == 0 && !n.written
	case "m", "h", "mh", "fh", "hm", "fm": // matches, both files match
		if files := subject.files(); c.scope == Each && len(files) > 1 && subject.option("l", "") && !subject.option("rR", "") {
			some = Expectation{Kind: Lines, Op: Equal, Value: float64(len(files))}
			ok = !sh.counts() && !slices.ContainsFunc(files, func(f string) bool { return !isLiteral(f) })
		}
		return some, ok && subject.role == searcher && !sh.negated
	}
	return Expectation{}, false
}

// amountMeaning decides whether a number is an exit status, a printed count or
// a number of lines. Where the command leaves that open, it is not understood.
func (c clause) amountMeaning(n token, sh shape) (Expectation, bool) {
	e := Expectation{Kind: Number, Op: n.op, Value: n.value, Scope: c.scope}
	subject := sh.subject()
	zero := n.op == Equal && n.value == 0
	switch {
	case n.unit == percent:
		return e, n.written && (sh.printsValues() || subject.role == filter)
	case sh.loops && sh.several:
		return e, false
	case sh.counts():
		return e, n.unit != lineWord || subject.role == searcher || subject.option("l", "--lines")
	case subject.role == runner:
		if sh.printsValues() && n.written && n.unit == 0 {
			return e, true
		}
		return Expectation{Kind: Success}, zero && (n.unit == problemWord || n.unit == 0 && !c.prints)
	case subject.quiet() && n.unit == 0 && !n.written:
		return Expectation{Kind: Exit, Op: Equal, Value: n.value}, n.value <= 1 && len(sh.remarks) == 0 && (c.returns || subject.role != searcher)
	case sh.lists():
		return c.linesMeaning(n, sh)
	case n.unit == lineWord:
		e.Kind, e.Scope = Lines, ""
		return e, c.scope != Each && subject.role != compound
	case subject.role == filter || subject.role == speaker:
		return e, n.unit == 0
	}
	// Said of a program, a bare 0, 1 or 2 may as well be its exit status.
	likeStatus := n.value <= 2 || 124 <= n.value && n.value <= 143 || n.value == 255
	return e, n.unit == 0 && subject.role == program && (c.prints || n.written && !c.returns || !n.written && !likeStatus)
}

// linesMeaning reads a number said of a command that lists what it finds.
func (c clause) linesMeaning(n token, sh shape) (Expectation, bool) {
	e := Expectation{Kind: Lines, Op: n.op, Value: n.value}
	subject := sh.subject()
	switch {
	case sh.printsValues() || sh.negated:
		return Expectation{Kind: NoMatches}, sh.negated && e.wantsNone() && n.unit != 0
	case n.unit == 0 && n.op == Equal && n.value <= 1 && (c.returns || n.value == 1 && !n.written):
		// "returns 0" may be a status, which for grep means the opposite.
		return e, false
	case e.wantsNone():
		return Expectation{Kind: NoMatches}, true
	case c.scope == Each || sh.loops || sh.several || len(sh.remarks) > 0:
		return e, false
	case e.wantsAny() && subject.quiet():
		return Expectation{Kind: Exit, Op: Equal}, true
	case e.wantsAny():
		return e, true
	}
	switch subject.role {
	case searcher:
		perFile := subject.option("lL", "--files-with-matches")
		return e, !subject.option("ABC", "--context") && (n.unit != fileWord || perFile) && (n.unit != 0 || !subject.option("o", ""))
	case finder:
		return e, !subject.option("laR", "")
	}
	return e, n.unit == lineWord || subject.is("find") || subject.option("", "--name-only --oneline --porcelain")
}

func (c clause) textMeaning(sh shape) (Expectation, bool) {
	if c.pattern == `m"` {
		return patternMeaning(c.first(quoted).text, sh)
	}
	if !oneOf(c.pattern, `" o" c" "c "h !" "! !c" "c! "!c !"l`) {
		return Expectation{}, false
	}
	literal := c.first(quoted).text
	e := Expectation{Kind: Contains, Text: literal}
	subject := sh.subject()
	switch {
	case c.pattern == `o"` && c.tokens[0].op != Equal:
		return e, false
	case literal == "" || elided().MatchString(literal) || c.scope == Each:
		return e, false
	case strings.Contains(c.pattern, "!"):
		e.Kind = Lacks
	case subject.role == runner && strings.HasPrefix(literal, "--- PASS: "):
		name, _, _ := strings.Cut(strings.TrimPrefix(literal, "--- PASS: "), " ")
		if !subject.option("", "-v") {
			// Only a verbose run prints it; but a run of that test alone says as much.
			return Expectation{Kind: Success}, slices.ContainsFunc(subject.args, func(arg string) bool { return strings.Trim(arg, "^$") == name })
		}
		return Expectation{Kind: Matches, Text: "--- PASS: " + regexp.QuoteMeta(name) + `( |$)`}, true
	case subject.role == runner && oneOf(literal, "ok OK PASS passed"):
		return Expectation{Kind: Success}, true
	case strings.Contains(c.pattern, "c"):
	case !c.prints && !c.returns && !c.afterArrow && c.pattern != `"h` && (subject.role == runner || isPath(literal) || Runnable(literal)):
		// With no verb, it may only be a name that the prose mentions.
		return e, false
	case c.pattern == `o"` && !sh.lists() && subject.role != runner:
		return Expectation{Kind: Output, Text: literal}, !sh.counts()
	case subject.role != searcher && subject.role != runner && !mentions(literal, refusalWords):
		e.Kind = Prints
	}
	return e, !sh.counts()
}

// patternMeaning reads "matches `^v1`". Only an anchor shows that the text is a
// regular expression, and not what a search matches.
func patternMeaning(pattern string, sh shape) (Expectation, bool) {
	e := Expectation{Kind: Matches, Text: pattern}
	_, err := e.compile()
	return e, err == nil && !sh.lists() && (strings.HasPrefix(pattern, "^") || strings.HasSuffix(pattern, "$"))
}

// elided matches quoted output that stands for more than its own letters.
var elided = lazyPattern(`\.\.\.|…|<[\pL][^<>]*>|\*|\\\||\b(N|X|NNN|XXX)\b`)

// contradicts reports whether no run could meet all of expect, which shows that
// some of it was misread.
func contradicts(expect []Expectation, sh shape) bool {
	for i, a := range expect {
		for _, b := range expect[:i] {
			if excludes(a, b, sh) || excludes(b, a, sh) {
				return true
			}
		}
	}
	return false
}

func excludes(a, b Expectation, sh shape) bool {
	switch {
	case a.Kind == b.Kind && (a.Kind == Exit || a.aboutAmount()):
		return a.Op == Equal && !b.holds(a.Value)
	case !a.wantsNone():
		return false
	case b.Kind == Exit:
		return sh.searches() && !sh.negated && !sh.masked && !b.holds(1)
	}
	return b.aboutAmount() && !b.holds(0)
}
