package check

import (
	"regexp"
	"slices"
	"strings"
)

// maxProseBytes is the length past which prose is an essay, and left to a reader.
const maxProseBytes = 2000

// reading is what was understood of some prose, as said of one statement.
type reading struct {
	expect []Expectation
	whole  bool // nothing in the prose is left over
	each   bool // it says "each", "both" or "all"
}

// read parses prose by this grammar, in which word order is free enough for
// both English and Korean:
//
//	prose  = [baseline "→"] clause {separator clause} {"(" remark ")"} ["—" remark]
//	clause = exit amount | amount | "no" unit | success | "contains" quoted | …
//	amount = [operator] number [unit] [operator]
func read(prose string, sh shape) reading {
	if len(prose) > maxProseBytes {
		return reading{}
	}
	main, remarks := splitRemarks(prose)
	main, gloss, dashed := strings.Cut(strings.TrimLeft(strings.TrimSpace(main), "—–- "), " — ")
	if dashed {
		remarks = append(remarks, gloss)
	}
	r := readClauses(main, sh)
	if r.whole && len(r.expect) == 0 && len(remarks) > 0 {
		r, remarks = readClauses(remarks[0], sh), remarks[1:]
	}
	// "1 match — it names all four" asks more of the match than that it exists.
	if dashed && slices.ContainsFunc(r.expect, func(e Expectation) bool { return e.aboutOutput() && !e.wantsNone() }) && !isBaseline(gloss) {
		r.whole = false
	}
	for _, remark := range remarks {
		switch more := readClauses(remark, sh); {
		case isBaseline(remark):
		case more.whole && len(more.expect) > 0:
			r.expect = append(r.expect, more.expect...)
		case usesWord(remark, hedges+" "+demands) || strings.ContainsAny(remark, "≥≤") || strings.Contains(remark, ">="):
			r.whole = false
		}
	}
	if !r.whole && usesWord(prose, hedges) || contradicts(r.expect, sh) {
		return reading{}
	}
	return r
}

func isBaseline(remark string) bool {
	tokens := tokenize(remark)
	return len(tokens) > 0 && tokens[0].class == beforeWord && !slices.ContainsFunc(tokens, func(t token) bool { return t.class == arrow })
}

// readClauses keeps what it understood up to the first clause that it did not.
func readClauses(prose string, sh shape) reading {
	if said := sh.saying(prose); said != "" {
		return reading{expect: []Expectation{{Kind: Prints, Text: said}}, whole: true}
	}
	r := reading{whole: true}
	clauses := clausesOf(tokenize(prose))
	baselines := 0
	for i, c := range clauses {
		r.each = r.each || c.scope == Each
		if c.before || i+1 < len(clauses) && clauses[i+1].afterArrow && c.pattern == "q" && !c.tokens[0].written && clauses[i+1].pattern == "q" {
			baselines++
			continue
		}
		// In "contains `a` and `b`" the verb carries over.
		if i > 0 && c.pattern == `"` && strings.HasSuffix(clauses[i-1].pattern, `"`) {
			verb := clauses[i-1].pattern[:len(clauses[i-1].pattern)-1]
			clauses[i].pattern = verb + `"`
			c = clauses[i]
		}
		expect, ok := c.meaning(sh)
		if !ok {
			r.whole = false
			break
		}
		r.expect = append(r.expect, expect...)
	}
	r.whole = r.whole && (baselines == 0 || len(r.expect) > 0)
	return r
}

// saying returns the words of one of the statement's own remarks, if prose is
// those words and no more.
func (sh shape) saying(prose string) string {
	prose = strings.Trim(prose, " .:→*`\"'")
	for _, verb := range []string{"prints ", "outputs ", "output: "} {
		prose = strings.Trim(strings.TrimPrefix(prose, verb), " `\"'")
	}
	if !isNumber(prose) && !sh.loops && slices.ContainsFunc(sh.remarks, func(c call) bool { return strings.Join(c.operands(), " ") == prose }) {
		return prose
	}
	return ""
}

// clause is a run of tokens without its fillers and its adverbs.
type clause struct {
	tokens          []token
	pattern         string // the class of each token
	scope           Scope
	prints, returns bool
	before          bool // it tells how things stood before the work
	afterArrow      bool
}

func clausesOf(tokens []token) []clause {
	var clauses []clause
	var c clause
	end := func() {
		if c.tokens = foldAmounts(c.tokens); len(c.tokens) > 0 {
			for _, t := range c.tokens {
				c.pattern += string(t.class)
			}
			// Only a short clause is known to be all about the baseline.
			c.before = c.before && !strings.Contains(c.pattern, "?") && strings.Count(c.pattern, "q") < 2
			clauses, c = append(clauses, c), clause{}
		}
	}
	tokens = spliceQuoted(tokens)
	for i, t := range tokens {
		switch {
		case t.text == "+" && i > 0 && tokens[i-1].class == numeral && i+1 < len(tokens) && isUnit(tokens[i+1].class),
			t.text == "+" && i > 0 && tokens[i-1].class == numeral && i+1 == len(tokens):
			c.tokens = append(c.tokens, token{class: postfixOp, op: AtLeast})
		case t.class == separator, t.class == arrow:
			end()
			c.afterArrow = c.afterArrow || t.class == arrow
		case t.class == eachWord:
			c.scope = Each
		case t.class == totalWord:
			c.scope = Total
		case t.class == printWord:
			c.prints = true
		case t.class == returnWord:
			c.returns = true
		case t.class == beforeWord:
			c.before = true
		case t.class != filler:
			c.tokens = append(c.tokens, t)
		}
	}
	end()
	return clauses
}

// spliceQuoted reads `0`, `>= 1` and `exit 0` as words, not as text to look for.
func spliceQuoted(tokens []token) []token {
	var spliced []token
	for i, t := range tokens {
		if t.class == quoted && (i == 0 || tokens[i-1].class != containWord) && quotedWords().MatchString(t.text) {
			spliced = append(spliced, tokenize(t.text)...)
		} else {
			spliced = append(spliced, t)
		}
	}
	return spliced
}

var quotedWords = lazyPattern(`\A(exit( code)?[ =]?|[<>=]=? ?|[≥≤] ?)?\d+(\.\d+)?%?\z`)

func isUnit(c class) bool { return c == hitWord || c == lineWord || c == fileWord || c == problemWord }

// foldAmounts makes one token of each number with its operator and its unit.
func foldAmounts(tokens []token) []token {
	var folded []token
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if t.class != numeral {
			folded = append(folded, t)
			continue
		}
		t.class, t.op = amount, Equal
		if n := len(folded) - 1; n >= 0 && folded[n].class == prefixOp {
			t.op, t.written, folded = folded[n].op, true, folded[:n]
		}
		if n := len(folded) - 1; n >= 0 && isUnit(folded[n].class) {
			t.unit, folded = folded[n].class, folded[:n]
		}
		for ; i+1 < len(tokens); i++ {
			if next := tokens[i+1]; next.class == postfixOp && (!t.written || t.op == next.op) {
				t.op, t.written = next.op, true
			} else if !isUnit(next.class) && next.class != percent {
				break
			} else if t.unit == 0 || t.unit == hitWord {
				t.unit = next.class
			}
		}
		folded = append(folded, t)
	}
	return folded
}

// meaning returns what a clause expects of a statement of this shape.
func (c clause) meaning(sh shape) ([]Expectation, bool) {
	one := func(e Expectation, ok bool) ([]Expectation, bool) { return []Expectation{e}, ok }
	var number token
	if i := slices.IndexFunc(c.tokens, func(t token) bool { return t.class == amount }); i >= 0 {
		number = c.tokens[i]
	}
	role := sh.subject().role
	switch c.pattern {
	case "xq", "qx", "uxq", "sxq", "xqs":
		return one(Expectation{Kind: Exit, Op: number.op, Value: number.value}, number.unit == 0 && number.value < 256)
	case "xz", "zx", "uxz", "uzx", "u", "xoz":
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
		return one(Expectation{Kind: Empty}, (c.pattern == "e" || c.prints) && !sh.counts())
	case "!d", "d!", "ed", "de", "i", "fi":
		return one(Expectation{Kind: Empty}, role == comparer || sh.subject().is("git") && oneOf(sh.subject().verb(), "diff status"))
	case "!b", "b!", "!bh":
		return one(Expectation{Kind: Success}, role == runner)
	case "m", "h", "mh", "fh", "hm":
		if role == searcher && !sh.negated {
			return one(c.amountMeaning(token{op: AtLeast, value: 1, unit: hitWord, written: true}, sh))
		}
		return one(Expectation{Kind: Success}, c.pattern != "m" && !sh.negated && (role == finder || role == tester) && !sh.subject().option("", "!"))
	case "s", "ss", "xs", "sx", "s!b", "sb!":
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
	return e, n.unit == 0 && subject.role == program && (c.prints || n.written && n.op != Equal && !c.returns)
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
		// Only a verbose run prints it, and the name must end where it does here.
		return Expectation{Kind: Matches, Text: regexp.QuoteMeta(literal) + `( |$)`}, subject.option("", "-v") && !strings.Contains(literal, "(")
	case subject.role == runner && oneOf(literal, "ok PASS"):
		return Expectation{Kind: Success}, true
	case strings.Contains(c.pattern, "c"):
	case !c.prints && !c.returns && !c.afterArrow && c.pattern != `"h` && Runnable(literal):
		return e, false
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
