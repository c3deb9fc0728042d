package verify

import (
	"context"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/verify/judges"
	"lead/internal/verify/probe"
)

// testsTouched returns the reported tests that some edits add, alter or remove.
func testsTouched(edits []judges.Edit, reported testrun.Report) []testrun.Test {
	touched := map[string]bool{}
	for _, e := range edits {
		for _, title := range e.TestsTouched() {
			touched[title] = true
		}
	}
	return only(reported.Tests, func(t testrun.Test) bool { return touched[t.Title()] })
}

// testsReached returns the reported tests that some edits can affect. It reports false if that may be any.
func (v *verification) testsReached(ctx context.Context, edits []judges.Edit, reported testrun.Report) (tests []testrun.Test, known bool) {
	// A title with a placeholder stands for several that only the runner knows.
	isTemplate := func(title string) bool {
		return strings.ContainsAny(title, `%$\`) && !slices.ContainsFunc(reported.Tests, func(t testrun.Test) bool { return t.Title() == title })
	}
	for _, e := range edits {
		if e.Reach == judges.OwnTests && !slices.ContainsFunc(e.TestsTouched(), isTemplate) {
			continue
		}
		suite := only(reported.Tests, func(t testrun.Test) bool { return e.Declares(t.Suite) })
		if len(suite) == 0 || !v.staysInSuite(ctx, e, reported) {
			return nil, false
		}
		tests = append(tests, suite...)
	}
	return append(tests, testsTouched(edits, reported)...), true
}

// staysInSuite reports whether an edit cannot affect other suites, by sharing their process or by being imported.
func (v *verification) staysInSuite(ctx context.Context, e judges.Edit, reported testrun.Report) bool {
	switch {
	case e.Kind != judges.Cases || e.OldPath != "":
		return false
	case path.Ext(e.Path) == ".go":
		return true
	case e.Reach == judges.Process && !isolatesSuites(reported):
		return false
	}
	return !v.mayBeImported(ctx, v.Commit, e)
}

func (v *verification) mayBeImported(ctx context.Context, commit string, e judges.Edit) bool {
	users, err := v.repo.Files.FilesHolding(ctx, commit, e.ImportedAs())
	return err != nil || slices.ContainsFunc(users, func(file string) bool { return file != e.Path && judges.IsCode(file) })
}

// isolatesSuites reports whether the runners keep what one suite does from all others.
func isolatesSuites(r testrun.Report) bool {
	return all(r.Runners, func(r testrun.Runner) bool {
		return r == testrun.Go || r == testrun.Node || r == testrun.Jest || r == testrun.Vitest
	})
}

// loadsSuitesTogether reports whether one suite can decide, as it is loaded, whether another loads.
func loadsSuitesTogether(r testrun.Report) bool {
	return slices.ContainsFunc(r.Runners, func(r testrun.Runner) bool {
		return r == testrun.Pytest || r == testrun.Unittest || r == testrun.Mocha || r == testrun.Bun
	})
}

// cheapestWith selects some tests of a run, or all, for an experiment whose failure must not be due
// to the selection. A selection needs a second run as a control, so it has to save half of a whole one:
// in the tests themselves, or in suites that are each built and started alone.
func (r *run) cheapestWith(tests []testrun.Test) probe.Selection {
	report, selected := r.tests(), probe.Select(tests)
	if 2*report.Seconds > r.took.Seconds() || isolatesSuites(report) && len(suitesOf(report)) > 2*len(selected.Suites) {
		return selected
	}
	return probe.Selection{}
}

// narrow returns the job for some tests only, once it has run so. It returns the whole job if
// that has run already, or if a runner misread the selection: an expected test is absent, and none failed.
func (v *verification) narrow(ctx context.Context, j job, selected probe.Selection, expected []testrun.Test) (job, error) {
	if v.recall(ctx, j) != nil {
		return j, nil
	}
	narrowed := j
	narrowed.only = selected
	trial, err := v.run(ctx, narrowed)
	if err != nil || trial.timedOut || slices.ContainsFunc(trial.steps, step.red) {
		return narrowed, err
	}
	ended := outcomes(trial.tests())
	if all(only(expected, narrowed.only.Has), func(t testrun.Test) bool { return t.Parent != "" || ended[t.ID()] != "" }) {
		return narrowed, nil
	}
	return j, nil
}

// confirmedTrial is confirmed, but first runs only the tests that failed. If all fail again, the rest need no second run.
// That run is in place, so a pass in it proves nothing.
func (v *verification) confirmedTrial(ctx context.Context, j job) (*run, error) {
	trial, err := v.run(ctx, j)
	if err != nil {
		return nil, err
	}
	if failed := trial.tests().With(testrun.Failed); len(failed) > 0 && !trial.timedOut && trial.namesItsTests() {
		again := j
		again.only, again.again, again.inPlace = probe.Select(failed), true, true
		second, err := v.run(ctx, again)
		if err != nil {
			return nil, err
		}
		if ended := outcomes(second.tests()); all(failed, func(t testrun.Test) bool { return ended[t.ID()] == testrun.Failed }) {
			return trial, nil
		}
	}
	return v.confirmed(ctx, j)
}

// completedBy returns a trial of the selected tests, with all others as they ended in a full run.
func (r *run) completedBy(full *run, selected probe.Selection) *run {
	completed := *r
	completed.steps = slices.Clone(r.steps)
	for i := range completed.steps {
		tests := &completed.steps[i].tests
		tests.Tests = append(only(tests.Tests, selected.Has), slices.DeleteFunc(slices.Clone(full.step(i).tests.Tests), selected.Has)...)
	}
	return &completed
}

// namesItsTests reports whether each statement that runs code is a runner's, whose tests are known by name.
func (r *run) namesItsTests() bool {
	return all(r.steps, func(s step) bool {
		return s.Purpose != check.Runs || len(s.tests.Tests) > 0 && s.tests.Unnamed == testrun.Counts{} && s.AsksOnlySuccess()
	})
}
