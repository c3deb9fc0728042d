package testrun

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"lead/internal/text"
)

// Parse reads a command's own output. It is the weaker witness, for runners
// that the probes do not reach, such as one in a container: most print only
// totals.
func Parse(output string) Report {
	report := parseGoOutput(output)
	// nextest repeats what cargo test would print of each test that failed.
	if nextest := ParseNextest(output); nextest.Seen() {
		report.Add(nextest)
	} else {
		report.Add(ParseCargo(output))
	}
	report.Add(parseBun(output))
	for _, s := range summaries() {
		for _, line := range s.line.FindAllString(output, -1) {
			report.Add(Report{Runners: []Runner{s.runner}, Unnamed: s.counts(line)})
		}
	}
	return report
}

// FailedToBuild reports whether Go, Cargo, Maven or Gradle says that some tests did not compile.
func FailedToBuild(output string) bool {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "error: could not compile `") || strings.HasPrefix(line, "[ERROR] COMPILATION ERROR") || strings.HasPrefix(line, "> Compilation failed") ||
			strings.Contains(line, " failed]") && (strings.HasPrefix(line, "FAIL\t") || strings.Contains(line, `"Output":"FAIL\t`)) {
			return true
		}
	}
	return false
}

// summary is the text with which a runner closes a run.
type summary struct {
	runner Runner
	line   *regexp.Regexp
	counts func(string) Counts
}

var summaries = sync.OnceValue(func() []summary {
	return []summary{
		{Pytest, regexp.MustCompile(`(?m)^=* ?(no tests ran|(\d+ (passed|failed|skipped|xfailed|xpassed|deselected|errors?|warnings?)(, )?)+) in \d+\.\d+s`), countWords},
		{Unittest, regexp.MustCompile(`(?m)^Ran \d+ tests? in \d+\.\d+s\n\n(OK|FAILED|NO TESTS RAN).*`), countUnittest},
		{Node, regexp.MustCompile(`(?m)^[#ℹ] pass \d+\n([#ℹ] (fail|cancelled|skipped|todo) \d+\n)+`), countNode},
		{Jest, regexp.MustCompile(`(?m)^Tests: +(\d+ \w+, )*\d+ total$`), countWords},
		{Mocha, regexp.MustCompile(`(?m)^  \d+ passing \(\d+\w+\)(\n  \d+ (pending|failing))*$`), countWords},
		{Maven, regexp.MustCompile(`(?m)^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$`), countSurefire},
		{Vitest, regexp.MustCompile(`(?m)^ +Tests  (no tests|\d+ \w+.* \(\d+\))$`), countWords},
	}
})

var wordsAndNumbers = text.Pattern(`\w+`)

// tally adds up the numbers that stand beside an outcome's word, at this offset from it.
func tally(summary string, offset int) Counts {
	var counts Counts
	words := wordsAndNumbers().FindAllString(summary, -1)
	for i, word := range words {
		if at := i + offset; at >= 0 && at < len(words) {
			counts.add(outcomeOf(word), number(words[at]))
		}
	}
	return counts
}

func outcomeOf(word string) Outcome {
	switch word {
	case "pass", "passed", "xpassed", "passing":
		return Passed
	case "fail", "failed", "failures", "error", "errors", "cancelled", "failing":
		return Failed
	case "skipped", "xfailed", "todo", "skip", "pending":
		return Skipped
	}
	return ""
}

func countWords(summary string) Counts { return tally(summary, -1) }
func countNode(summary string) Counts  { return tally(summary, 1) }

func countSurefire(summary string) Counts {
	counts := tally(strings.ToLower(strings.Replace(summary[strings.Index(summary, "Tests"):], "run", "passed", 1)), 1)
	counts.Passed = max(0, counts.Passed-counts.Failed-counts.Skipped)
	return counts
}

func countUnittest(summary string) Counts {
	counts := tally(strings.ReplaceAll(summary, "expected failures", "skipped"), 1)
	counts.Passed = max(0, number(strings.Fields(summary)[1])-counts.Failed-counts.Skipped)
	return counts
}

// number reads digits that a pattern matched; anything else is zero.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
