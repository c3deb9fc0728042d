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

// testsTouched returns the reported tests that some edits add, alter or remove, and
// the whole suite of an edit that reaches further. It reports false if they can affect others too.
func (v *verification) testsTouched(ctx context.Context, edits []judges.Edit, reports ...testrun.Report) (tests []testrun.Test, complete bool) {
	var reported testrun.Report
	for _, report := range reports {
		reported.Add(report)
	}
	byTitle := map[string][]testrun.Test{}
	for _, t := range reported.Tests {
		byTitle[t.Title()] = append(byTitle[t.Title()], t)
	}
	complete = true
	for _, e := range edits {
		titles, confined := e.TestsTouched()
		for _, title := range titles {
			tests = append(tests, byTitle[title]...)
			// A title with a placeholder stands for several that only the runner knows.
			confined = confined && (byTitle[title] != nil || !strings.ContainsAny(title, `%$\`))
		}
		if !confined {
			neighbours := only(reported.Tests, func(t testrun.Test) bool { return t.Suite == suiteOf(e) })
			tests = append(tests, neighbours...)
			complete = complete && len(neighbours) > 0 && v.staysInSuite(ctx, e, reported.Runners)
		}
	}
	return tests, complete
}

// staysInSuite reports whether a file of tests runs apart from all other suites, and none can import it.
func (v *verification) staysInSuite(ctx context.Context, e judges.Edit, runners []testrun.Runner) bool {
	isolates := func(r testrun.Runner) bool { return r == testrun.Node || r == testrun.Jest || r == testrun.Vitest }
	switch {
	case e.Kind != judges.Cases || e.OldPath != "":
		return false
	case path.Ext(e.Path) == ".go":
		return true
	case !all(runners, isolates):
		return false
	}
	imported := "/" + strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path))
	held, err := v.repo.Files.Holding(ctx, v.Commit, []string{imported})
	return err == nil && !held[imported]
}

func suiteOf(e judges.Edit) string {
	if path.Ext(e.Path) == ".go" {
		return path.Dir(e.Path)
	}
	return e.Path
}

// narrow returns the job for some tests only, once it has run so. It returns the whole job if
// that has run already, or if a runner misread the selection: an expected test is absent, and none failed.
func (v *verification) narrow(ctx context.Context, j job, tests, expected []testrun.Test) (job, error) {
	if v.recall(ctx, j) != nil {
		return j, nil
	}
	narrowed := j
	narrowed.only = probe.Select(tests)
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
func (v *verification) confirmedTrial(ctx context.Context, j job) (*run, error) {
	trial, err := v.run(ctx, j)
	if err != nil {
		return nil, err
	}
	if failed := trial.tests().With(testrun.Failed); len(failed) > 0 && !trial.timedOut && trial.namesItsTests() {
		again := j
		again.only, again.again = probe.Select(failed), true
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
