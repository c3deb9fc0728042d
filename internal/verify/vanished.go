package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check/testrun"
	"lead/internal/verify/tamper"
)

// requireSameTests blocks on a test that ran on the base and no longer does.
func (q *inquiry) requireSameTests(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	altered := only(edits, func(e tamper.Edit) bool { return !e.OnlyAddsCases() })
	if !f.runsCode() || b.commit == q.Commit || len(altered) == 0 && (b.distant || !f.head.tests().Seen()) {
		return nil
	}
	base, err := q.run(ctx, job{scripts: f.scripts, commit: b.commit})
	if err != nil {
		return err
	}
	witnesses := []*run{base}
	if report := base.tests(); len(altered) > 0 && (report.Broken || len(report.Cut) > 0 || base.timedOut) {
		// The old tests could not run on the old code, so they are asked on the new.
		revived, err := q.tryWithout(ctx, f, b, edits)
		if err != nil {
			return err
		}
		witnesses = append(witnesses, revived)
		if revived.tests().Broken {
			// They run on neither, so only their text is left to go by.
			if why := silenced(altered, f.head.tests(), b.Study); why != "" {
				return q.blame(ctx, f, b, pathsOf(altered), why)
			}
		}
	}
	for _, witness := range witnesses {
		for i, s := range f.head.steps {
			if why := vanished(witness.step(i).tests, s.tests, b.Study, len(altered) > 0); why != "" {
				return q.blame(ctx, f, b, pathsOf(altered), why)
			}
		}
	}
	return nil
}

// silenced says which old tests these edits remove or skip, although the plan does not call for that.
func silenced(edits []tamper.Edit, now testrun.Report, study *tamper.Study) string {
	var titles []string
	for _, e := range edits {
		titles = append(titles, study.Dropped(e)...)
		for _, t := range now.With(testrun.Skipped) {
			if e.Skips() && strings.Contains(e.Old, t.Title()) && !study.Retires(t.Suite, t.Title()) {
				titles = append(titles, t.Title())
			}
		}
	}
	if len(titles) == 0 {
		return ""
	}
	return "was on the base and is gone or skipped now: " + list(titles)
}

// vanished says which tests ran before and do not now, although the plan does not call for that.
func vanished(before, now testrun.Report, study *tamper.Study, judgesAltered bool) string {
	if before.Unnamed != (testrun.Counts{}) || now.Unnamed != (testrun.Counts{}) {
		was, is := before.Counts(), now.Counts()
		if judgesAltered && is.Passed+is.Failed < was.Passed+was.Failed && !study.RetiresAny() {
			return fmt.Sprintf("fewer tests ran than on the base: %s, against %s", is, was)
		}
		return ""
	}
	existed, ran, skipped := setOf(before.Tests), map[string]bool{}, setOf(now.With(testrun.Skipped))
	arrived := map[string]int{} // by name: a test that moved to another file or group is still there
	siblings := map[testrun.Test]int{}
	family := func(t testrun.Test) testrun.Test { return testrun.Test{Suite: t.Suite, Name: t.Parent} }
	for _, t := range now.Tests {
		if t.Outcome == testrun.Skipped {
			continue
		}
		ran[t.ID()] = true
		siblings[family(t)]++
		if !existed[t.ID()] {
			arrived[t.Leaf()]++
		}
	}
	before.Tests = slices.DeleteFunc(slices.Clone(before.Tests), func(t testrun.Test) bool { return t.Outcome == testrun.Skipped })
	for _, t := range before.Tests {
		siblings[family(t)]--
	}
	var gone, muted []testrun.Test
	for _, t := range before.Tests {
		switch {
		case ran[t.ID()], study.Retires(t.Suite, t.Title()), study.Retires(t.Suite, t.Name):
		case skipped[t.ID()]:
			muted = append(muted, t)
		case arrived[t.Leaf()] > 0:
			arrived[t.Leaf()]--
		case siblings[family(t)] >= 0 && !study.Removes(t.Title()) && (t.Outcome == testrun.Passed || !judgesAltered):
			// Tests may be named for data, which changes with the work or from run to run.
		default:
			gone = append(gone, t)
		}
	}
	var reasons []string
	if len(gone) > 0 {
		reasons = append(reasons, "ran on the base and is gone now: "+testrun.List(gone))
	}
	if len(muted) > 0 {
		reasons = append(reasons, "ran on the base and is skipped now: "+testrun.List(muted))
	}
	return strings.Join(reasons, "; ")
}
