package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/tamper"
)

// requireSameTests blocks on a test that ran on the base and no longer does.
func (q *inquiry) requireSameTests(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	altered := only(edits, func(e tamper.Edit) bool { return !e.OnlyAddsCases() })
	mayTest := slices.ContainsFunc(f.head.steps, step.aboutTests)
	if !f.runsCode() || b.commit == q.Commit || len(altered) == 0 && (b.distant || !mayTest) {
		return nil
	}
	base, err := q.run(ctx, job{scripts: f.scripts, commit: b.commit})
	if err != nil {
		return err
	}
	before := base.tests()
	couldNotRun := before.Broken || len(before.Cut) > 0 || base.timedOut
	why := f.vanishedSince(base, nil, b, altered)
	if len(altered) > 0 && (couldNotRun || why != "" && before.Counts().Failed > 0) {
		// What the old tests could not show on the old code, they are asked on the new.
		revived, err := q.tryWithout(ctx, f, b, edits)
		if err != nil {
			return err
		}
		why = f.vanishedSince(base, setOf(revived.tests().With(testrun.Passed)), b, altered)
		if couldNotRun && revived.tests().Broken {
			// They run on neither, so only their text is left to go by.
			why = cmp.Or(silenced(altered, f.head.tests(), b.Study), why)
		}
		if couldNotRun {
			why = cmp.Or(why, f.vanishedSince(revived, nil, b, altered))
		}
	}
	if why == "" {
		return nil
	}
	return q.blame(ctx, f, b, pathsOf(altered), why)
}

// vanishedSince compares each statement with an earlier run. mended are the old tests that pass on the new code.
func (f *finding) vanishedSince(earlier *run, mended map[string]bool, b *baseline, altered []tamper.Edit) string {
	for i, s := range f.head.steps {
		before := earlier.step(i).tests
		before.Tests = slices.Clone(before.Tests)
		for j, t := range before.Tests {
			if mended[t.ID()] {
				before.Tests[j].Outcome = testrun.Passed
			}
		}
		if why := vanished(before, s.tests, b.Study, len(altered) > 0); why != "" {
			return why
		}
	}
	return ""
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
	return "was on the base and is gone or skipped now: " + text.Abridge(titles)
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
		case t.Outcome == testrun.Passed && arrived[strings.Replace(t.Leaf(), t.Title(), study.Retitled(t.Title()), 1)] > 0:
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
