package verify

import (
	"fmt"
	"testing"
	"time"

	"lead/internal/check/testrun"
)

func TestTestsAreSelectedOnlyWhereThatPaysForAControl(t *testing.T) {
	for _, c := range []struct {
		runner  testrun.Runner
		suites  int
		seconds float64
		selects bool
	}{
		{testrun.Maven, 30, 2, false},
		{testrun.Maven, 1, 8, true},
		{testrun.Go, 2, 2, false},
		{testrun.Go, 3, 2, true},
	} {
		report := testrun.Report{Runners: []testrun.Runner{c.runner}, Seconds: c.seconds}
		for n := range c.suites {
			report.Tests = append(report.Tests, testrun.Test{Suite: fmt.Sprint("suite", n), Name: "first"})
		}
		whole := &run{execution: &execution{reports: []testrun.Report{report}, took: 10 * time.Second}}
		if got := whole.cheapestWith(report.Tests[:1]); got.IsAll() == c.selects {
			t.Errorf("%+v of 10 seconds: got the selection %q", c, got)
		}
	}
}
