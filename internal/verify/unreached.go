package verify

import (
	"context"
	"slices"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/verify/probe"
)

// A statement that fails on the base may not build its tests, or may stop early, as `cargo test`
// and `pytest -x` do. The old tests that it never reported still judge the work.

// oldTests returns the tests that ran on the base, and those that should have.
func (c *comparison) oldTests(was, then, now step) []testrun.Test {
	old := only(was.tests.Tests, notSkipped)
	if was.incomplete() {
		return append(old, c.unbuilt(was, then, now)...)
	}
	return append(old, c.unreached(was, then, now)...)
}

func notSkipped(t testrun.Test) bool { return t.Outcome != testrun.Skipped }

// unbuilt returns, as failed, the old tests that could not be built or loaded on the base.
func (c *comparison) unbuilt(was, then, now step) []testrun.Test {
	later := only(then.tests.Tests, notSkipped)
	if then.incomplete() {
		// They run on neither commit, so the work and the old files' text have to say which there were.
		reached := suitesOf(then.tests)
		later = append(later, only(now.tests.Tests, func(t testrun.Test) bool { return !reached[t.Suite] && t.Parent == "" })...)
		later = append(later, c.removedBeyond(slices.Concat(later, was.tests.Tests))...)
	}
	found := c.unreported(was, later)
	for i := range found {
		found[i].Outcome = testrun.Failed
	}
	return found
}

// unreached returns the old tests that a failing base did not report, as passed unless they are known to fail there.
func (c *comparison) unreached(was, then, now step) []testrun.Test {
	if was.verdict == check.Pass {
		return nil
	}
	later := then.tests.Tests
	onWork := outcomes(now.tests)
	if slices.ContainsFunc(then.tests.With(testrun.Failed), func(t testrun.Test) bool { return onWork[t.ID()] != testrun.Failed }) {
		// The trial may have stopped early too.
		later = slices.Concat(later, only(now.tests.Tests, func(t testrun.Test) bool { return t.Parent == "" }))
	}
	found := c.unreported(was, only(later, notSkipped))
	for i, t := range found {
		if found[i].Outcome = testrun.Passed; c.aloneOnBase[t.ID()] == testrun.Failed {
			found[i].Outcome = testrun.Failed
		}
	}
	return found
}

// unreported returns, once each, those of some tests that are old and that the base did not report.
func (c *comparison) unreported(was step, tests []testrun.Test) (found []testrun.Test) {
	seen := outcomes(was.tests)
	for _, t := range tests {
		if seen[t.ID()] == "" && !c.b.IsNew(t.Suite, t.Title()) {
			found, seen[t.ID()] = append(found, t), testrun.Passed
		}
	}
	return found
}

// removedBeyond returns the tests that the work removed, apart from those that have the title of a known one.
func (c *comparison) removedBeyond(known []testrun.Test) (removed []testrun.Test) {
	titled := map[string]bool{}
	for _, t := range known {
		titled[t.Title()] = true
	}
	for _, e := range c.edits {
		for _, title := range e.OldTitles() {
			if c.b.Removes(title) && !titled[title] {
				removed, titled[title] = append(removed, testrun.Test{Suite: e.Path, Name: title}), true
			}
		}
	}
	return removed
}

// ranOldTests reports whether the base told of all old tests: a statement that
// failed there before its tests began runs only new ones.
func (c *comparison) ranOldTests(before *run) bool {
	for i, now := range c.head.steps {
		onlyNew := all(now.tests.Tests, func(t testrun.Test) bool { return c.b.IsNew(t.Suite, t.Title()) })
		if before.step(i).incomplete() && (!onlyNew || len(c.removedBeyond(nil)) > 0) {
			return false
		}
	}
	return before.verdict == check.Pass || len(c.removedBeyond(before.tests().Tests)) == 0
}

// tryUnreached runs on the base those of the shifted tests that it has not reported, and reports whether there were any.
func (c *comparison) tryUnreached(ctx context.Context, before *run, shifts []shift) (bool, error) {
	seen := outcomes(before.tests())
	var tests []testrun.Test
	for _, s := range shifts {
		if s.named() && !s.untried && !s.wasRed && seen[s.test.ID()] == "" {
			tests = append(tests, s.test)
		}
	}
	if len(tests) == 0 {
		return false, nil
	}
	j := c.subject.on(c.b.commit)
	j.only = probe.Select(tests)
	alone, err := c.confirmed(ctx, j)
	if err == nil {
		c.aloneOnBase = outcomes(alone.tests())
	}
	return true, err
}
