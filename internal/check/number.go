package check

import (
	"slices"
	"strings"

	"lead/internal/check/shell"
	"lead/internal/text"
)

func (j *judging) meetsNumber(e Expectation) StatementVerdict {
	numbers, scope := j.printedNumbers()
	want := strings.TrimPrefix(e.String(), "prints ")
	switch {
	case j.shape.Lists() && !j.shape.PrintsValues() && (len(numbers) != 1 || !IsNumber(j.seen.Stdout)):
		return j.meetsLines(Expectation{Kind: Lines, Op: e.Op, Value: e.Value})
	case j.seen.stdout.bytes > 0:
		return failed("expected %s, but it printed too much to be a count", want)
	case len(numbers) == 0 && j.shape.Several && j.seen.stdout.lines > 1:
		return toBeRead("several commands print in it, so it is not clear which number must be %s", want)
	case len(numbers) == 0 && strings.Contains(j.seen.Stdout, "%"):
		return toBeRead("it printed a report, and it is not clear which figure must be %s", want)
	case len(numbers) == 0:
		return failed("expected %s, but it printed %s", want, describe(j.seen.Stdout))
	}
	if e.Scope != "" {
		scope = e.Scope
	}
	total := 0.0
	for _, n := range numbers {
		total += n
	}
	wrong := slices.IndexFunc(numbers, func(n float64) bool { return !e.Holds(n) })
	switch {
	case wrong < 0 && (scope == Each || e.Holds(total)), scope == Total && e.Holds(total):
		return passed()
	case len(numbers) == 1 || scope == Total:
		return failed("expected %s, but it printed %s", want, formatNumber(total))
	case wrong >= 0 && (scope == Each || !e.Holds(total)):
		return failed("expected %s, but it printed %s among %s", want, formatNumber(numbers[wrong]), describe(j.seen.Stdout))
	}
	return toBeRead("it printed %s, and the SPEC does not say whether %s is meant of each or of their sum", text.Count(len(numbers), "number"), want)
}

// printedNumbers returns the number on each line of the output, and the scope
// that the command itself implies. It returns none if any line lacks one.
func (j *judging) printedNumbers() ([]float64, Scope) {
	lines := SqueezedLines(text.Plain(j.seen.Stdout))
	if percentages := coverage(lines); len(percentages) > 0 {
		return percentages, Each
	}
	subject := j.shape.Subject()
	if n := len(lines); subject.Is("wc") && n > 2 && strings.HasSuffix(lines[n-1], " total") {
		lines = lines[:n-1]
	}
	if len(lines) == 0 && subject.Role == shell.Searcher && subject.Counts() && !subject.StdoutAway {
		// git grep, rg and a recursive grep print no count where there is no match.
		return []float64{0}, Total
	}
	var numbers []float64
	for _, line := range lines {
		n, ok := numberOn(line, subject, j.shape.Counts())
		if !ok {
			return nil, ""
		}
		numbers = append(numbers, n)
	}
	switch {
	case j.shape.Loops:
		return numbers, Each
	case subject.Role == shell.Searcher && (subject.HasOption("rR", "--recursive") || subject.Is("git rg")):
		return numbers, Total
	case !j.shape.Counts() && len(numbers) > 1 && !j.expects(func(e Expectation) bool { return e.Scope != "" }):
		return nil, ""
	}
	return numbers, ""
}

// numberOn reads "3", "3 file" from wc, "file:3" from grep -c, or the only
// number among other words.
func numberOn(line string, subject shell.Call, counts bool) (float64, bool) {
	if first, _, _ := strings.Cut(line, " "); subject.Is("wc du") && IsNumber(first) {
		return ParseNumber(first)
	}
	if last := line[strings.LastIndexByte(line, ':')+1:]; counts && IsNumber(last) {
		return ParseNumber(strings.TrimSpace(last))
	}
	var numbers []float64
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" =:", r) }) {
		if n, ok := ParseNumber(strings.TrimSuffix(word, "%")); ok {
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
			n, _ := ParseNumber(m[1] + m[2])
			if m[2] != "" {
				return []float64{n}
			}
			packages = append(packages, n)
		}
	}
	return packages
}

var coverageLine = text.Pattern(`(?m)coverage: (\d+(?:\.\d+)?)% of statements|^(?:total:|TOTAL) .* (\d+(?:\.\d+)?)%$`)
