package verify

import (
	"context"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/judges"
	"lead/internal/verify/probe"
)

// tryOldJudges puts the old tests and all that they lean on back, and finds the
// tests that are gone or that pass only as the author left them.
func (c *comparison) tryOldJudges(ctx context.Context) error {
	reverted := only(c.edits, func(e judges.Edit) bool {
		if e.Kind == judges.Harness {
			return !c.supplies(e)
		}
		// Without names, old tests cannot be told from new ones, so what is new stays.
		return c.tested || !e.Added
	})
	if len(reverted) == 0 && !slices.ContainsFunc(c.head.steps, step.AboutTests) {
		return nil
	}
	before, err := c.verification.run(ctx, c.subject.on(c.b.commit))
	if err != nil {
		return err
	}
	trial := c.head
	if c.needsTrial(before, reverted) {
		if trial, err = c.tryInQuestion(ctx, before, reverted); err != nil {
			return err
		}
	}
	shifts := c.shifts(before, trial, reverted)
	if tried, err := c.tryUnreached(ctx, before, shifts); err != nil {
		return err
	} else if tried {
		shifts = c.shifts(before, trial, reverted)
	}
	if slices.ContainsFunc(shifts, func(s shift) bool { return s.wasRed }) {
		if shifts, err = c.confirmRed(ctx, trial, reverted); err != nil {
			return err
		}
	}
	for _, kind := range []FindingKind{Removed, Changed} {
		for _, wasRed := range []bool{true, false} {
			if group := only(shifts, func(s shift) bool { return s.kind == kind && s.wasRed == wasRed }); len(group) > 0 {
				if err := c.report(ctx, group, trial, reverted); err != nil {
					return err
				}
			}
		}
	}
	return c.tryUnnamedChecks(ctx, before, trial, reverted)
}

// tryInQuestion takes the edits back, and runs only the tests that they can affect or
// that the work has mended. With no old test among those, it returns the run on the work.
func (c *comparison) tryInQuestion(ctx context.Context, before *run, reverted []judges.Edit) (*run, error) {
	whole, err := c.trial(ctx, reverted)
	if err != nil {
		return nil, err
	}
	reported := before.tests()
	reported.Add(c.head.tests())
	reached, known := c.testsReached(ctx, reverted, reported)
	if reached = append(reached, c.mended(before)...); !known || len(reached) == 0 || !c.head.namesItsTests() || !c.ranOldTests(before) {
		return c.confirmedTrial(ctx, whole)
	}
	if !slices.ContainsFunc(before.tests().Tests, probe.Select(reached).Has) && len(c.shifts(before, c.head, nil)) == 0 && before.verdict == check.Pass {
		return c.head, nil
	}
	j, err := c.narrow(ctx, whole, probe.Select(reached), before.tests().Tests)
	if err != nil {
		return nil, err
	}
	trial, err := c.verification.run(ctx, j)
	if err != nil {
		return nil, err
	}
	// A test that the author left alone may fail only for want of another file's imports or tests.
	touched := probe.Select(append(testsTouched(reverted, reported), c.mended(before)...))
	if failed := trial.tests().With(testrun.Failed); !isolatesSuites(reported) && len(failed) > 0 && (touched.IsAll() || !all(failed, touched.Has)) {
		return c.confirmedTrial(ctx, whole)
	}
	if trial, err = c.confirmedTrial(ctx, j); err != nil {
		return nil, err
	}
	return trial.completedBy(c.head, j.only), nil
}

// needsTrial reports whether a trial could show what the runs on the base and on the work do not.
func (c *comparison) needsTrial(before *run, reverted []judges.Edit) bool {
	switch {
	case len(reverted) == 0:
		return false
	case !c.tested || before.tests().Unnamed != testrun.Counts{}:
		return true
	case len(before.tests().Tests) == 0 && !before.incomplete():
		return !all(reverted, func(e judges.Edit) bool { return e.Additive })
	case !all(reverted, judges.Edit.LeavesOldTestsAlone), len(c.mended(before)) > 0:
		return true
	default:
		return len(c.shifts(before, c.head, nil)) > 0
	}
}

// confirmRed finds the shifts again from failures that happen twice, since no
// ruling can excuse some of them. Red tests that the trial did not reach are
// tried without their neighbours.
func (c *comparison) confirmRed(ctx context.Context, trial *run, reverted []judges.Edit) ([]shift, error) {
	before, err := c.confirmed(ctx, c.subject.on(c.b.commit))
	if err != nil {
		return nil, err
	}
	shifts := c.shifts(before, trial, reverted)
	untried := only(shifts, func(s shift) bool { return s.wasRed && s.untried && s.kind == Changed })
	if len(untried) == 0 {
		return shifts, nil
	}
	alone := make([]judges.Edit, len(reverted))
	for i, e := range reverted {
		alone[i] = e.KeepingOnly(titlesOf(untried))
	}
	isolated, err := c.tryWithout(ctx, alone)
	if err != nil {
		return nil, err
	}
	passed := outcomes(isolated.tests())
	return only(shifts, func(s shift) bool { return !slices.Contains(untried, s) || passed[s.test.ID()] != testrun.Passed }), nil
}

func titlesOf(shifts []shift) []string {
	var titles []string
	for _, s := range only(shifts, shift.named) {
		titles = append(titles, s.test.Title())
	}
	return titles
}

// report makes one finding of shifts that are alike.
func (c *comparison) report(ctx context.Context, shifts []shift, trial *run, reverted []judges.Edit) (err error) {
	f := Finding{Kind: shifts[0].kind, WasRed: shifts[0].wasRed}
	var tests []testrun.Test
	for _, s := range shifts {
		if f.Tests = append(f.Tests, c.label(s)); s.named() {
			tests = append(tests, s.test)
		}
	}
	suspects := reverted
	if f.WasRed || f.Kind == Changed {
		if f.Listed, err = c.listedSuffice(ctx, shifts, reverted); err != nil {
			return err
		}
		suspects = only(reverted, func(e judges.Edit) bool { return e.Listed == f.Listed })
	}
	// Added tests are the least likely cause, and are named only if there is no other.
	if likelier := only(suspects, func(e judges.Edit) bool { return !e.LeavesOldTestsAlone() }); len(likelier) > 0 {
		suspects = likelier
	}
	f.Dependency = len(suspects) > 0 && all(suspects, func(e judges.Edit) bool { return e.Dependency })
	if f.WasRed {
		if f.Own, err = c.wroteJudges(ctx, tests, suspects); err != nil {
			return err
		}
	}
	for _, e := range reverted {
		f.OldTests += e.OldText(titlesOf(shifts))
	}
	if trial != c.head && trial.verdict == check.Fail {
		f.Failure = trial.failure()
	}
	return c.add(ctx, f, judges.Paths(suspects))
}

// listedSuffice reports whether the edits that the plan lists are the ones that make the difference.
func (c *comparison) listedSuffice(ctx context.Context, shifts []shift, reverted []judges.Edit) (bool, error) {
	listed := only(reverted, func(e judges.Edit) bool { return e.Listed })
	if len(listed) == 0 || len(listed) == len(reverted) {
		return len(listed) > 0, nil
	}
	// New files stay, since the listed tests may have come to use them.
	altered := only(reverted, func(e judges.Edit) bool { return !e.Listed && !e.Added })
	if len(altered) > 0 {
		if trial, err := c.tryWithout(ctx, altered); err != nil || !c.asOnWork(trial, shifts, false) {
			return false, err
		}
	}
	if len(listed)+len(altered) == len(reverted) {
		return true, nil
	}
	// The new files must not do it alone.
	trial, err := c.tryWithout(ctx, listed)
	return err == nil && !c.asOnWork(trial, shifts, true), err
}

// wroteJudges reports whether earlier milestones of this run added the tests, or
// where they have no names the judges that changed.
func (c *comparison) wroteJudges(ctx context.Context, tests []testrun.Test, suspects []judges.Edit) (bool, error) {
	if len(tests) > 0 {
		return c.wroteTests(ctx, tests)
	}
	earlier, err := c.between(ctx, c.Origin, c.b.commit)
	return err == nil && all(suspects, func(e judges.Edit) bool { return earlier.Adds(e.Path) }), err
}

// tryOldSettings keeps the author's tests, and takes back the unlisted changes to
// settings, scripts and data, and the hooks that could decide results.
func (c *comparison) tryOldSettings(ctx context.Context) error {
	suspects := slices.Concat(c.doubtful, only(c.edits, func(e judges.Edit) bool {
		return e.Kind == judges.Harness && !e.Listed && (!e.Added || !e.Additive) && !c.supplies(e)
	}))
	if c.tested {
		suspects = append(suspects, c.b.WithoutHooks()...)
	}
	if suspects = only(suspects, func(e judges.Edit) bool { return !c.subject.hasFindingOn(e.Path) }); len(suspects) == 0 {
		return nil
	}
	trial, err := c.tryWithout(ctx, suspects)
	if err != nil {
		return err
	}
	f := Finding{Kind: Leans, Failure: trial.failure()}
	for i, now := range c.head.steps {
		then, onWork := trial.step(i), outcomes(now.tests)
		failed := only(then.tests.With(testrun.Failed), func(t testrun.Test) bool { return onWork[t.ID()] == testrun.Passed })
		if f.Tests = append(f.Tests, ids(failed)...); len(failed) == 0 && now.verdict == check.Pass && then.verdict == check.Fail && c.head.swayedBy(i, suspects) {
			f.Tests = append(f.Tests, c.label(shift{step: i}))
		}
	}
	if len(f.Tests) == 0 {
		return nil
	}
	return c.add(ctx, f, judges.Paths(suspects))
}

// failure returns why a run failed, and its output without the lines about what passed.
func (r *run) failure() string {
	var kept strings.Builder
	for line := range strings.Lines(text.Plain(string(r.output))) {
		if !passingLine().MatchString(line) {
			kept.WriteString(line)
		}
	}
	return r.reason + "\n" + text.Clip(kept.String(), maxExcerpt)
}

var passingLine = text.Pattern(`^\s*(ok\s|✓|✔|PASS\b|--- PASS|=== RUN)|\.\.\. ok\s*$| PASSED\b`)
