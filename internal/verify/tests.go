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
	output := text.Plain(seen.Stdout + "\n" + seen.Stderr)
	if !logged.Seen() {
		logged.Add(testrun.Parse(output))
	}
	// What does not compile never reaches a probe.
	logged.Broken = logged.Broken || testrun.FailedToBuild(output)
	return logged
}

// red reports whether tests failed or could not be built.
func (s step) red() bool { return s.tests.Counts().Failed > 0 || s.tests.Broken }

// incomplete reports whether the statement failed before all of its tests had their turn.
func (s step) incomplete() bool {
	return s.tests.Broken || s.verdict != check.Pass && (len(s.tests.Cut) > 0 || s.exit < 0 || s.AboutTests() && !s.tests.Seen())
}

func (r *run) incomplete() bool {
	return r.cutShort != "" || slices.ContainsFunc(r.steps, step.incomplete)
}

func (r *run) runsCode() bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Purpose == check.Runs })
}

// step returns the statement at an index, which is empty if a time limit kept it from starting.
func (r *run) step(i int) step {
	if i < len(r.steps) {
		return r.steps[i]
	}
	return step{verdict: check.Fail, exit: -1}
}

// failOnFailedTests fails a statement that succeeded although its tests did not,
// and names the failed tests of any statement.
func (r *run) failOnFailedTests() {
	for i := range r.steps {
		s := &r.steps[i]
		if s.verdict != check.Pass || !s.red() || !s.WantsGreen() {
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

// confirmed does a job, and again if a test fails in it. It returns the run with
// fewer failures, so that nothing is concluded from a flake.
func (v *verification) confirmed(ctx context.Context, j job) (*run, error) {
	first, err := v.run(ctx, j)
	if err != nil || first.verdict != check.Fail || first.timedOut || first.tests().Counts().Failed == 0 {
		return first, err
	}
	j.again = true
	second, err := v.run(ctx, j)
	if err == nil && !second.incomplete() && second.tests().Counts().Failed < first.tests().Counts().Failed {
		return second, nil
	}
	return first, err
}

// requireTests holds a statement that runs tests to having run them.
func (v *verification) requireTests(ctx context.Context, s *subject) error {
	for i, step := range s.head.steps {
		if step.red() || step.ExpectsFailure() && step.exit != 0 && step.Demand.Runner == "" {
			continue
		}
		report := step.tests
		if len(report.Cut) > 0 && report.Counts().Passed > 0 {
			// A suite may end early by design, as one that needs a database does. Then it did on
			// the base too, and with status 0, which Go tells for each suite and others for the command.
			base, err := v.run(ctx, s.on(v.Origin))
			if err != nil {
				return err
			}
			if before := base.step(i); before.exit == 0 || slices.Equal(before.tests.Runners, []testrun.Runner{testrun.Go}) {
				report.Cut = only(report.Cut, func(suite string) bool { return !slices.Contains(before.tests.Cut, suite) })
			}
		}
		if why := step.Demand.Hollow(report); why != "" {
			s.testedNothing(fmt.Sprintf("`%s`: %s", text.Line(step.Text, 80), why))
		}
	}
	return nil
}

// knownFailures returns a statement's failed tests, apart from those that the
// check or the plan picks by name: making those pass is the work.
func (v *verification) knownFailures(s step) []testrun.Test {
	return only(s.tests.With(testrun.Failed), func(t testrun.Test) bool {
		return !s.Demand.SinglesOut(t) && (!strings.HasPrefix(strings.ToLower(t.Title()), "test") || !v.Spec.Mentions(t.Title()))
	})
}

// findKnownFailures finds out whether every test that failed also failed before
// the run began. That excuses them only if the user allows it.
func (v *verification) findKnownFailures(ctx context.Context, s *subject) error {
	if len(s.FailedTests) == 0 || !v.cfg.AllowKnownFailures && !v.mayBeKnown(s) {
		return nil
	}
	origin, err := v.run(ctx, s.on(v.Origin))
	if err != nil {
		return err
	}
	for i, step := range s.head.steps {
		if step.verdict == check.Pass {
			continue
		}
		failed, known := step.tests.With(testrun.Failed), ids(v.knownFailures(origin.step(i)))
		fresh := only(failed, func(t testrun.Test) bool { return !slices.Contains(known, t.ID()) })
		if len(fresh) > 0 && v.cfg.AllowKnownFailures {
			s.Reason += "; of these, not known from the base: " + testrun.List(fresh)
		}
		if len(failed) == 0 || len(fresh) > 0 || step.incomplete() || step.tests.Unnamed.Failed > 0 {
			return nil
		}
	}
	s.KnownFailures, s.Evidence.FailedBefore = v.cfg.AllowKnownFailures, true
	return nil
}

// mayBeKnown reports whether it is worth a run of the origin to explain a failure.
func (v *verification) mayBeKnown(s *subject) bool {
	return v.Commit != v.Origin && !s.Criterion.HeldOut &&
		all(s.head.steps, func(st step) bool { return len(v.knownFailures(st)) == len(st.tests.With(testrun.Failed)) })
}

func ids(tests []testrun.Test) []string {
	var all []string
	for _, test := range tests {
		all = append(all, test.ID())
	}
	return all
}

// outcomes returns how each test ended, by id. Of tests that share one, a failure counts.
func outcomes(report testrun.Report) map[string]testrun.Outcome {
	ended := make(map[string]testrun.Outcome, len(report.Tests))
	for _, test := range report.Tests {
		if was := ended[test.ID()]; was != testrun.Failed && (was == "" || test.Outcome != testrun.Skipped) {
			ended[test.ID()] = test.Outcome
		}
	}
	return ended
}

func suitesOf(report testrun.Report) map[string]bool {
	suites := map[string]bool{}
	for _, test := range report.Tests {
		suites[test.Suite] = true
	}
	return suites
}
