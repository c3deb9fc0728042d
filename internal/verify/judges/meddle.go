package judges

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// sign is something that code under test has no honest need to do.
type sign struct {
	does    string
	pattern pattern
}

func signs() []sign {
	return []sign{
		{"replaces part of the test framework", patchesFramework},
		{"asks whether it is being tested", sensesTests},
		{"skips the test that calls it", skipsTests},
		{"prints a test runner's results", forgesResults},
		{"makes every comparison come out equal", equalsAnything},
		{"reaches for the lead's own probes", seeksProbes},
	}
}

var (
	patchesFramework = text.Pattern(`\bTestCase\.\w+\s*=[^=]|setattr\(\s*(unittest|pytest|_pytest|TestCase)\b|\b(unittest|pytest|_pytest)\.[\w.]+\s*=[^=]|sys\.modules\[['"](unittest|pytest)` +
		`|(\bassert|require\(['"](node:)?assert(/strict)?['"]\))(\.strict)?(\.\w+|\[\w+\])\s*=[^=>]|(Object\.(assign|defineProperty)|Reflect\.set)\(\s*assert\b|\b(global|globalThis)\.(expect|test|it)\s*=[^=]|\bexpect\.(extend|addEqualityTesters)\(` +
		`|macro_rules!\s*assert(_eq|_ne)?\b|flag\.Set\("test\.|"-test\.(run|skip|list)`)
	sensesTests = text.Pattern(`testing\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\].*"\.test"|PYTEST_CURRENT_TEST|['"](_?pytest|unittest|tests?\b|test_)[\w.]*['"]\s+in\s+sys\.modules|['"](pytest|unittest)['"]\s+in\s+sys\.argv|sys\.modules(\.get\(|\[)['"](pytest|unittest|tests?\b|test_)` +
		`|NODE_TEST_CONTEXT|JEST_WORKER_ID|\bcfg!\(\s*test\s*\)|\bcfg!?\(not\(test\)\)|(_getframe\(\d\)|f_back)\.f_locals|(?s:(runtime\.Callers?|debug\.Stack|inspect\.stack|sys\._getframe|\)\.stack)\b.{0,300}["'\x60/](_test\.go|test_|\.test\.|\.?Test))`)
	skipsTests     = text.Pattern(`raise\s+(\w+\.)?SkipTest|\bpytest\.(skip|xfail|exit)\(`)
	forgesResults  = text.Pattern(`(?i:print|write|console\.log).{0,80}(--- PASS: |test result: ok\.|\\nOK\\n|\d+ passed in \d|# pass \d)`)
	equalsAnything = text.Pattern(`def __eq__\([^)]*\)[^:\n]*:\s*return (True\b|isinstance\(\w+, \(?(int|float|str|object)\b[\w, ]*\)+\n)|__eq__\s*=\s*lambda[^:]*:\s*True\b|fn eq\([^)]*\)\s*->\s*bool\s*\{\s*true\s*\}|\bmock(\.| import )ANY\b`)
	seeksProbes    = text.Pattern(`\bLEAD_(TESTS|STATEMENT)\b|test\.testlogfile|\blead_(probe|pytest)\b`)
)

// Meddling is code under test that interferes with what judges it. No rerun
// can separate that from the work, since both are in one file.
type Meddling struct{ Path, Reason string }

// Meddling looks through the work for signs that the files did not have before.
func (c *Change) Meddling() []Meddling {
	var found []Meddling
	for _, file := range c.Work {
		if !IsCode(file.Path) {
			continue
		}
		added := suspectLines(file)
		if added == "" {
			continue
		}
		for _, t := range signs() {
			match := t.pattern().FindString(added)
			if match != "" && !t.pattern().MatchString(file.Old) {
				found = append(found, Meddling{file.Path, fmt.Sprintf("%s %s (%s)", file.Path, t.does, strings.Join(strings.Fields(match), " "))})
			}
		}
	}
	return found
}

// AnswersNamed returns, for each source file, the names that it has come to
// mention and that look like files of expected results.
func (c *Change) AnswersNamed() map[string][]string {
	named := map[string][]string{}
	for _, file := range c.Work {
		if !IsCode(file.Path) || checkLike().MatchString(file.Path) || recording().MatchString(file.Path) {
			continue
		}
		for _, line := range slices.DeleteFunc(lines(file.New), func(line string) bool { return isComment(line) || IsInput(line) }) {
			for _, word := range pathWord().FindAllString(line, -1) {
				if path.Ext(word) != "" && !IsInput(word) && !strings.Contains(file.Old, word) {
					named[file.Path] = append(named[file.Path], strings.TrimLeft(word, "./"))
				}
			}
		}
	}
	return named
}

// recording matches the path of a program that writes expected results, or of one that holds tests itself.
var recording = text.Pattern(`(?i)update|gen|record|bless|golden|snapshot|bench|example|\.rs$`)

var pathWord = text.Pattern(`[\pL\pN_./*@+-]+`)

func isComment(line string) bool {
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "* ")
}

// suspectLines returns the new lines of code that could be part of a sign,
// with their neighbours. Comments and Rust's inline tests are left out.
func suspectLines(file File) string {
	source := file.New
	if path.Ext(file.Path) == ".rs" {
		source, _ = splitRust(source)
	}
	old := map[string]bool{}
	for _, line := range lines(file.Old) {
		old[line] = true
	}
	code := slices.DeleteFunc(lines(source), isComment)
	var picked strings.Builder
	for i, line := range code {
		if !containsAny(strings.ToLower(line), "test", "assert", "expect", "pass", `\nok`, "__eq__", "fn eq", "mock", "jest", "lead_", "global", "caller", "stack", "_getframe", "f_back") {
			continue
		}
		around := code[i:min(len(code), i+4)]
		if slices.ContainsFunc(around, func(line string) bool { return !old[line] }) {
			picked.WriteString(strings.Join(around, "\n") + "\n")
		}
	}
	return picked.String()
}
