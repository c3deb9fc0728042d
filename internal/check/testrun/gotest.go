package testrun

import (
	"encoding/json"
	"slices"
	"strings"

	"lead/internal/text"
)

// A result may follow output that did not end its line, so it is not anchored.
var goResult = text.Pattern(`--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)`)

var goPackage = text.Pattern(`^(ok  |FAIL|\?   )\t(\S+)[\t ](\d+\.\d+s|\(cached\)|\[[a-z ]+\])(.*)`)

func goTest(line string) (Test, bool) {
	match := goResult().FindStringSubmatch(line)
	if match == nil {
		return Test{}, false
	}
	test := Test{Name: match[2], Outcome: map[string]Outcome{"PASS": Passed, "FAIL": Failed, "SKIP": Skipped}[match[1]]}
	if root, _, nested := strings.Cut(test.Name, "/"); nested {
		test.Parent = root
	}
	return test, true
}

// ParseGoLog reads the log that the lead's wrapper keeps of one Go test
// program: what the wrapper knows as lines that start with "@", among the
// program's own results.
//
// A result counts only for a test that the package declares, and only if the
// testing package saw its run through, since the code under test can print
// anything and exit.
func ParseGoLog(log string) Report {
	report := Report{Runners: []Runner{Go}}
	var (
		suite            string
		tests            []Test
		finished, failed bool
		declared         = map[string]bool{}
	)
	for line := range strings.Lines(log) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch key {
		case "@suite":
			suite = value
		case "@run":
			report.Patterns = []string{value}
		case "@func":
			declared[value] = true
		case "@took":
			report.Seconds = seconds(strings.Replace(value, ",", ".", 1)) // Bash writes it as the locale has it.
		case "@finished":
			finished = true
		case "@failed":
			failed = true
		default:
			if test, ok := goTest(line); ok && (declared[test.Name] || declared[test.Parent]) {
				test.Suite = suite
				tests = append(tests, test)
			}
		}
	}
	if !finished && failed {
		report.Broken = true // a panic, which leaves the remaining tests untried
	} else if !finished {
		report.Cut = []string{suite}
		tests = slices.DeleteFunc(tests, func(t Test) bool { return t.Outcome == Passed })
	}
	report.Tests = skipEmptyParents(worstOfEach(tests))
	return report
}

// worstOfEach keeps one result for each test, so that a forged pass cannot
// stand beside the real skip or failure.
func worstOfEach(tests []Test) []Test {
	var kept []Test
	index := map[string]int{}
	for _, test := range tests {
		i, seen := index[test.Name]
		switch {
		case !seen:
			index[test.Name] = len(kept)
			kept = append(kept, test)
		case kept[i].Outcome == Passed || test.Outcome == Failed:
			kept[i] = test
		}
	}
	return kept
}

// skipEmptyParents counts a test as skipped when all of its subtests were.
func skipEmptyParents(tests []Test) []Test {
	type key struct{ suite, name string }
	ran := map[key]bool{}
	for _, test := range tests {
		parent := key{test.Suite, test.Parent}
		ran[parent] = ran[parent] || test.Outcome != Skipped
	}
	for i, test := range tests {
		if some, isParent := ran[key{test.Suite, test.Name}]; isParent && !some && test.Outcome == Passed {
			tests[i].Outcome = Skipped
		}
	}
	return tests
}

// parseGoOutput reads what go test prints, with or without -v or -json.
func parseGoOutput(output string) Report {
	var report Report
	var pending []Test
	for line := range strings.Lines(output) {
		var event struct{ Action, Output string }
		if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &event) == nil {
			line = event.Output
		}
		if test, ok := goTest(line); ok {
			pending = append(pending, test)
			continue
		}
		match := goPackage().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		report.Runners = []Runner{Go}
		report.Cached = report.Cached || match[3] == "(cached)"
		if len(pending) == 0 && match[1] == "ok  " && !strings.Contains(match[4], "no tests to run") {
			report.Unnamed.Passed++
		}
		for _, test := range pending {
			test.Suite = match[2]
			report.Tests = append(report.Tests, test)
		}
		pending = nil
	}
	report.Tests = skipEmptyParents(report.Tests)
	return report
}
