package examine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
	"lead/internal/verify"
)

// maxSource bounds what a peer or an author is shown of one test.
const maxSource = 12 << 10

// Test is a held-out test with the content of its files.
type Test struct {
	event.HeldOutTest
	Content []event.TestFile
	// shared are those of its files that another test runs with too.
	shared []string
}

func newTest(criterion, script string, files []event.TestFile, final bool) Test {
	t := Test{HeldOutTest: event.HeldOutTest{Criterion: criterion, Script: script, Final: final}, Content: files}
	for _, file := range files {
		t.Files = append(t.Files, file.Path)
	}
	t.ID = t.hash()
	return t
}

func (t Test) hash() string {
	parts := []string{t.Criterion, t.Script}
	for _, file := range t.Content {
		parts = append(parts, file.Path, string(file.Data), strconv.FormatBool(file.Executable))
	}
	return spec.Digest(parts...)
}

func (t Test) size() (bytes int) {
	for _, file := range t.Content {
		bytes += len(file.Data)
	}
	return bytes
}

func (t Test) addTo(exam *event.Examined) {
	if slices.ContainsFunc(exam.Tests, func(other event.HeldOutTest) bool { return other.ID == t.ID }) {
		return
	}
	exam.Tests = append(exam.Tests, t.HeldOutTest)
	for _, file := range t.Content {
		if !slices.ContainsFunc(exam.Files, func(other event.TestFile) bool { return other.Path == file.Path }) {
			exam.Files = append(exam.Files, file)
		}
	}
}

// TestsOf returns an exam's tests of one criterion.
func TestsOf(exam *event.Examined, criterion string) (tests []Test) {
	for _, pinned := range exam.Tests {
		if pinned.Criterion != criterion {
			continue
		}
		t := Test{HeldOutTest: pinned}
		for _, name := range pinned.Files {
			if i := slices.IndexFunc(exam.Files, func(file event.TestFile) bool { return file.Path == name }); i >= 0 {
				t.Content = append(t.Content, exam.Files[i])
			}
			if slices.ContainsFunc(exam.Tests, func(other event.HeldOutTest) bool { return other.ID != t.ID && slices.Contains(other.Files, name) }) {
				t.shared = append(t.shared, name)
			}
		}
		tests = append(tests, t)
	}
	return tests
}

// intact reports whether the test is the one that its id names, and stays in the project.
func (t Test) intact() bool {
	return t.hash() == t.ID && !slices.ContainsFunc(t.Content, func(file event.TestFile) bool {
		return !filepath.IsLocal(file.Path) || slices.Contains(strings.Split(strings.ToLower(file.Path), "/"), ".git")
	})
}

// GitFiles returns the test's files, at the paths where it needs them.
func (t Test) GitFiles() (files []git.File) {
	for _, file := range t.Content {
		files = append(files, git.File{Path: file.Path, Data: file.Data, Executable: file.Executable})
	}
	return files
}

func (t Test) runnable() (verify.HeldOutTest, error) {
	script, err := check.Parse(t.Script)
	return verify.HeldOutTest{Script: script, Files: t.GitFiles()}, err
}

// Run runs the test on a commit of a run that began at origin.
func (t Test) Run(ctx context.Context, v *verify.Verifier, s *spec.Spec, origin, commit string) (verdict.HeldOutRun, error) {
	runnable, err := t.runnable()
	if err != nil {
		return verdict.HeldOutRun{}, fmt.Errorf("a held-out test of %s: %w", t.Criterion, err)
	}
	facts, err := v.RunHeldOut(ctx, s, runnable, origin, commit)
	return verdict.HeldOutRun{ID: t.ID, Facts: facts, Source: t.source(nil), OwnSource: t.source(t.shared)}, err
}

// source is the test as a reader gets it, without the text of the files to withhold.
func (t Test) source(withhold []string) string {
	parts := []string{t.Script}
	for _, file := range t.Content {
		switch {
		case slices.Contains(withhold, file.Path):
			parts = append(parts, fmt.Sprintf("--- %s (withheld, since other held-out tests use it)", file.Path))
		case !utf8.Valid(file.Data):
			parts = append(parts, fmt.Sprintf("--- %s (binary)", file.Path))
		default:
			parts = append(parts, fmt.Sprintf("--- %s\n%s", file.Path, strings.TrimRight(string(file.Data), "\n")))
		}
	}
	return text.Clip(text.Plain(strings.Join(parts, "\n")), maxSource)
}

// Name is the stem of the files in which the test is published.
func (t Test) Name() string { return fmt.Sprintf("%s-%.8s", t.Criterion, t.ID) }
