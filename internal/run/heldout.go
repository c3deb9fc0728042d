package run

import (
	"context"
	"slices"
	"sort"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/examine"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/verdict"
)

// runHeldOut adds to a candidate the examiner's tests of each criterion whose own
// check passes. Running one beside a failed check would only give it away.
func (j *judge) runHeldOut(ctx context.Context, s *candidate) error {
	if j.exams == nil {
		return nil
	}
	aside := query(j.session, (*state.Run).TestsSetAside)
	for _, f := range s.verdicts.Facts {
		if f.Outcome != check.Pass || f.Evidence.Gate || f.Evidence.Commit != s.work.Commit {
			continue
		}
		id := f.Criterion.ID
		tests, err := j.exams.testsOf(ctx, id)
		if err != nil {
			return err
		}
		// A milestone that the final check sent back has to pass what failed there.
		whole := s.verdicts.Milestone == "" || slices.Contains(s.state.Owes, id)
		var runs []verdict.HeldOutRun
		for _, test := range tests {
			switch {
			case aside[test.ID]:
				runs = append(runs, verdict.HeldOutRun{ID: test.ID, SetAside: true})
			case whole || !test.Final:
				run, err := j.exams.run(ctx, test, s.work.Commit)
				if err != nil {
					return err
				}
				runs = append(runs, run)
			}
		}
		s.verdicts.HeldOut[id] = runs
	}
	return nil
}

// run runs a test on a commit, unless this process has done so.
func (x *exams) run(ctx context.Context, test examine.Test, commit string) (verdict.HeldOutRun, error) {
	key := [2]string{test.ID, commit}
	if run, ok := x.runs.Load(key); ok {
		return run.(verdict.HeldOutRun), nil
	}
	run, err := test.Run(ctx, x.verifier, x.spec, x.origin(), commit)
	if err == nil {
		x.runs.Store(key, run)
	}
	return run, err
}

// attachHeldOut adds the tests and their output to final evidence that ends the run.
func (j *judge) attachHeldOut(ctx context.Context, verdicts verdict.Case, evidence []record.Evidence) error {
	if slices.ContainsFunc(evidence, func(e record.Evidence) bool { return !e.Verdict.Settled() }) {
		return nil
	}
	for i, e := range evidence {
		tests, err := j.exams.testsOf(ctx, e.Criterion)
		if err != nil {
			return err
		}
		for _, run := range verdicts.HeldOut[e.Criterion] {
			test := tests[slices.IndexFunc(tests, func(t examine.Test) bool { return t.ID == run.ID })]
			evidence[i].Artifacts = slices.Concat(evidence[i].Artifacts, test.Artifacts(run.Evidence.Output))
		}
	}
	return nil
}

// heldOutCulprit returns the milestone that is to mend a held-out test which
// failed on the final commit, or "" if none did. That is the first at whose fold
// the test no longer passed, or else its criterion's own.
func (j *judge) heldOutCulprit(ctx context.Context, failed event.Result, folds []event.Folded) (string, error) {
	i := slices.IndexFunc(failed.HeldOut, func(r event.HeldOutResult) bool { return r.Outcome == event.TestFailed })
	if i < 0 {
		return "", nil
	}
	id, held := failed.HeldOut[i].ID, -1
	for n, fold := range folds {
		for _, r := range fold.Results {
			if slices.Contains(r.HeldOut, event.HeldOutResult{ID: id, Outcome: event.TestPassed}) {
				held = n
			}
		}
	}
	c, _ := j.spec.Criterion(failed.Criterion)
	tests, err := j.exams.testsOf(ctx, c.ID)
	// Only its own milestone checks a criterion that has no commands.
	if err != nil || held < 0 || len(c.Scripts) == 0 {
		return c.Milestone, err
	}
	test, suspects := tests[slices.IndexFunc(tests, func(t examine.Test) bool { return t.ID == id })], folds[held+1:]
	first := sort.Search(len(suspects), func(n int) bool {
		var run verdict.HeldOutRun
		if err == nil {
			run, err = j.exams.run(ctx, test, suspects[n].Commit)
		}
		return run.Outcome != check.Pass
	})
	if first == len(suspects) {
		return c.Milestone, err
	}
	return suspects[first].Milestone, err
}
