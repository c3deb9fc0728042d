package prose

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec/md"
)

// ExpectOutcome holds scripts that expect nothing of their own to the Then
// clauses. A test is spared, since those clauses tell what the test asserts
// and not what its runner prints.
func ExpectOutcome(scripts []check.Script, outcome string) {
	if strings.TrimSpace(outcome) == "" {
		return
	}
	aboutRunner := md.Says(outcome, "test fails", "tests fail", "suite fails") ||
		strings.Contains(outcome, "%") && md.Says(outcome, "coverage", "커버리지")
	var open []*check.Script
	for i := range scripts {
		if script := &scripts[i]; !HasExpectation(*script) && (aboutRunner || !asserts(*script)) {
			open = append(open, script)
		}
	}
	ExpectOfAll(open, outcome)
}

// ExpectOfAll gives one expectation to several scripts. If it has several
// parts, only a reader can tell which part is about which script.
func ExpectOfAll(scripts []*check.Script, prose string) {
	if len(scripts) == 1 {
		Expect(scripts[0], prose)
		return
	}
	hasParts := strings.ContainsAny(md.Prose(prose), "+;,") || md.Says(md.Prose(prose), " and ", "respectively")
	for i, script := range scripts {
		switch {
		case hasParts:
			LeaveToReader(script, prose)
		case i == len(scripts)-1 || !asserts(*script) || md.Says(prose, "fail", "non-zero", "실패"):
			Expect(script, prose)
		}
	}
}

// HasExpectation reports whether anything, understood or not, is said of the script's result.
func HasExpectation(script check.Script) bool {
	return slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return !st.Bare() })
}

// IsResult tells a sentence about the last command's result from a note beside
// it. Where the command already decides, a mere "must" is only description.
func IsResult(prose string, last check.Script) bool {
	switch {
	case !SetsExpectation(prose):
		return isFragment(prose) && !asserts(last) && !HasExpectation(last)
	case Tests(last) || HasExpectation(last):
		return speaksOfRun(prose)
	case asserts(last):
		return speaksOfRun(prose) || md.Says(prose, "return", "false", "status", "found", "find", "exist", "반환", "없")
	}
	return true
}

// isFragment tells a few bare words, which may be the output, from a sentence or a tag.
func isFragment(prose string) bool {
	return len(strings.Fields(prose)) <= 3 && strings.TrimRight(prose, ".:") == prose && !strings.Contains(prose, "REQ")
}

// SetsExpectation reports whether a sentence opens with a demand or a result.
func SetsExpectation(prose string) bool {
	return md.Says(prose[:min(len(prose), 120)], "must", "should", "shall", "expect", "print", "output", "return", "exit", "pass", "→",
		"기대", "출력", "통과", "해야")
}

// speaksOfRun reports whether prose is about what a command does, rather than
// about the behaviour that it checks.
func speaksOfRun(prose string) bool {
	return md.Says(prose, "expect", "print", "output", "exit", "fail", "match", "command", "coverage", "skip", "at least", "%", "→", "≥", "≤", "--- pass",
		"기대", "출력", "종료", "실패", "커버리지", "이상")
}

// DescribesTest reports whether the words after a test only tell what it covers.
func DescribesTest(tail string) bool {
	tail = strings.Trim(tail, " \n*.")
	return (strings.HasPrefix(tail, "—") || strings.HasPrefix(tail, "(") && strings.HasSuffix(tail, ")")) && !speaksOfRun(tail) &&
		!usesWord(tail, "if unless skipped") && !strings.HasPrefix(tail, "(or ") && !md.Says(" "+tail, " must ", " also ", " plus ", "manual", "non-zero", "grep", "수동")
}
