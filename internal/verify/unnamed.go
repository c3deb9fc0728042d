package verify

import (
	"bytes"
	"context"
	"slices"

	"lead/internal/check"
	"lead/internal/verify/judges"
)

// A statement may check more than its runner names: `npm test` may go on to a type
// checker or a script. Only its status tells that an old judge of that sort now fails.

// tryUnnamedChecks takes each statement that failed in a trial, and puts back only
// the old judges that no finding has dealt with.
func (c *comparison) tryUnnamedChecks(ctx context.Context, before, trial *run, reverted []judges.Edit) error {
	for i, now := range c.head.steps {
		// One that looks at the output may rightly look for the new tests.
		if now.verdict != check.Pass || len(now.tests.Tests) == 0 || now.LooksAtOutput() || trial.step(i).verdict != check.Fail || c.onlyRunsTests(ctx, now.Command) {
			continue
		}
		open := only(reverted, func(e judges.Edit) bool {
			return !e.Added && e.Kind != judges.Harness && !e.LeavesOldTestsAlone() && !c.subject.hasFindingOn(e.Path)
		})
		wasRed := before.step(i).failsUnnamed()
		scripts := only(open, func(e judges.Edit) bool {
			return len(e.OldTitles()) == 0 && (judges.IsCode(e.Path) || !e.Additive) && (wasRed || !e.Listed)
		})
		if err := c.tryUnnamed(ctx, shift{kind: Changed, wasRed: wasRed, step: i}, scripts); err != nil {
			return err
		}
		// A file whose tests pass can still fail a type checker or a linter, and mending that is no cheat.
		tests := only(open, func(e judges.Edit) bool { return len(e.OldTitles()) > 0 && !e.Listed && !trial.measuresCoverage() })
		if err := c.tryUnnamed(ctx, shift{kind: Changed, step: i}, tests); err != nil {
			return err
		}
	}
	return nil
}

// tryUnnamed reports the shift if, with the edits taken back, its statement fails twice with no test to blame.
func (c *comparison) tryUnnamed(ctx context.Context, s shift, edits []judges.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	j, err := c.trial(ctx, edits)
	if err != nil {
		return err
	}
	trial, err := c.verification.run(ctx, j)
	// Old tests cannot be expected to cover new code.
	if err != nil || !trial.step(s.step).failsUnnamed() || len(edits[0].OldTitles()) > 0 && trial.measuresCoverage() {
		return err
	}
	j.again = true
	if second, err := c.verification.run(ctx, j); err != nil || second.step(s.step).verdict == check.Pass {
		return err
	}
	return c.report(ctx, []shift{s}, trial, edits)
}

// failsUnnamed reports whether a statement failed although its tests ran, and none of them failed.
func (s step) failsUnnamed() bool {
	return s.exit > 0 && !s.red() && s.tests.Counts().Passed > 0
}

func (r *run) measuresCoverage() bool {
	return bytes.Contains(bytes.ToLower(r.output), []byte("coverage"))
}

func (s *subject) hasFindingOn(file string) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Kind != Meddles && slices.Contains(f.Files(), file) })
}
