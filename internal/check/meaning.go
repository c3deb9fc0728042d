package check

import (
	"regexp"
	"slices"
	"strings"
)

// meaning returns what a clause expects of a statement of this shape.
func (c clause) meaning(sh shape) ([]Expectation, bool) {
	one := func(e Expectation, ok bool) ([]Expectation, bool) { return []Expectation{e}, ok }
	var number token
	if i := slices.IndexFunc(c.tokens, func(t token) bool { return t.class == amount }); i >= 0 {
		number = c.tokens[i]
	}
	role := sh.subject().role
	switch c.pattern {
	case `xq"`, `xz"`, `zx"`, `u"`:
		// "exits 1 with `cart is full`"
		status, message := c, c
		status.pattern, message.pattern, message.prints = strings.TrimSuffix(c.pattern, `"`), `c"`, true
		expect, ok := status.meaning(sh)
		text, plain := message.textMeaning(sh)
		return append(expect, text), ok && plain
	case "x!q", "!xq", "xq!":
		return one(Expectation{Kind: Exit, Op: NotEqual, Value: number.value}, number.unit == 0 && number.op == Equal)
	case "u":
		// Said of a test, "FAIL" mostly tells how it stands before the work.
		return one(Expectation{Kind: Exit, Op: NotEqual}, role != runner && len(sh.remarks) == 0 && !c.prints)
	case "!u", "u!", "sq":
		return one(Expectation{Kind: Success}, role == runner && (c.pattern != "sq" || number.unit == problemWord && number.value == 0 && number.op == Equal))
	case "!e", "e!", "!q", "q!", "z":
		some := token{op: AtLeast, value: 1, unit: lineWord, written: true}
		e, ok := c.amountMeaning(some, sh)
		return one(e, ok && !c.returns && number.value == 0 && !number.written && sh.counts() == !strings.Contains(c.pattern, "e"))
	case "xq", "qx", "xqx", "uxq", "xqu", "sxq", "xqs":
		return one(Expectation{Kind: Exit, Op: number.op, Value: number.value}, number.unit == 0 && number.value < 256 && (number.op != AtLeast || number.value > 0))
	case "xz", "zx", "uxz", "uzx", "xoz":
		return one(Expectation{Kind: Exit, Op: NotEqual}, true)
	case "q", "qh", "hq":
		return one(c.amountMeaning(number, sh))
	case "vq", "qv":
		return one(Expectation{Kind: Number, Op: number.op, Value: number.value, Scope: c.scope}, number.written && sh.printsValues())
	case "!m", "m!", "!mh", "h!m", "!l", "l!", "!f", "!fh", "em", "he", "eh", "me":
		return one(none(sh))
	case "!h", "g", "h!", "f!", "f!h", "fg":
		if role == finder && len(sh.subject().operands()) == 1 && len(sh.stages) == 1 && !sh.masked && !sh.negated {
			return one(Expectation{Kind: Exit, Op: NotEqual}, true)
		}
		e, ok := none(sh)
		return one(e, ok && role == searcher)
	case "e", "eh!", "!":
		return one(Expectation{Kind: Empty}, (c.pattern == "e" || c.prints || sh.lists()) && !sh.counts())
	case "!d", "d!", "ed", "de", "i", "fi":
		return one(Expectation{Kind: Empty}, role == comparer || sh.subject().is("git") && oneOf(sh.subject().verb(), "diff status"))
	case "!b", "b!", "!bh":
		return one(Expectation{Kind: Success}, role == runner)
	case "m", "h", "mh", "fh", "hm", "fm":
		if files := sh.subject().files(); c.scope == Each && len(files) > 1 && sh.subject().option("l", "") && !sh.subject().option("rR", "") {
			return one(Expectation{Kind: Lines, Op: Equal, Value: float64(len(files))}, role == searcher && !slices.ContainsFunc(files, func(f string) bool { return !isLiteral(f) }))
		}
		if role == searcher && !sh.negated {
			return one(c.amountMeaning(token{op: AtLeast, value: 1, unit: hitWord, written: true}, sh))
		}
		return one(Expectation{Kind: Success}, c.pattern != "m" && !sh.negated && (role == finder || role == tester) && !sh.subject().option("", "!"))
	case "s", "ss", "xs", "sx", "s!b", "sb!":
		if sh.subject().is("git") && sh.subject().option("s", "--porcelain --short") && sh.lists() {
			return one(Expectation{Kind: Empty}, strings.EqualFold(c.tokens[0].text, "clean"))
		}
		if word := c.tokens[0].text; c.prints && role == program && len(sh.remarks) == 0 {
			return one(Expectation{Kind: Prints, Text: word}, c.pattern == "s")
		}
		return one(Expectation{Kind: Success}, sh.announces() || !sh.lists() && !sh.counts() && role != filter || role == comparer || sh.subject().quiet() || sh.negated)
	case `"`, `o"`, `c"`, `"c`, `"h`, `!"`, `"!`, `!c"`, `"c!`, `"!c`:
		return one(c.textMeaning(sh))
	}
	return nil, false
}

// none is "no matches", where the statement is one that finds things.
func none(sh shape) (Expectation, bool) {
	return Expectation{Kind: NoMatches}, sh.lists() || sh.counts() || sh.subject().role == filter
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
	return e, n.unit == 0 && subject.role == program && (c.prints || n.written && !c.returns)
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
	literal := c.tokens[slices.IndexFunc(c.tokens, func(t token) bool { return t.class == quoted })].text
	e := Expectation{Kind: Contains, Text: literal}
	subject := sh.subject()
	switch {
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
	case subject.role == runner && oneOf(literal, "ok PASS"):
		return Expectation{Kind: Success}, true
	case strings.Contains(c.pattern, "c"):
	case !c.prints && !c.returns && !c.afterArrow && c.pattern != `"h` && (subject.role == runner || isPath(literal) || Runnable(literal)):
		// With no verb, it may only be a name that the prose mentions.
		return e, false
	case c.pattern == `o"` && !sh.lists() && subject.role != runner:
		return Expectation{Kind: Output, Text: literal}, c.tokens[0].op == Equal
	case subject.role != searcher && subject.role != runner && !mentions(literal, refusalWords):
		e.Kind = Prints
	}
	return e, !sh.counts()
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
