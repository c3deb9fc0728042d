package testrun

import (
	"strings"

	"lead/internal/text"
)

var (
	nextestLine    = text.Pattern(`(?m)^ *(?:TRY \d+ )?([A-Z][A-Z+ -]*[A-Z]) \[[ \d.s]+\] (?:\([ \d/─-]+\) )?(\S+) (\S+)$`)
	nextestSummary = text.Pattern(`(?m)^ *Summary \[ *([\d.]+)s\] \d+(/\d+)? tests? run: .*`)
	bunLine        = text.Pattern(`^\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$`)
	bunFile        = text.Pattern(`^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$`)
	bunSummary     = text.Pattern(`(?m)^ +\d+ pass\n(?: +\d+ .*\n|snapshots: .*\n)*Ran \d+ tests? across`)
	bunRecap       = text.Pattern(`(?m)^\d+ tests? (skipped|todo|failed):$`)
)

// ParseNextest reads what cargo nextest prints on its standard error. Tests have
// the names that cargo test gives them.
func ParseNextest(output string) Report {
	output = text.Plain(output)
	at := nextestSummary().FindStringSubmatchIndex(output)
	if at == nil {
		if strings.Contains(output, "Nextest run ID ") {
			return Report{Runners: []Runner{Nextest}, Cut: []string{string(Nextest)}}
		}
		return Report{}
	}
	var tests []Test
	index := map[string]int{}
	for _, match := range nextestLine().FindAllStringSubmatch(output[:at[0]], -1) {
		test := Test{Name: match[3], Outcome: Failed}
		switch match[1] {
		case "PASS", "LEAK":
			test.Outcome = Passed
		case "SKIP", "START", "SLOW":
			continue
		}
		// A test that was tried again counts as it ended last.
		if i, again := index[match[2]+" "+match[3]]; again {
			tests[i] = test
		} else {
			index[match[2]+" "+match[3]], tests = len(tests), append(tests, test)
		}
	}
	sum := countWords(strings.NewReplacer("timed out", "failed", "exec failed", "failed").Replace(output[at[0]:at[1]]))
	sum.Skipped = 0 // It counts the tests that a filter left out.
	report := withSum(Nextest, tests, sum)
	report.Seconds = seconds(output[at[2]:at[3]])
	return report
}

// parseBun reads what bun test prints, which may name only the tests that did not pass.
func parseBun(output string) Report {
	summary := bunSummary().FindString(output)
	if summary == "" {
		return Report{}
	}
	if at := bunRecap().FindStringIndex(output); at != nil {
		output = output[:at[0]]
	}
	var tests []Test
	var suite string
	for line := range strings.SplitSeq(output, "\n") {
		if match := bunFile().FindStringSubmatch(line); match != nil {
			suite = match[1]
		} else if match := bunLine().FindStringSubmatch(line); match != nil {
			tests = append(tests, Test{Suite: suite, Name: match[2], Outcome: outcomeOf(match[1])})
		}
	}
	return withSum(Bun, tests, countWords(summary))
}

// withSum holds the tests that a runner named to its closing sum, since a test can print such lines too.
func withSum(runner Runner, tests []Test, sum Counts) Report {
	named := Report{Tests: tests}.Counts()
	rest := Counts{Passed: sum.Passed - named.Passed, Failed: sum.Failed - named.Failed, Skipped: sum.Skipped - named.Skipped}
	if min(rest.Passed, rest.Failed, rest.Skipped) < 0 {
		tests, rest = nil, sum
	}
	return Report{Runners: []Runner{runner}, Tests: tests, Unnamed: rest}
}
