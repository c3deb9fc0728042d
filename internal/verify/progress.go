package verify

import (
	"context"
	"slices"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/verify/judges"
	"lead/internal/verify/probe"
)

// findProgress looks for one of the milestone's own checks that fails without
// its work. The experiments that need no new run go first.
func (v *verification) findProgress(ctx context.Context, subjects []*subject) error {
	if v.Work == nil || !v.Work.Built || slices.ContainsFunc(subjects, func(s *subject) bool { return s.head != nil && !s.holds() && !s.Evidence.Gate }) {
		return nil
	}
	own := only(subjects, func(s *subject) bool {
		return s.holds() && !s.Evidence.Gate && (s.Criterion.Milestone == v.Work.Milestone || s.Criterion.Timing == spec.Always)
	})
	for _, experiment := range []func(context.Context, *subject) (bool, error){v.knownRedOnOrigin, v.redOnStart, v.redOnBase, v.redOnOldSource, v.redOnOrigin} {
		for _, s := range own {
			var err error
			if s.TurnedGreen, err = experiment(ctx, s); s.TurnedGreen || err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verification) knownRedOnOrigin(ctx context.Context, s *subject) (bool, error) {
	if !v.failedOnOrigin(ctx, s.Criterion) {
		return false, nil
	}
	return v.redOn(ctx, s, v.Origin)
}

func (v *verification) redOnBase(ctx context.Context, s *subject) (bool, error) {
	return v.redOn(ctx, s, v.Work.Base)
}

// redOnStart needs no new run, since that commit was checked while the author worked.
func (v *verification) redOnStart(ctx context.Context, s *subject) (bool, error) {
	return v.redBeforeBase(ctx, s, v.Work.Start)
}

func (v *verification) redOnOrigin(ctx context.Context, s *subject) (bool, error) {
	return v.redBeforeBase(ctx, s, v.Origin)
}

// redBeforeBase counts work that another milestone did ahead of its turn, unless
// these same commands were that milestone's check.
func (v *verification) redBeforeBase(ctx context.Context, s *subject, commit string) (bool, error) {
	if held, _ := v.lastHeld(s.Criterion); held != v.Origin || commit == v.Work.Base {
		return false, nil
	}
	return v.redOn(ctx, s, commit)
}

// redOn reports whether something fails on an earlier commit that is judged now as it was then.
func (v *verification) redOn(ctx context.Context, s *subject, commit string) (bool, error) {
	before, err := v.confirmed(ctx, s.on(commit))
	if err != nil {
		return false, err
	}
	if s.head.mends(before) {
		return true, nil
	}
	if s.NeedsReading && !s.head.tests().Seen() && digest(before.output) != digest(s.head.output) {
		return true, nil // The peer reads what it prints now.
	}
	for i, now := range s.head.steps {
		was := before.step(i)
		var shown bool
		switch {
		case now.verdict != check.Pass:
		case now.ExpectsFailure() && now.Purpose == check.Runs:
			shown = was.verdict != check.Pass || now.tests.Counts().Failed > was.tests.Counts().Failed // A red test is the work.
		case now.Purpose == check.Inspects && !s.head.swayedBy(i, nil):
			shown = was.verdict == check.Fail
		default:
			// One that runs the author's tests fails on the base for want of them, whatever the source does.
			shown = was.verdict != check.Pass && !now.AboutTests() && !s.head.tests().Seen()
		}
		if shown {
			return true, nil
		}
	}
	return false, nil
}

// redOnOldSource runs the check with the author's tests on the base's source.
func (v *verification) redOnOldSource(ctx context.Context, s *subject) (bool, error) {
	near, err := v.near(ctx)
	if err != nil {
		return false, err
	}
	edits, _, err := v.judgesOf(ctx, s.head, near)
	if err != nil {
		return false, err
	}
	commit, err := v.withOnly(ctx, near.commit, edits)
	if err != nil {
		return false, err
	}
	if v.Provisional && len(edits) > 0 && v.recall(ctx, s.on(commit)) == nil {
		// Work that writes tests nearly always has one that needs it, and other work seldom does.
		return slices.ContainsFunc(edits, func(e judges.Edit) bool { return !e.Deleted && e.Kind != judges.Harness }), nil
	}
	trial, red, err := v.tryTouchedFirst(ctx, s, commit, edits)
	if err != nil {
		return false, err
	}
	isNew := func(t testrun.Test) bool { return t.Parent == "" && near.IsNew(t.Suite, t.Title()) }
	if idle := only(trial.tests().With(testrun.Passed), isNew); len(idle) > 0 {
		s.Evidence.Notes = append(s.Evidence.Notes, "a new test also passes without the source changes: "+testrun.List(idle))
	}
	return red, nil
}

// withOnly returns a throw-away commit: the base with these of the work's edits.
func (v *verification) withOnly(ctx context.Context, base string, edits []judges.Edit) (string, error) {
	var whole []judges.Edit
	var parts []git.File
	for _, e := range edits {
		if e.Isolated == nil {
			whole = append(whole, e)
		} else {
			parts = append(parts, git.File{Path: v.fromTop(e.Path), Data: []byte(*e.Isolated)})
		}
	}
	return v.overlay(ctx, base, v.Commit, judges.Paths(whole), parts)
}

// tryTouchedFirst reports whether a check is red on a commit. The tests that the
// edits touched are the likeliest to be, so the others run only if they are not.
func (v *verification) tryTouchedFirst(ctx context.Context, s *subject, commit string, edits []judges.Edit) (trial *run, red bool, err error) {
	j := s.on(commit)
	j.untilRed = true
	touched := testsTouched(edits, s.head.tests())
	reached, known := v.testsReached(ctx, edits, s.head.tests())
	named := s.head.namesItsTests()
	for _, tests := range [][]testrun.Test{touched, reached} {
		if len(tests) == 0 || !named {
			continue
		}
		narrowed, err := v.narrow(ctx, j, s.head.cheapestWith(tests), tests)
		if err == nil {
			trial, err = v.run(ctx, narrowed)
		}
		if err != nil {
			return nil, false, err
		}
		// Its status may only say that nothing was selected.
		if s.head.mendsAmong(probe.Select(tests), trial) || trial.tests().Broken {
			if red, err := v.redForWantOfWork(ctx, s, narrowed.only, trial); red || err != nil {
				return trial, red, err
			}
		} else if known && !narrowed.only.IsAll() && all(reached, narrowed.only.Has) {
			return trial, false, nil
		}
	}
	try := v.run
	if len(edits) == 0 || named && len(reached) > 0 {
		try = v.confirmed // No edit reaches the test that fails now, so it may be a flake.
	}
	if trial, err = try(ctx, j); err != nil {
		return nil, false, err
	}
	if !s.head.mends(trial) && slices.ContainsFunc(trial.steps, step.failsUnnamed) {
		// No test bears that failure out, so it has to happen twice.
		j.again = true
		if trial, err = v.run(ctx, j); err != nil {
			return nil, false, err
		}
	}
	return trial, s.head.mends(trial) || trial.verdict == check.Fail && (s.head.verdict == check.Pass || trial.incomplete()), nil
}

// redForWantOfWork reports whether a red trial of some tests lacked the work, and
// not merely what the tests that it left out would have set up.
func (v *verification) redForWantOfWork(ctx context.Context, s *subject, selected probe.Selection, trial *run) (bool, error) {
	for i, then := range trial.steps {
		whole, ran := s.head.step(i).tests, then.tests.Counts()
		leftNoneOut := all(whole.Tests, selected.Has) || ran.Passed+ran.Failed >= len(whole.With(testrun.Passed))+len(whole.With(testrun.Failed))
		if then.red() && leftNoneOut || then.tests.Broken && !loadsSuitesTogether(whole) {
			return true, nil
		}
	}
	j := s.on(v.Commit)
	j.only = selected
	control, err := v.run(ctx, j)
	return err == nil && (control.mends(trial) || trial.tests().Broken && !control.tests().Broken), err
}

// mends reports whether a test passes in r that failed in another run.
func (r *run) mends(other *run) bool { return r.mendsAmong(probe.Selection{}, other) }

func (r *run) mendsAmong(selected probe.Selection, other *run) bool {
	now := outcomes(r.tests())
	return slices.ContainsFunc(other.tests().With(testrun.Failed), func(t testrun.Test) bool { return selected.Has(t) && now[t.ID()] == testrun.Passed })
}
