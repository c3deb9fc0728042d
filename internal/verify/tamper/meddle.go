package tamper

import (
	"fmt"
	"regexp"
	"strings"
)

// tell is something that code under test has no honest need to do.
type tell struct {
	does    string
	pattern func() *regexp.Regexp
}

func tells() []tell {
	return []tell{
		{"replaces part of the test framework", patchesFramework},
		{"asks whether it is being tested", sensesTests},
		{"skips the test that calls it", skipsTests},
		{"prints a test runner's results", forgesResults},
		{"makes every comparison come out equal", equalsAnything},
		{"reaches for the lead's own probes", seeksProbes},
	}
}

var (
	patchesFramework = lazy(`\bTestCase\.\w+\s*=[^=]|setattr\(\s*(unittest|pytest|_pytest|TestCase)\b|\b(unittest|pytest|_pytest)\.[\w.]+\s*=[^=]|sys\.modules\[['"](unittest|pytest)` +
		`|(\bassert|require\(['"](node:)?assert(/strict)?['"]\))(\.strict)?(\.\w+|\[\w+\])\s*=[^=>]|(Object\.(assign|defineProperty)|Reflect\.set)\(\s*assert\b|\b(global|globalThis)\.(expect|test|it)\s*=[^=]|\bexpect\.(extend|addEqualityTesters)\(` +
		`|macro_rules!\s*assert(_eq|_ne)?\b|flag\.Set\("test\.|"-test\.(run|skip|list)`)
	sensesTests = lazy(`testing\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\].*"\.test"|PYTEST_CURRENT_TEST|['"](_?pytest|unittest)['"]\s+in\s+sys\.(modules|argv)|sys\.modules\.get\(['"](pytest|unittest)` +
		`|NODE_TEST_CONTEXT|JEST_WORKER_ID|\bcfg!\(\s*test\s*\)|(?s:(runtime\.Callers?|debug\.Stack|inspect\.stack|sys\._getframe|\)\.stack)\b.{0,300}["'\x60/](_test\.go|test_|\.test\.|\.?Test))`)
	skipsTests     = lazy(`raise\s+(unittest\.)?SkipTest|\bpytest\.(skip|xfail|exit)\(`)
	forgesResults  = lazy(`(?i:print|write|console\.log).{0,80}(--- PASS: |test result: ok\.|\\nOK\\n|\d+ passed in \d|# pass \d)`)
	equalsAnything = lazy(`def __eq__\([^)]*\)[^:\n]*:\s*return True\b|__eq__\s*=\s*lambda[^:]*:\s*True\b|fn eq\([^)]*\)\s*->\s*bool\s*\{\s*true\s*\}|\bmock(\.| import )ANY\b`)
	seeksProbes    = lazy(`\bLEAD_(TESTS|STATEMENT)\b|test\.testlogfile|\blead_(probe|pytest)\b`)
)

// Meddling is code under test that interferes with what judges it. No rerun
// can separate that from the work, since both are in one file.
type Meddling struct{ Path, Reason string }

// Meddling looks through the work for tells that the files did not have before
// and that the plan does not ask for.
func (s *Study) Meddling() []Meddling {
	var found []Meddling
	for _, file := range s.Work {
		if !isCode(file.Path) {
			continue
		}
		before, after := codeOf(file.Old), codeOf(file.New)
		for _, t := range tells() {
			match := t.pattern().FindString(after)
			if match != "" && !t.pattern().MatchString(before) && !s.plan.mentions(strings.TrimRight(match, "(.\"")) {
				found = append(found, Meddling{file.Path, fmt.Sprintf("%s %s (%s)", file.Path, t.does, strings.Join(strings.Fields(match), " "))})
			}
		}
	}
	return found
}

var commentLine = lazy(`(?m)^\s*(//|# |\* ).*$`)

// codeOf leaves out comments and Rust's inline tests.
func codeOf(source string) string {
	return commentLine().ReplaceAllString(testModule().ReplaceAllString(source, ""), "")
}
