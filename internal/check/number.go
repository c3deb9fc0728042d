package check

import (
	"slices"
	"strings"

	"lead/internal/text"
)

func (t *trial) meetsNumber(e Expectation) StatementVerdict {
	numbers, scope := t.printedNumbers()
	want := strings.TrimPrefix(e.String(), "prints ")
	switch {
	case t.shape.lists() && !t.shape.printsValues() && (len(numbers) != 1 || !isNumber(t.seen.Stdout)):
		return t.meetsLines(Expectation{Kind: Lines, Op: e.Op, Value: e.Value})
	case t.seen.stdout.bytes > 0:
		return failed("expected %s, but it printed too much to be a count", want)
	case len(numbers) == 0 && t.shape.several && t.seen.stdout.lines > 1:
		return toBeRead("several commands print in it, so it is not clear which number must be %s", want)
	case len(numbers) == 0 && strings.Contains(t.seen.Stdout, "%"):
		return toBeRead("it printed a report, and it is not clear which figure must be %s", want)
	case len(numbers) == 0:
		return failed("expected %s, but it printed %s", want, describe(t.seen.Stdout))
	}
	if e.Scope != "" {
		scope = e.Scope
	}
	total := 0.0
	for _, n := range numbers {
		total += n
	}
	wrong := slices.IndexFunc(numbers, func(n float64) bool { return !e.holds(n) })
	switch {
	case wrong < 0 && (scope == Each || e.holds(total)), scope == Total && e.holds(total):
		return passed()
	case len(numbers) == 1 || scope == Total:
		return failed("expected %s, but it printed %s", want, formatNumber(total))
	case wrong >= 0 && (scope == Each || !e.holds(total)):
		return failed("expected %s, but it printed %s among %s", want, formatNumber(numbers[wrong]), describe(t.seen.Stdout))
	}
	return toBeRead("it printed %s, and the SPEC does not say whether %s is meant of each or of their sum", text.Count(len(numbers), "number"), want)
}

func isNumber(s string) bool {
	_, ok := parseNumber(strings.TrimSpace(s))
	return ok
}

// printsValues reports whether a listing tool prints figures rather than findings.
func (sh shape) printsValues() bool {
	return sh.subject().is("du stat") || sh.callsAny(func(c call) bool {
		return c.is("go") && slices.Contains(c.args, "cover") || c.measuresCoverage() || c.option("", "-coverprofile")
	})
}

// printedNumbers returns the number on each line of the output, and the scope
// that the command itself implies. It returns none if any line lacks one.
func (t *trial) printedNumbers() ([]float64, Scope) {
	lines := squeezed(text.Plain(t.seen.Stdout))
	if percentages := coverage(lines); len(percentages) > 0 {
		return percentages, Each
	}
	subject := t.shape.subject()
	if n := len(lines); subject.is("wc") && n > 2 && strings.HasSuffix(lines[n-1], " total") {
		lines = lines[:n-1]
	}
	if len(lines) == 0 && subject.role == searcher && subject.counts() && !subject.stdoutAway {
		// git grep, rg and a recursive grep print no count where there is no match.
		return []float64{0}, Total
	}
	var numbers []float64
	for _, line := range lines {
		n, ok := numberOn(line, subject, t.shape.counts())
		if !ok {
			return nil, ""
		}
		numbers = append(numbers, n)
	}
	switch {
	case t.shape.loops:
		return numbers, Each
	case subject.role == searcher && (subject.option("rR", "--recursive") || subject.is("git rg")):
		return numbers, Total
	case !t.shape.counts() && len(numbers) > 1 && !t.expects(func(e Expectation) bool { return e.Scope != "" }):
		return nil, ""
	}
	return numbers, ""
}

// numberOn reads "3", "3 file" from wc, "file:3" from grep -c, or the only
// number among other words.
func numberOn(line string, subject call, counts bool) (float64, bool) {
	if first, _, _ := strings.Cut(line, " "); subject.is("wc du") && isNumber(first) {
		return parseNumber(first)
	}
	if last := line[strings.LastIndexByte(line, ':')+1:]; counts && isNumber(last) {
		return parseNumber(strings.TrimSpace(last))
	}
	var numbers []float64
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" =:", r) }) {
		if n, ok := parseNumber(strings.TrimSuffix(word, "%")); ok {
			numbers = append(numbers, n)
		}
	}
	if len(numbers) != 1 {
		return 0, false
	}
	return numbers[0], true
}

// coverage returns the total of a coverage report, or else the figure of each package.
func coverage(lines []string) []float64 {
	var packages []float64
	for _, line := range lines {
		if m := coverageLine().FindStringSubmatch(line); m != nil {
			n, _ := parseNumber(m[1] + m[2])
			if m[2] != "" {
				return []float64{n}
			}
			packages = append(packages, n)
		}
	}
	return packages
}

var coverageLine = lazyPattern(`coverage: (\d+(?:\.\d+)?)% of statements`, `^(?:total:|TOTAL) .* (\d+(?:\.\d+)?)%$`)
