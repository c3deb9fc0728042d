package prose

import (
	"slices"
	"strings"
	"unicode/utf8"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// maxProseBytes is the length past which prose is an essay, and left to a reader.
const maxProseBytes = 2000

// reading is what was understood of some prose, as said of one statement.
type reading struct {
	expect []check.Expectation
	whole  bool // nothing in the prose is left over
	each   bool // it says "each", "both" or "all"
}

// read parses prose by this grammar, in which word order is free enough for
// both English and Korean:
//
//	prose  = [baseline "→"] clause {separator clause} {"(" aside ")"} ["—" aside]
//	clause = exit amount | amount | "no" unit | success | "contains" quoted | …
//	amount = [operator] number [unit] [operator]
func read(prose string, sh shell.Shape) reading {
	if len(prose) > maxProseBytes {
		return reading{}
	}
	main, asides := splitAsides(prose)
	main, gloss, dashed := strings.Cut(withoutBullets(main), " — ")
	if dashed {
		asides = append(asides, gloss)
	}
	r := readClauses(main, sh)
	if r.whole && len(r.expect) == 0 && len(asides) > 0 {
		r, asides = readClauses(asides[0], sh), asides[1:]
	}
	if !r.whole && len(r.expect) == 0 {
		return unquotedOutput(prose, sh)
	}
	// "1 match — it names all four" asks more of the match than that it exists.
	if dashed && r.wantsPresence() && !isBaseline(gloss) && sh.Subject().Role != shell.Runner {
		r.whole = false
	}
	for _, aside := range asides {
		r.addAside(aside, sh)
	}
	if !r.whole && usesWord(prose, hedges) || contradicts(r.expect, sh) {
		return reading{}
	}
	// What a search prints is known from the command. Of any other program, the words
	// that were not understood may be about something other than its output.
	if !r.whole && printsFreely(sh) {
		r.expect = slices.DeleteFunc(r.expect, func(e check.Expectation) bool {
			return e.AboutOutput() && e.Kind != check.Matches && e.Kind != check.Lacks
		})
	}
	return r
}

// printsFreely reports whether nothing in a statement tells what kind of thing it prints.
func printsFreely(sh shell.Shape) bool {
	role := sh.Subject().Role
	return (role == shell.Program || role == shell.Runner) && !sh.Counts() && !sh.PrintsValues()
}

// unquotedOutput reads "output: in sync" and "v1.2" as the text to be printed.
// They may be a description instead, so other output goes to a reader.
func unquotedOutput(prose string, sh shell.Shape) reading {
	said, labelled := strings.CutPrefix(strings.TrimSpace(prose), "output: ")
	words := strings.Fields(said)
	plain := len(words) > 0 && len(words) <= 3 && !usesWord(said, "the a an of all each every any some no not list same with "+hedges) &&
		!strings.ContainsFunc(said, func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("`\"'()<>*%\n", r) })
	value := len(words) == 1 && strings.ContainsAny(said, "0123456789") && strings.ContainsAny(strings.TrimSuffix(said, "."), ".=") && !check.IsNumber(said)
	if role := sh.Subject().Role; !plain || !labelled && !value || role != shell.Program && role != shell.Filter || sh.Counts() || sh.Several || sh.Loops {
		return reading{}
	}
	return reading{expect: []check.Expectation{{Kind: check.Prints, Text: said, Unquoted: true}}, whole: true}
}

// addAside reads an aside. Most only explain the result; one that bends it, or
// asks for more, leaves the prose to a reader.
func (r *reading) addAside(aside string, sh shell.Shape) {
	more := readClauses(aside, sh)
	switch {
	case isBaseline(aside):
	case printsFreely(sh) && len(r.expect) > 0 && slices.ContainsFunc(more.expect, check.Expectation.AboutAmount):
		// In "PASS (3)" the number may count anything.
		r.whole = false
	case more.whole && len(more.expect) > 0 && !slices.ContainsFunc(more.expect, quotesText):
		// After quoted output, "(exactly 1)" describes that text.
		if !slices.ContainsFunc(r.expect, quotesText) || !slices.ContainsFunc(more.expect, check.Expectation.AboutAmount) {
			r.expect = append(r.expect, more.expect...)
		}
	case usesWord(aside, hedges+" "+demands), text.Mentions(aside, "≥|≤|>=|<="), r.wantsPresence() && usesWord(aside, locators):
		r.whole = false
	}
}

func (r *reading) onlySucceeds() bool {
	return !slices.ContainsFunc(r.expect, func(e check.Expectation) bool {
		return e.Kind != check.Success && (e.Kind != check.Exit || !e.Holds(0))
	})
}

func (r *reading) wantsPresence() bool {
	return slices.ContainsFunc(r.expect, func(e check.Expectation) bool { return e.AboutOutput() && !e.WantsNone() })
}

func withoutBullets(prose string) string {
	lines := strings.Split(prose, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimLeft(line, " \t—–"), "- ")
	}
	return strings.Join(lines, "\n")
}

func isBaseline(aside string) bool {
	tokens := understood(aside)
	return len(tokens) > 0 && tokens[0].class == beforeWord
}

// isOnlyBaseline reports whether prose says no more than "Before: 0".
func isOnlyBaseline(prose string) bool {
	clauses := clausesOf(understood(prose))
	return len(clauses) == 1 && clauses[0].before
}

// readClauses keeps what it understood up to the first clause that it did not.
func readClauses(prose string, sh shell.Shape) reading {
	if said := ownMessage(sh, prose); said != "" {
		return reading{expect: []check.Expectation{{Kind: check.Prints, Text: said}}, whole: true}
	}
	if strings.Contains(prose, "between ") && !strings.Contains(prose, "not ") {
		prose = between().ReplaceAllString(prose, ">= $1$3, <= $2$3")
	}
	r := reading{whole: true}
	clauses := clausesOf(understood(prose))
	baselines := 0
	for i, c := range clauses {
		r.each = r.each || c.scope == check.Each
		if c.before || i+1 < len(clauses) && c.changesTo(clauses[i+1]) {
			baselines++
			continue
		}
		// In "contains `a` and `b`" the verb carries over.
		if i > 0 && c.pattern == "quote" && strings.HasSuffix(clauses[i-1].pattern, "quote") {
			verb := clauses[i-1].tokens[:len(clauses[i-1].tokens)-1]
			clauses[i].pattern, clauses[i].tokens = clauses[i-1].pattern, slices.Concat(verb, c.tokens)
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

var between = text.Pattern(`between (\d+) and (\d+)( lines| matches| files)?`)

// ownMessage returns the words of one of the statement's own messages, if prose is
// those words and no more.
func ownMessage(sh shell.Shape, prose string) string {
	prose = strings.Trim(prose, " .:→*`\"'")
	for _, verb := range []string{"prints ", "outputs ", "output: "} {
		prose = strings.Trim(strings.TrimPrefix(prose, verb), " `\"'")
	}
	if !sh.Counts() && !sh.Loops && slices.ContainsFunc(sh.Messages, func(c shell.Call) bool { return strings.Join(c.Operands(), " ") == prose }) {
		return prose
	}
	return ""
}

// clause is a run of tokens without its fillers and its adverbs.
type clause struct {
	tokens          []token
	pattern         string // the class of each token
	scope           check.Scope
	prints, returns bool
	countsThings    bool // a number counts something that is no unit, as in "3 tests"
	before          bool // it tells how things stood before the work
	afterArrow      bool
}

// changesTo reports whether c is the "3" of "3 → 0".
func (c clause) changesTo(next clause) bool {
	return next.afterArrow && c.pattern == "amount" && !c.tokens[0].written && next.pattern == "amount"
}

func clausesOf(tokens []token) []clause {
	var clauses []clause
	var c clause
	end := func() {
		if c.tokens = foldAmounts(c.tokens); len(c.tokens) > 0 {
			classes := make([]string, len(c.tokens))
			for i, t := range c.tokens {
				classes[i] = string(t.class)
			}
			c.pattern = strings.Join(classes, " ")
			// Only a short clause is known to be all about the baseline.
			c.before = c.before && !c.holds(unknown) && strings.Count(c.pattern, "amount") < 2
			clauses, c = append(clauses, c), clause{}
		}
	}
	for _, t := range spliceQuoted(tokens) {
		switch {
		case t.class == separator, t.class == arrow:
			end()
			c.afterArrow = c.afterArrow || t.class == arrow
		case t.class == eachWord:
			c.scope = check.Each
		case t.class == totalWord:
			c.scope = check.Total
		case t.class == printWord:
			c.prints = true
		case t.class == returnWord:
			c.returns = true
		case t.class == beforeWord:
			c.before = true
		case t.class != filler:
			c.tokens = append(c.tokens, t)
		case len(c.tokens) > 0 && c.tokens[len(c.tokens)-1].class == numeral:
			c.countsThings = c.countsThings || isWordByte(t.text[0])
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

var quotedWords = text.Pattern(`\A(exit( code)?[ =]?|[<>=]=? ?|[≥≤] ?)?\d+(\.\d+)?%?\z`)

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
		t.class, t.op = amount, check.Equal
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
			} else if t.unit == "" || t.unit == hitWord {
				t.unit = next.class
			}
		}
		folded = append(folded, t)
	}
	return folded
}

func quotesText(e check.Expectation) bool { return e.Text != "" }

func (c clause) isOneOf(patterns ...string) bool { return slices.Contains(patterns, c.pattern) }

func (c clause) holds(classes ...class) bool {
	return slices.ContainsFunc(c.tokens, func(t token) bool { return slices.Contains(classes, t.class) })
}
