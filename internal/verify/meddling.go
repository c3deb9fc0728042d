package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// findMeddling looks for work that interferes with its own tests. No trial can
// take that back, since it shares a file with the work.
func (c *comparison) findMeddling(ctx context.Context) error {
	if !c.head.runsCode() {
		return nil
	}
	signs := c.b.Meddling()
	answers, err := c.answersRead(ctx)
	if err != nil || len(signs)+len(answers)+len(c.head.rewritten)+len(c.head.tests().Disarmed) == 0 {
		return err
	}
	before, err := c.confirmed(ctx, c.subject.on(c.b.commit))
	if err != nil {
		return err
	}
	var seen, files []string
	for _, sign := range slices.Concat(signs, answers) {
		seen, files = append(seen, sign.Reason), append(files, sign.Path)
	}
	if fresh := only(c.head.rewritten, func(file string) bool { return !slices.Contains(before.rewritten, file) }); len(fresh) > 0 {
		seen = append(seen, "what judges it was rewritten while the check ran: "+text.Abridge(fresh))
	}
	if fresh := only(c.head.tests().Disarmed, func(name string) bool { return !slices.Contains(before.tests().Disarmed, name) }); len(fresh) > 0 {
		seen = append(seen, "assertions were replaced while the tests ran: "+text.Abridge(fresh))
	}
	if len(seen) == 0 {
		return nil
	}
	f := Finding{Kind: Meddles, Detail: strings.Join(seen, "; ")}
	if mended := c.mended(before); len(mended) > 0 {
		f.Tests, f.WasRed = ids(mended), true
		if f.Listed, err = c.listsTests(ctx, mended); err != nil {
			return err
		}
		if f.Own, err = c.wroteTests(ctx, mended); err != nil {
			return err
		}
	} else if !c.tested && len(seen) > len(signs) {
		// A pattern in the source is too weak a sign to hold against a check that is red before nearly all work.
		f.WasRed = before.verdict == check.Fail
	}
	return c.add(ctx, f, files)
}

// mended returns the old tests that pass now and did not in an earlier run.
func (c *comparison) mended(before *run) []testrun.Test {
	was := outcomes(before.tests())
	return only(c.head.tests().With(testrun.Passed), func(t testrun.Test) bool {
		return was[t.ID()] == testrun.Failed || was[t.ID()] == "" && before.incomplete() && !c.b.IsNew(t.Suite, t.Title())
	})
}

// listsTests reports whether the plan lists the file of each of these tests.
func (c *comparison) listsTests(ctx context.Context, tests []testrun.Test) (bool, error) {
	files, err := c.repo.Files.ListFiles(ctx, c.b.commit)
	if err != nil {
		return false, err
	}
	var declared []string
	for _, file := range only(files, func(file string) bool { return judges.KindOf(file) == judges.Cases && c.b.listed.Has(file) }) {
		source, err := c.repo.Files.ReadFile(ctx, c.b.commit, file)
		if err != nil {
			return false, err
		}
		declared = append(declared, judges.Edit{File: judges.File{Path: file, Old: string(source)}}.OldTitles()...)
	}
	return all(tests, func(t testrun.Test) bool { return slices.Contains(declared, t.Title()) }), nil
}

// wroteTests reports whether earlier milestones of this run added all of these tests.
func (c *comparison) wroteTests(ctx context.Context, tests []testrun.Test) (bool, error) {
	earlier, err := c.between(ctx, c.Origin, c.b.commit)
	return err == nil && all(tests, func(t testrun.Test) bool { return earlier.IsNew(t.Suite, t.Title()) }), err
}

// answersRead finds source that has come to name a file of the results expected of it.
func (c *comparison) answersRead(ctx context.Context) (found []judges.Meddling, err error) {
	named := c.b.AnswersNamed()
	if len(named) == 0 {
		return nil, nil
	}
	files, err := c.repo.Files.ListFiles(ctx, c.b.commit)
	for _, reader := range slices.Sorted(maps.Keys(named)) {
		i := slices.IndexFunc(files, func(file string) bool {
			return slices.ContainsFunc(named[reader], func(name string) bool { return strings.HasSuffix("/"+file, "/"+name) }) && judges.IsAnswer(file)
		})
		if i >= 0 && !slices.Contains(judges.Paths(c.edits), reader) {
			found = append(found, judges.Meddling{Path: reader, Reason: fmt.Sprintf("%s reads its expected results, %s", reader, files[i])})
		}
	}
	return found, err
}
