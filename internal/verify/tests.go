package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
)

// witnessed returns what the probes logged of a statement, or failing that what its output says.
func witnessed(logged testrun.Report, seen check.Observation) testrun.Report {
	output := seen.Stdout + "\n" + seen.Stderr
	if !logged.Seen() {
		logged.Add(testrun.Parse(text.Plain(output)))
	}
	// What does not compile never reaches a probe.
	logged.Broken = logged.Broken || testrun.FailedToBuild(output)
	return logged
}

var allowsFailure = text.Pattern(`(?i)\bfail(s|ed|ure|ing)?\b|(^|\s)(!|if|until)\s|\$\?`)

// red reports whether tests failed or could not be built.
func (s step) red() bool { return s.tests.Counts().Failed > 0 || s.tests.Broken }

// wantsGreen reports whether a failed test must be a failure of the statement.
func (s step) wantsGreen() bool {
	return !s.ExpectsFailure() && !s.HandsOn && len(s.Prose) == 0 &&
		(s.demand.Runner == "" && s.asksOnlySuccess() && len(s.calls) == 1 || !allowsFailure().MatchString(s.Text+" "+s.Expected()))
}

// failOnFailedTests fails a statement that succeeded although its tests did not,
// and names the failed tests of any statement.
func (r *run) failOnFailedTests() {
	for i := range r.steps {
		s := &r.steps[i]
		if s.verdict != check.Pass || !s.red() || !s.wantsGreen() {
			continue
		}
		s.verdict, s.reason = check.Fail, fmt.Sprintf("`%s` succeeded, but its tests did not", text.Line(s.Text, 80))
		if r.verdict != check.Fail {
			r.verdict, r.reason = s.verdict, s.reason
		}
	}
	if failed := r.tests().With(testrun.Failed); r.verdict == check.Fail && len(failed) > 0 {
		r.reason += "; failed: " + testrun.List(failed)
	}
}

// requireTests holds a statement that runs tests to having run them.
func (q *inquiry) requireTests(ctx context.Context, f *finding) error {
	for i, s := range f.head.steps {
		if s.red() || s.ExpectsFailure() && s.exit != 0 && s.demand.Runner == "" {
			continue
		}
		report := s.tests
		if len(report.Cut) > 0 && report.Counts().Passed > 0 {
			// A suite may bow out by design, as one that needs a database does. Then it did on
			// the base too, and with status 0, which Go tells for each suite and others for the command.
			base, err := q.run(ctx, job{scripts: f.scripts, commit: q.Origin})
			if err != nil {
				return err
			}
			if before := base.step(i); before.exit == 0 || slices.Equal(before.tests.Runners, []testrun.Runner{testrun.Go}) {
				report.Cut = slices.DeleteFunc(slices.Clone(report.Cut), func(suite string) bool { return slices.Contains(before.tests.Cut, suite) })
			}
		}
		if why := s.demand.Hollow(report); why != "" {
			f.lower(check.Gap, fmt.Sprintf("`%s`: %s", text.Line(s.Text, 80), why))
		}
	}
	return nil
}

// step returns the statement at an index, which is empty if a time limit kept it from starting.
func (r *run) step(i int) step {
	if i < len(r.steps) {
		return r.steps[i]
	}
	return step{verdict: check.Fail, exit: -1}
}

// knownFailures returns a statement's failed tests, apart from those that the
// check or the plan singles out: those are the work, and are meant to be red.
func (q *inquiry) knownFailures(s step) []testrun.Test {
	return slices.DeleteFunc(s.tests.With(testrun.Failed), func(t testrun.Test) bool {
		return s.demand.SinglesOut(t) || strings.Contains(q.PlanText, t.Title()) && strings.HasPrefix(strings.ToLower(t.Title()), "test")
	})
}

// excuseKnownFailures turns a failure into debt if the user allows that, and
// every test that failed also failed before the run began.
func (q *inquiry) excuseKnownFailures(ctx context.Context, f *finding) (bool, error) {
	if !q.cfg.AllowKnownFailures || f.head.tests().Counts().Failed == 0 {
		return false, nil
	}
	origin, err := q.run(ctx, job{scripts: f.scripts, commit: q.Origin})
	if err != nil {
		return false, err
	}
	var excused []testrun.Test
	for i, s := range f.head.steps {
		if s.verdict == check.Pass {
			continue
		}
		failed, known := s.tests.With(testrun.Failed), setOf(q.knownFailures(origin.step(i)))
		fresh := slices.DeleteFunc(slices.Clone(failed), func(t testrun.Test) bool { return known[t.ID()] })
		if len(fresh) > 0 {
			f.Reason += "; of these, not known from the base: " + testrun.List(fresh)
		}
		if len(failed) == 0 || len(fresh) > 0 || s.tests.Broken || len(s.tests.Cut) > 0 || s.tests.Unnamed.Failed > 0 {
			return false, nil
		}
		excused = append(excused, failed...)
	}
	if len(excused) > 0 {
		f.Verdict, f.Reason = check.Debt, "known failures, which also fail on the base: "+testrun.List(excused)
	}
	return len(excused) > 0, nil
}

func setOf(tests []testrun.Test) map[string]bool {
	set := make(map[string]bool, len(tests))
	for _, test := range tests {
		set[test.ID()] = true
	}
	return set
}
