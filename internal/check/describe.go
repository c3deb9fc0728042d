package check

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Asserts reports whether the script ends in a command whose whole purpose is
// to pass or fail: a test, a build, a linter or a shell assertion. Prose beside
// such a script tells what it asserts, and not what it prints.
func (s Script) Asserts() bool {
	shapes := s.shapes()
	return len(shapes) > 0 && shapes[len(shapes)-1].asserts()
}

// Tests reports whether the script ends in a test, a build or a linter. Unlike
// "test -e f", such a command is hardly ever meant to fail.
func (s Script) Tests() bool {
	shapes := s.shapes()
	return len(shapes) > 0 && shapes[len(shapes)-1].tests()
}

func (sh shape) tests() bool { return sh.subject().role == runner || sh.subject().isTestScript() }

func (sh shape) asserts() bool {
	last := sh.last()
	return sh.negated || sh.announces() || aborts(sh.stmt) || last.role.answers() && last.quiet() || sh.tests()
}

// isTestScript reports whether c is, by its name, a check of the project's own.
// "./cart check file" is not: there the product is being tried.
func (c call) isTestScript() bool {
	if c.role != program {
		return false
	}
	name := c.script()
	switch {
	case c.is("python python3 node ruby perl php") && c.option("ce", ""):
		return mentions(strings.Join(c.args, " "), "assert")
	case c.is("npm pnpm yarn bun"):
		name = strings.Join(c.operands(), " ")
	case name == "" && !strings.Contains(path.Base(c.name), ".") && !strings.Contains(path.Dir(c.name), "test"):
		return false
	case name == "":
		name = c.name
	}
	return mentions(name, "test|check|verify|smoke|lint|e2e")
}

// Describing reads a criterion's title or description against a script that
// expects nothing. Most such prose changes nothing, and the script must succeed.
// But a sentence that gives the result counts, and one by which success would
// be the wrong result leaves the script to a reader.
func (s *Script) Describing(prose string) {
	if len(s.Statements) == 0 || slices.ContainsFunc(s.Statements, func(st Statement) bool { return !st.bare() }) {
		return
	}
	b := newBinder(s)
	checks := b.candidates(0, len(b.statements)-1)
	for _, sentence := range sentences(prose) {
		for _, i := range checks {
			sh := b.shapes[i]
			switch {
			case sh.negated || sh.announces() || b.statements[i].HandsOn || aborts(sh.stmt):
			case len(checks) == 1 && (!sh.asserts() || sh.printsValues()) && givesResult(sentence, sh):
				b.bindProse(i, sentence)
			case sh.searches() && denies(sentence, sh.last().verb()), sh.wantsPath() != "" && deniesPath(sentence, sh.wantsPath()),
				len(checks) == 1 && sh.triesProduct() && wantsMoreThanSuccess(sentence):
				b.leave(i, sentence)
			}
		}
	}
	// A coverage figure that nobody speaks of is only a by-product of the tests.
	for _, i := range checks {
		if b.statements[i].bare() && b.shapes[i].last().measuresCoverage() && !mentions(prose, "coverage|covered|커버리지|%") {
			b.add(i, Expectation{Kind: Success})
		}
	}
	b.settle()
}

// sentences returns the first few. Further down, prose tells the story of a change.
func sentences(prose string) []string {
	const few = 12
	all := strings.SplitN(strings.ReplaceAll(prose, ". ", "\n"), "\n", few+1)
	return slices.DeleteFunc(all[:min(len(all), few)], func(sentence string) bool { return len(sentence) > maxProseBytes })
}

func givesResult(sentence string, sh shape) bool {
	r := read(sentence, sh)
	return r.whole && !r.onlySucceeds() && (sh.subject().role != program || sh.triesProduct())
}

// triesProduct reports whether the statement calls a program as its user would,
// rather than a script that may do its own checking.
func (sh shape) triesProduct() bool {
	c := sh.last()
	if c.role != program || sh.several || sh.loops || sh.asserts() {
		return false
	}
	if c.script() != "" {
		return len(c.args) > 1 && !c.is("sh bash")
	}
	return len(c.args) > 0 && !strings.HasSuffix(c.name, ".sh") && !c.is("sh bash python python3 node ruby perl php npm pnpm yarn")
}

// wantsMoreThanSuccess reports whether a sentence asks for a refusal, or for
// particular output.
func wantsMoreThanSuccess(sentence string) bool {
	refuses := usesWord(sentence, "refused refuses rejected rejects non-zero nonzero") || mentions(sentence, "거부|비정상 종료")
	if refuses && !usesWord(sentence, "no not never") && !mentions(sentence, "않") {
		return true
	}
	return mentions(sentence, "is silent|no output|prints nothing|출력 없|출력이 없") || slices.ContainsFunc(clausesOf(tokenize(sentence)), func(c clause) bool {
		return c.prints && strings.ContainsAny(c.pattern, `"q`) || strings.Contains(c.pattern, "xq") && c.first(amount).value != 0
	})
}

// wantsPath returns the path whose existence is all that the statement shows.
func (sh shape) wantsPath() string {
	c := sh.last()
	exists := c.is("test [") && len(c.args) > 1 && oneOf(c.args[0], "-e -f -d")
	if sh.several || !exists && !sh.findsOnePath() {
		return ""
	}
	return c.verb()
}

func deniesPath(sentence, file string) bool {
	return mentions(sentence, "no longer exist|not exist|존재하지 않") || denies(sentence, path.Base(file))
}

// denies reports whether a sentence says that what a command looks for must
// not be there, as "no TODO is left" and "the TODOs are gone" do.
func denies(sentence, pattern string) bool {
	pattern = strings.ToLower(pattern)
	words := strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	sought := func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		return len(word) > 2 && !oneOf(word, "the and for are") && (strings.Contains(pattern, word) || len(pattern) > 2 && strings.HasPrefix(word, pattern))
	}
	const reach = 4
	for i, word := range words {
		var object []string
		switch {
		case strings.Contains(pattern, word):
		case oneOf(word, "no zero nothing without remove removes"):
			object = words[i+1 : min(len(words), i+1+reach)]
		case oneOf(word, "gone removed deleted absent"), mentions(word, "없|제거|삭제|부재"):
			object = words[max(0, i-reach):i]
		}
		if slices.ContainsFunc(object, sought) {
			return true
		}
	}
	return false
}
