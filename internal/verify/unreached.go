package verify

import (
	"context"
	"slices"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/verify/judges"
	"lead/internal/verify/probe"
)

// A statement that fails on the base may stop there, as `cargo test` and `pytest -x` do.
// The old tests that it never reached still judge the work.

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
	seen := outcomes(was.tests)
	var found []testrun.Test
	for _, t := range later {
		if seen[t.ID()] != "" || t.Outcome == testrun.Skipped || c.b.IsNew(t.Suite, t.Title()) {
			continue
		}
		if t.Outcome = testrun.Passed; c.aloneOnBase[t.ID()] == testrun.Failed {
			t.Outcome = testrun.Failed
		}
		found, seen[t.ID()] = append(found, t), t.Outcome
	}
	return found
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

// removesUnreached reports whether the work removed a test of which a failing base said nothing.
func (c *comparison) removesUnreached(before *run) bool {
	if before.verdict == check.Pass {
		return false
	}
	reported := map[string]bool{}
	for _, t := range before.tests().Tests {
		reported[t.Title()] = true
	}
	return slices.ContainsFunc(c.edits, func(e judges.Edit) bool {
		return slices.ContainsFunc(e.OldTitles(), func(title string) bool { return c.b.Removes(title) && !reported[title] })
	})
}
