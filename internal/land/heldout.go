package land

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"lead/internal/examine"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// AddedTests is what became of a run's held-out tests.
type AddedTests struct {
	Count int `json:"count"`
	// Checks is the file that holds their scripts, which lead verify runs.
	Checks string `json:"checks,omitempty"`
	// LeftOut counts those that would have replaced a file of the project.
	LeftOut int `json:"left_out,omitempty"`
}

// WithHeldOutTests lands a run, and then commits the held-out tests that passed on it.
func WithHeldOutTests(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (Result, error) {
	result, err := Spec(ctx, p, s, o)
	if err != nil || result.Blocked() {
		return result, err
	}
	st, err := run.Load(ctx, p, s)
	if err != nil {
		return result, err
	}
	if st.Final == nil {
		return result, notReady(s.ID, st.Readiness())
	}
	tests, err := examine.Passed(ctx, record.New(p.Repo, s), st.Final.Results)
	if err != nil {
		return result, err
	}
	files, added, err := testFiles(ctx, p.Repo, s, result.Commit, tests)
	if result.HeldOut = &added; err != nil || added.Count == 0 {
		return result, err
	}
	result.Commit, err = commitTests(ctx, p, s, st, result, files)
	return result, err
}

// testFiles returns the tests' files, and their scripts as criteria in the canonical form.
func testFiles(ctx context.Context, repo *git.Repo, s *spec.Spec, head string, tests []examine.Test) (files []git.File, added AddedTests, err error) {
	checks := fmt.Appendf(nil, "# Held-out tests of %s\n\nA model wrote these from the SPEC, without seeing the work.\n", s.ID)
	for _, test := range tests {
		clashes := false
		for _, file := range test.GitFiles() {
			there, err := repo.Files.ReadFile(ctx, head, file.Path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, added, err
			}
			clashes = clashes || err == nil && !bytes.Equal(there, file.Data) ||
				slices.ContainsFunc(files, func(other git.File) bool { return other.Path == file.Path && !bytes.Equal(other.Data, file.Data) })
		}
		if clashes {
			added.LeftOut++
			continue
		}
		added.Count++
		files = append(files, test.GitFiles()...)
		checks = fmt.Appendf(checks, "\n### AC-%03d — Test %s\n%s\n", added.Count, test.Name(), text.Fence("bash", test.Script))
	}
	if added.Count > 0 {
		added.Checks = path.Join("tests", "held-out", s.ID+"-tests.md")
	}
	return append(files, git.File{Path: added.Checks, Data: checks}), added, nil
}

// commitTests moves the user's branch to a commit that adds the files. Each test
// ran alone, so the checks must first pass with all of them in place.
func commitTests(ctx context.Context, p *project.Project, s *spec.Spec, st *state.Run, landed Result, files []git.File) (string, error) {
	commit, err := p.Repo.Commits.CommitFiles(ctx, landed.Commit, "Add the held-out tests of "+s.ID, files)
	if err != nil {
		return "", err
	}
	if changes, err := p.Repo.Diffs.Changes(ctx, landed.Commit, commit); err != nil || len(changes) == 0 {
		return landed.Commit, err
	}
	failures, err := failuresOn(ctx, p, s, st, commit)
	if err != nil {
		return "", err
	}
	if len(failures) > 0 {
		return "", problem.Blocked("the work is on %s, but its held-out tests were not added: with them %s is %s: %s",
			landed.Onto, failures[0].Criterion, failures[0].Verdict, text.Line(failures[0].Reason, 300)).Fix("git cherry-pick -n %.12s, and mend them by hand", commit)
	}
	return commit, p.Repo.Checkout.Advance(ctx, git.Advance{Branch: landed.Onto, From: landed.Commit, To: commit, Reason: "lead land: held-out tests", Spare: ownFiles(s)})
}
