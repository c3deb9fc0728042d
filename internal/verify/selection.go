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
// It reports false if the edits can affect others too.
func testsTouched(edits []judges.Edit, reported []testrun.Test) (tests []testrun.Test, complete bool) {
	byTitle := map[string][]testrun.Test{}
	for _, t := range reported {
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
			neighbours := only(reported, func(t testrun.Test) bool { return t.Suite == suiteOf(e) })
			tests = append(tests, neighbours...)
			// Only Go keeps a file of tests from being imported by another suite.
			complete = complete && len(neighbours) > 0 && e.OldPath == "" && strings.HasSuffix(e.Path, "_test.go")
		}
	}
	return tests, complete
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
