package verify

import (
	"context"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/spec"
	"lead/internal/verify/judges"
)

// covered reports whether a criterion has just run the project's tests in other words,
// as `pytest -q` does for `python3 -m pytest`. It has if one statement passed by name
// every test that the gate ran on the origin, and every test that was added since.
func (v *verification) covered(ctx context.Context, gate spec.Criterion, criteria []*subject) (bool, error) {
	var suites []step
	for _, s := range only(criteria, (*subject).holds) {
		suites = append(suites, only(s.head.steps, func(s step) bool {
			return s.verdict == check.Pass && s.RunsSuite() && s.WantsGreen() && !s.Demand.Partial && len(s.tests.Cut) == 0
		})...)
	}
	if len(suites) == 0 || v.Work == nil || v.Commit == v.Origin {
		return false, nil
	}
	origin := v.recall(ctx, job{scripts: gate.Scripts, commit: v.Origin})
	if origin == nil || origin.verdict != check.Pass || len(origin.steps) != 1 || !origin.namesItsTests() || !v.onlyRunsTests(ctx, origin.steps[0].Command) {
		return false, nil
	}
	since, err := v.between(ctx, v.Origin, v.Commit)
	if err != nil {
		return false, err
	}
	added, known := since.AddedTests()
	return known && slices.ContainsFunc(suites, func(s step) bool {
		ended, titles := outcomes(s.tests), map[string]bool{}
		for _, t := range s.tests.With(testrun.Passed) {
			titles[t.Title()] = true
		}
		return all(origin.tests().With(testrun.Passed), func(t testrun.Test) bool { return ended[t.ID()] == testrun.Passed }) &&
			all(added, func(title string) bool { return titles[title] })
	}), nil
}

// onlyRunsTests reports whether a command can fail for nothing but
// a test: it lints nothing, and builds no package that a run of the same tests leaves out.
func (v *verification) onlyRunsTests(ctx context.Context, command check.Command) bool {
	read := func(name string) string {
		data, _ := v.repo.Files.ReadFile(ctx, v.Commit, name) // The check is left to meet one that cannot be read.
		return string(data)
	}
	if tasks := command.Tasks(); len(tasks) == 1 && command.Demand.Runner == "" && command.OnlySelectsTests() {
		recipes, name := judges.Recipes(tasks[0].Manifest, read(tasks[0].Manifest)), tasks[0].Name
		script, err := check.Parse(recipes["pre"+name] + "\n" + recipes[name] + "\n" + recipes["post"+name])
		if err != nil || len(script.Statements) != 1 {
			return false
		}
		command = check.Classify(script.Statements[0])
	}
	return command.Demand.Runner != "" && command.OnlySelectsTests() && (command.Demand.Runner != testrun.Cargo || !v.isCargoWorkspace(ctx))
}

// isCargoWorkspace reports whether the commit may have crates that a plain `cargo test` leaves out.
func (v *verification) isCargoWorkspace(ctx context.Context) bool {
	data, err := v.repo.Files.ReadFile(ctx, v.Commit, "Cargo.toml")
	var manifest struct{ Workspace *struct{} }
	return err != nil || toml.Unmarshal(data, &manifest) != nil || manifest.Workspace != nil || v.repo.Root != v.repo.Top
}
