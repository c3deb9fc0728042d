package testrun

import (
	"strings"

	"lead/internal/text"
)

var cargoLine = text.Pattern(`^(?:running (\d+) tests?$` +
	`|test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;` +
	`|test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b)`)

var cargoTime = text.Pattern(`(?m)^test result: .*; finished in ([\d.]+)s$`)

// ParseCargo reads what cargo test prints on its standard output. Each test
// program announces how many tests it has and sums them up at its end; one
// that does not, or whose lines disagree with its sum, was cut short or had
// results forged.
func ParseCargo(output string) Report {
	var (
		report    Report
		tests     []Test
		running   bool
		announced int
	)
	for line := range strings.Lines(output) {
		match := cargoLine().FindStringSubmatch(strings.TrimSpace(line))
		switch {
		case match == nil:
		case match[1] != "":
			if running {
				report.Cut = []string{"a test program"}
			}
			report.Runners = []Runner{Cargo}
			tests, running, announced = nil, true, number(match[1])
		case !running:
		case match[5] != "":
			outcome := map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[match[6]]
			tests = append(tests, Test{Name: match[5], Outcome: outcome})
		default:
			sum := Counts{Passed: number(match[2]), Failed: number(match[3]), Skipped: number(match[4])}
			named := Report{Tests: tests}.Counts()
			rest := Counts{Passed: sum.Passed - named.Passed, Failed: sum.Failed - named.Failed, Skipped: sum.Skipped - named.Skipped}
			if min(rest.Passed, rest.Failed, rest.Skipped) < 0 || sum.Failed == 0 && sum.Passed+sum.Skipped != announced {
				report.Cut = []string{"a test program"}
			} else {
				report.Add(Report{Tests: tests, Unnamed: rest})
			}
			running = false
		}
	}
	if running {
		report.Cut = []string{"a test program"}
	}
	for _, match := range cargoTime().FindAllStringSubmatch(output, -1) {
		report.Seconds += seconds(match[1])
	}
	return report
}
