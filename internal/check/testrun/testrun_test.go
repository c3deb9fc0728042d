package testrun

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSuccessCountsOnlyIfTheNamedTestsRan(t *testing.T) {
	passed := func(suite, name string) Test { return Test{Suite: suite, Name: name, Outcome: Passed} }
	skipped := func(suite, name string) Test { return Test{Suite: suite, Name: name, Outcome: Skipped} }
	goTests := []Test{passed("a", "TestA"), passed("a", "TestLimitOther"), skipped("a", "TestLimit"), {Suite: "a", Name: "TestA/first_row", Parent: "TestA", Outcome: Passed}}
	pyTests := []Test{passed("tests/test_a.py", "Cart::test_one"), skipped("tests/test_b.py", "test_two")}
	jsTests := []Test{passed("a.test.js", "cart > adds up"), skipped("a.test.js", "cart > has a limit")}
	for _, c := range []struct {
		command string
		tests   []Test
		want    string
	}{
		{"go test ./...", goTests, ""},
		{"go test ./...", nil, "no test ran"},
		{"go test -run TestA|TestB", goTests, "no test ran for TestB"},
		{"go test -run=^Test(A|B)$", goTests, "no test ran for ^TestB$"},
		{"go test -run Test(A|B)?", goTests, ""},
		{"go test -run TestLimit", goTests, "skipped: a: TestLimit"},
		{"go test -run TestLim", goTests, ""},
		{"go test -run TestA/first", goTests, ""},
		{"go test -run TestA/second", goTests, "no test ran for TestA/second"},
		{"go test -run $name", goTests, ""},
		{"go test -run ^$ ./...", nil, ""},
		{"go test -bench .", nil, ""},
		{"go vet ./...", nil, ""},
		{"uv run pytest tests/test_a.py::Cart", pyTests, ""},
		{"python3 -m pytest tests/test_a.py tests/test_b.py", pyTests, "skipped: tests/test_b.py: test_two"},
		{"pytest --ignore tests/test_c.py", pyTests, ""},
		{"pytest -k three", pyTests, "no test ran for three"},
		{"pytest --collect-only", nil, ""},
		{"python3 -m unittest tests.test_a.Cart.test_one", pyTests, ""},
		{"python3 -m unittest discover -s tests", pyTests, ""},
		{"jest -t adds|limit", jsTests, "skipped: a.test.js: cart > has a limit"},
		{"npm test -- -t absent", jsTests, "no test ran for absent"},
		{"vitest run a.test.js", jsTests, ""},
		{"node --test --test-name-pattern=/ADDS/i", jsTests, ""},
		{"cargo test -p shop -- limit overflow", []Test{passed("", "tests::limit")}, "no test ran for overflow"},
		{"cargo test --no-run", nil, ""},
	} {
		report := Report{Tests: c.tests}
		if c.tests != nil {
			report.Runners = []Runner{JUnit}
		}
		got := DemandOf([][]string{strings.Fields(c.command)}).Hollow(report)
		if !strings.HasSuffix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}

func TestOutputAloneCanShowThatNothingRan(t *testing.T) {
	for output, want := range map[string]string{
		"ok  \tshop/cart\t0.002s\n":                                        "",
		"ok  \tshop/cart\t(cached)\n":                                      "cached",
		"ok  \tshop/cart\t0.002s [no tests to run]\n":                      "no test ran",
		"?   \tshop/cart\t[no test files]\n":                               "no test ran",
		"===== 2 skipped, 1 warning in 0.01s =====\n":                      "every test was skipped",
		"Ran 0 tests in 0.000s\n\nOK\n":                                    "no test ran",
		"Tests:       2 skipped, 2 total\n":                                "every test was skipped",
		"running 2 tests\ntest a ... ok\n":                                 "ended before",
		"running 2 tests\ntest result: ok. 1 passed; 0 failed; 0 ignored;": "ended before",
		"3 files passed review\n":                                          "",
	} {
		if got := (Demand{}).Hollow(Parse(output)); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestJUnitGoesByCasesAndNotTotals(t *testing.T) {
	report, err := ParseJUnit([]byte(`<?xml version="1.0"?><testsuites tests="99"><testsuite name="outer"><testsuite name="inner">
		<testcase name="a"/><testcase name="b"><error/></testcase><testcase name="c"><skipped/></testcase></testsuite></testsuite></testsuites>`))
	if err != nil || report.Counts() != (Counts{Passed: 1, Failed: 1, Skipped: 1}) || report.Tests[0].ID() != "inner: a" {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := ParseJUnit([]byte("<project/>")); err == nil {
		t.Error("another kind of XML was read as a report")
	}
}

func TestNothingPrintedMakesAnUnfinishedGoRunPass(t *testing.T) {
	line := rapid.SampledFrom([]string{"--- PASS: TestA (0.00s)", "--- PASS: TestA/x (0.00s)", "PASS", "@finished", "@func TestB", "ok"})
	rapid.Check(t, func(t *rapid.T) {
		// The wrapper indents whatever the program printed.
		log := "@suite a\n@func TestA\n " + strings.Join(rapid.SliceOf(line).Draw(t, "printed"), "\n ")
		if report := ParseGoLog(log); report.Counts().Passed > 0 || len(report.Cut) == 0 {
			t.Fatalf("got %+v", report)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("running 1 test\ntest a ... ok\nRan 1 test in 0.0s\n\nOK (skipped=2)\n", "go test -run ^(a|b)/[c")
	f.Fuzz(func(t *testing.T, output, command string) {
		for _, report := range []Report{Parse(output), ParseGoLog(output), ParseEvents(output)} {
			if c := report.Counts(); min(c.Passed, c.Failed, c.Skipped) < 0 {
				t.Errorf("negative counts: %v", c)
			}
			DemandOf([][]string{strings.Fields(command)}).Hollow(report)
		}
	})
}

func TestRunsOfNoTestsAreHollow(t *testing.T) {
	cart := Report{Runners: []Runner{JUnit}, Tests: []Test{javaTest(Test{Suite: "shop.CartTest$Full", Name: "refuses(int)[1]", Outcome: Passed})}}
	for _, test := range []struct {
		command string
		report  Report
		hollow  bool
	}{
		{"npm test", Parse("\n\n  0 passing (1ms)\n"), true},
		{"npm test", Parse("  0 passing (1ms)\n  2 pending\n"), true},
		{"npm test", Parse("  2 passing (1s)\n"), false},
		{"mocha -g absent", Report{Runners: []Runner{Mocha}, Tests: []Test{{Name: "cart > adds", Outcome: Passed}}}, true},
		{"make test", Parse("[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 1\n"), true},
		{"mvn -q test", Report{}, true},
		{"mvn -q package", Report{}, false},
		{"./gradlew build -x test", Report{}, false},
		{"./gradlew :app:test", Report{}, true},
		{"mvn test -Dtest=Cart*#refuses", cart, false},
		{"mvn test -Dtest=CartTest#refuses+absent", cart, true},
		{"./mvnw test -Dtest=CartTest,TillTest", cart, true},
		{"gradle test --tests CartTest.shownByAnotherName", cart, false},
		{"cargo nextest run --no-tests=pass absent", Parse("     Summary [   0.001s] 0 tests run: 0 passed, 2 skipped\n"), true},
	} {
		if why := DemandOf([][]string{strings.Fields(test.command)}).Hollow(test.report); (why != "") != test.hollow {
			t.Errorf("%s with %+v: %q", test.command, test.report, why)
		}
	}
}
