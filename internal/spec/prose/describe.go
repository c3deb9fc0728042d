package prose

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// asserts reports whether the script ends in a command whose whole purpose is
// to pass or fail: a test, a build, a linter or a shell assertion. Prose beside
// such a script tells what it asserts, and not what it prints.
func asserts(s check.Script) bool {
	shapes := s.Shapes()
	return len(shapes) > 0 && endsInAssertion(shapes[len(shapes)-1])
}

// Tests reports whether the script ends in a test, a build or a linter. Unlike
// "test -e f", such a command is hardly ever meant to fail.
func Tests(s check.Script) bool {
	shapes := s.Shapes()
	return len(shapes) > 0 && endsInTest(shapes[len(shapes)-1])
}

func endsInTest(sh shell.Shape) bool {
	return sh.Subject().Role == shell.Runner || isTestScript(sh.Subject())
}

func endsInAssertion(sh shell.Shape) bool {
	last := sh.Last()
	return sh.Negated || sh.ReportsOutcome() || shell.Aborts(sh.Stmt) || last.Role.Answers() && last.Quiet() || endsInTest(sh)
}

// isTestScript reports whether c is, by its name, a check of the project's own.
// "./cart check file" is not: there the product is being tried.
func isTestScript(c shell.Call) bool {
	if c.Role != shell.Program {
		return false
	}
	name := c.Script()
	switch {
	case c.Is("python python3 node ruby perl php") && c.HasOption("ce", ""):
		return text.Mentions(strings.Join(c.Args, " "), "assert")
	case c.Is("npm pnpm yarn bun"):
		name = strings.Join(c.Operands(), " ")
	case name == "" && !strings.Contains(path.Base(c.Name), ".") && !strings.Contains(path.Dir(c.Name), "test"):
		return false
	case name == "":
		name = c.Name
	}
	return text.Mentions(name, "test|check|verify|smoke|lint|e2e")
}

// Describe reads a criterion's title or description against a script that
// expects nothing. Most such prose changes nothing, and the script must succeed.
// But a sentence that gives the result counts, and one by which success would
// be the wrong result leaves the script to a reader.
func Describe(s *check.Script, prose string) {
	if len(s.Statements) == 0 || slices.ContainsFunc(s.Statements, func(st check.Statement) bool { return !st.Bare() }) {
		return
	}
	a := &attacher{s.Draft(), s.Source}
	checks := a.candidates(0, len(a.Statements)-1)
	for _, sentence := range sentences(prose) {
		for _, i := range checks {
			sh := a.Shapes[i]
			switch {
			case sh.Negated || sh.ReportsOutcome() || a.Statements[i].HandsOn || shell.Aborts(sh.Stmt):
			case len(checks) == 1 && (!endsInAssertion(sh) || sh.PrintsValues()) && givesResult(sentence, sh):
				a.attachProse(i, sentence)
			case sh.Searches() && denies(sentence, sh.Last().Subcommand()), wantsPath(sh) != "" && deniesPath(sentence, wantsPath(sh)),
				len(checks) == 1 && callsProduct(sh) && wantsMoreThanSuccess(sentence):
				a.LeaveUnread(i, sentence)
			}
		}
	}
	// A coverage figure that nobody speaks of is only a by-product of the tests.
	for _, i := range checks {
		if a.Statements[i].Bare() && a.Shapes[i].Last().MeasuresCoverage() && !text.Mentions(prose, "coverage|covered|커버리지|%") {
			a.Add(i, check.Expectation{Kind: check.Success})
		}
	}
	*s = a.finish()
}

// sentences returns the first few. Further down, prose tells the story of a change.
func sentences(prose string) []string {
	const few = 12
	all := strings.SplitN(strings.ReplaceAll(prose, ". ", "\n"), "\n", few+1)
	return slices.DeleteFunc(all[:min(len(all), few)], func(sentence string) bool { return len(sentence) > maxProseBytes })
}

func givesResult(sentence string, sh shell.Shape) bool {
	r := read(sentence, sh)
	return r.whole && !r.onlySucceeds() && (sh.Subject().Role != shell.Program || callsProduct(sh))
}

// callsProduct reports whether the statement calls a program as its user would,
// rather than a script that may do its own checking.
func callsProduct(sh shell.Shape) bool {
	c := sh.Last()
	if c.Role != shell.Program || sh.Several || sh.Loops || endsInAssertion(sh) {
		return false
	}
	if c.Script() != "" {
		return len(c.Args) > 1 && !c.Is("sh bash")
	}
	return len(c.Args) > 0 && !strings.HasSuffix(c.Name, ".sh") && !c.Is("sh bash python python3 node ruby perl php npm pnpm yarn")
}

// wantsMoreThanSuccess reports whether a sentence asks for a refusal, or for
// particular output.
func wantsMoreThanSuccess(sentence string) bool {
	refuses := usesWord(sentence, "refused refuses rejected rejects non-zero nonzero") || text.Mentions(sentence, "거부|비정상 종료")
	if refuses && !usesWord(sentence, "no not never") && !text.Mentions(sentence, "않") {
		return true
	}
	return text.Mentions(sentence, "is silent|no output|prints nothing|출력 없|출력이 없") || slices.ContainsFunc(clausesOf(tokenize(sentence)), func(c clause) bool {
		return c.prints && c.holds(quoted, amount) || strings.Contains(c.pattern, "exit amount") && c.first(amount).value != 0
	})
}

// wantsPath returns the path whose existence is all that the statement shows.
func wantsPath(sh shell.Shape) string {
	c := sh.Last()
	exists := c.Is("test [") && len(c.Args) > 1 && text.OneOf(c.Args[0], "-e -f -d")
	if sh.Several || !exists && !findsOnePath(sh) {
		return ""
	}
	return c.Subcommand()
}

func deniesPath(sentence, file string) bool {
	return text.Mentions(sentence, "no longer exist|not exist|존재하지 않") || denies(sentence, path.Base(file))
}

// denies reports whether a sentence says that what a command looks for must
// not be there, as "no TODO is left" and "the TODOs are gone" do.
func denies(sentence, pattern string) bool {
	pattern = strings.ToLower(pattern)
	words := strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	sought := func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		return len(word) > 2 && !text.OneOf(word, "the and for are") && (strings.Contains(pattern, word) || len(pattern) > 2 && strings.HasPrefix(word, pattern))
	}
	const reach = 4
	for i, word := range words {
		var object []string
		switch {
		case strings.Contains(pattern, word):
		case text.OneOf(word, "no zero nothing without remove removes"):
			object = words[i+1 : min(len(words), i+1+reach)]
		case text.OneOf(word, "gone removed deleted absent"), text.Mentions(word, "없|제거|삭제|부재"):
			object = words[max(0, i-reach):i]
		}
		if slices.ContainsFunc(object, sought) {
			return true
		}
	}
	return false
}
