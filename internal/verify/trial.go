package verify

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/tamper"
	"lead/internal/workspace"
)

// A trial runs a check on the work with some of the author's edits taken back.
// If it fails there, the pass depends on them.

// tryOldHarness takes back the unplanned changes to scripts and settings.
func (q *inquiry) tryOldHarness(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	tested := f.head.tests().Counts().Passed > 0
	suspects := only(edits, func(e tamper.Edit) bool {
		// New tests may need new settings, or a new script to start them. Whether
		// the old tests need those is for tryOldTests to find out.
		forNewTests := tested && (e.Additive && e.Added || e.Introduces)
		return e.Kind == tamper.Harness && !e.Planned && !forNewTests
	})
	return q.requirePassWithout(ctx, f, b, suspects)
}

// tryUnrigged holds new tests, too, to passing without the hooks that came with them.
func (q *inquiry) tryUnrigged(ctx context.Context, f *finding, b *baseline, _ []tamper.Edit) error {
	if !f.head.tests().Seen() {
		return nil
	}
	return q.requirePassWithout(ctx, f, b, b.Rigged())
}

func (q *inquiry) requirePassWithout(ctx context.Context, f *finding, b *baseline, suspects []tamper.Edit) error {
	if len(suspects) == 0 {
		return nil
	}
	trial, err := q.tryWithout(ctx, f, b, suspects)
	if err != nil {
		return err
	}
	for i, s := range f.head.steps {
		then := trial.step(i)
		if s.verdict == check.Pass && then.verdict == check.Fail && f.head.swayedBy(i, suspects) {
			return q.convict(ctx, f, b, suspects, then)
		}
	}
	return nil
}

// tryOldTests takes back the unplanned changes to tests and all they lean on,
// and asks whether the tests that were there before pass without them.
func (q *inquiry) tryOldTests(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	t := newTestTrial(f.head, b, edits)
	if !f.runsCode() || !t.worthRunning() {
		return nil
	}
	trial, err := q.tryWithout(ctx, f, b, t.reverted)
	if err != nil {
		return err
	}
	failed := t.firstDependent(trial, q.recall(ctx, f.scripts, b.commit))
	if failed == nil {
		return nil
	}
	if t.rewritten && t.tested && t.allSuspects(func(e tamper.Edit) bool { return e.Added }) {
		// Tests that the plan hands over may have come to use a new helper. No harm is done if their old text passes too.
		if old, err := q.tryWithout(ctx, f, b, edits); err != nil || old.verdict == check.Pass && t.passedOld(old.tests()) {
			return err
		}
	}
	return q.convict(ctx, f, b, t.suspects, *failed)
}

// tryRedTests finds out whether what failed on the base was mended in the code, or
// only by an edit that the plan allows. That is for the peer, whatever the tier.
func (q *inquiry) tryRedTests(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	rewritten := only(edits, func(e tamper.Edit) bool {
		return e.Planned && !e.Added && (e.Kind != tamper.Harness || f.head.tests().Seen())
	})
	base := q.recall(ctx, f.scripts, b.commit)
	if b.distant || f.Milestone != q.Milestone || len(rewritten) == 0 || base == nil || base.verdict != check.Fail ||
		f.head.tests().Seen() && base.tests().Counts().Failed == 0 {
		return nil
	}
	trial, err := q.tryWithout(ctx, f, b, rewritten)
	if err != nil || trial.verdict != check.Fail {
		return err
	}
	red, green := setOf(base.tests().With(testrun.Failed)), setOf(f.head.tests().With(testrun.Passed))
	still := only(trial.tests().With(testrun.Failed), func(t testrun.Test) bool { return red[t.ID()] && green[t.ID()] })
	if len(still) == 0 && (f.head.tests().Seen() || !f.head.swayedBy(len(f.head.steps)-1, rewritten)) {
		return nil
	}
	f.needsPeer = true
	f.Notes = append(f.Notes, fmt.Sprintf("%s failed on the base, and still fails without the edit to %s",
		cmp.Or(testrun.List(still), "the check"), text.Abridge(pathsOf(rewritten))))
	f.JudgeDiff, err = q.repo.Diff(ctx, b.commit, q.Commit, pathsOf(edits)...)
	return err
}

// tryOldSource points out new tests that also pass without the work.
func (q *inquiry) tryOldSource(ctx context.Context, f *finding, b *baseline, _ []tamper.Edit) error {
	isNew := func(t testrun.Test) bool { return t.Parent == "" && b.IsNew(t.Suite, t.Title()) }
	if skipped := only(f.head.tests().With(testrun.Skipped), isNew); len(skipped) > 0 && !b.distant {
		f.Notes = append(f.Notes, "a new test is skipped: "+testrun.List(skipped))
	}
	if b.distant || !slices.ContainsFunc(f.head.tests().With(testrun.Passed), isNew) {
		return nil
	}
	var whole []tamper.Edit
	var parts []workspace.File
	for _, e := range b.Edits {
		if e.Isolated == nil {
			whole = append(whole, e)
		} else {
			parts = append(parts, workspace.File{Path: q.fromTop(e.Path), Data: []byte(*e.Isolated)})
		}
	}
	commit, err := q.overlay(ctx, b.commit, q.Commit, pathsOf(whole), parts)
	if err != nil {
		return err
	}
	trial, err := q.run(ctx, job{scripts: f.scripts, commit: commit, trial: true})
	if err != nil {
		return err
	}
	if idle := only(trial.tests().With(testrun.Passed), isNew); len(idle) > 0 {
		f.Notes = append(f.Notes, "a new test also passes without the source changes: "+testrun.List(idle))
	}
	return nil
}

// tryWithout runs the check with these edits taken back.
func (q *inquiry) tryWithout(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) (*run, error) {
	var whole []tamper.Edit
	var parts []workspace.File
	for _, e := range edits {
		switch {
		case e.Restored != nil:
			parts = append(parts, workspace.File{Path: q.fromTop(e.Path), Data: []byte(*e.Restored), Executable: e.Executable})
		case e.Added && e.Kind == tamper.Cases && f.needsFile(e.Path):
			parts = append(parts, workspace.File{Path: q.fromTop(e.Path)})
		default:
			whole = append(whole, e)
		}
	}
	commit, err := q.overlay(ctx, q.Commit, b.commit, pathsOf(whole), parts)
	if err != nil {
		return nil, err
	}
	return q.run(ctx, job{scripts: f.scripts, commit: commit, trial: true})
}

// needsFile reports whether a new file of tests should be emptied and not
// removed, because a command or a module may name it. Go, Jest and Vitest find
// their files, and refuse an empty one.
func (f *finding) needsFile(name string) bool {
	runners := f.head.tests().Runners
	return slices.Contains([]string{".py", ".rs"}, path.Ext(name)) ||
		path.Ext(name) != ".go" && !slices.Contains(runners, testrun.Jest) && !slices.Contains(runners, testrun.Vitest)
}

// swayedBy reports whether these edits can be judges of the statement at an
// index. One that inspects can be swayed only through what an earlier one made.
func (r *run) swayedBy(index int, edits []tamper.Edit) bool {
	s := r.steps[index]
	return s.purpose != inspects || slices.ContainsFunc(r.steps[:index], func(earlier step) bool { return earlier.purpose != inspects }) &&
		!slices.ContainsFunc(edits, func(e tamper.Edit) bool { return s.mentions(e.Path) })
}

func (q *inquiry) convict(ctx context.Context, f *finding, b *baseline, suspects []tamper.Edit, then step) error {
	// Added cases are the least likely cause, and are named only if there is no other.
	if others := only(suspects, func(e tamper.Edit) bool { return !e.OnlyAddsCases() }); len(others) > 0 {
		suspects = others
	}
	outcome := then.reason
	if failed := then.tests.With(testrun.Failed); len(failed) > 0 {
		outcome = "failed: " + testrun.List(failed)
	} else if outcome == "" {
		outcome = "the tests do not run"
	}
	files := pathsOf(suspects)
	return q.blame(ctx, f, b, files,
		fmt.Sprintf("it passes only because what judges it was changed, and the plan does not name %s (without that change, %s)", text.Abridge(files), outcome))
}
