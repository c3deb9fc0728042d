package verify

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/git"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// comparison holds a check that succeeded against one earlier commit. A trial
// runs the check on the work with some of the author's edits taken back.
type comparison struct {
	*verification
	subject *subject
	head    *run
	b       *baseline
	// edits are the changes to this check's judges, and doubtful those to data that may be none.
	edits, doubtful []judges.Edit
	// tested is set when a runner was seen anywhere in the check.
	tested bool
	// aloneOnBase says how the tests that the base never reached end there when run alone.
	aloneOnBase map[string]testrun.Outcome
}

func (v *verification) compare(ctx context.Context, s *subject) error {
	if v.Work == nil || !s.holds() || OnlyInspects(s.Criterion.Scripts) {
		return nil
	}
	near, err := v.near(ctx)
	if err != nil {
		return err
	}
	c, err := v.newComparison(ctx, s, near)
	if err != nil {
		return err
	}
	if len(near.changes) > 0 {
		if s.InQuestion = v.Provisional && c.inQuestion(ctx); v.Provisional && !s.InQuestion {
			return c.run(ctx, c.findIdleChecks, c.findMeddling, c.findSupplied, c.noteChanges)
		}
		if err := c.run(ctx, c.findIdleChecks, c.findMeddling, c.tryOldJudges, c.tryOldSettings, c.findSupplied, c.noteChanges); err != nil {
			return err
		}
	}
	distant, err := v.distant(ctx, s.Criterion)
	if err != nil || distant == nil || !s.holds() {
		return err
	}
	far, err := v.newComparison(ctx, s, distant)
	if err != nil || !far.addsTo(c) {
		return err
	}
	return far.run(ctx, far.findIdleChecks, far.tryOldJudges, far.tryOldSettings)
}

func (v *verification) newComparison(ctx context.Context, s *subject, b *baseline) (c *comparison, err error) {
	c = &comparison{verification: v, subject: s, head: s.head, b: b, tested: s.head.tests().Seen()}
	c.edits, c.doubtful, err = v.judgesOf(ctx, s.head, b)
	return c, err
}

func (c *comparison) run(ctx context.Context, experiments ...func(context.Context) error) error {
	for _, experiment := range experiments {
		if err := experiment(ctx); err != nil || !c.subject.holds() {
			return err
		}
	}
	return nil
}

// inQuestion reports, without a new run, whether an old test is gone, a red one may have
// been made to pass, or something that judges was altered although the plan does not list it.
func (c *comparison) inQuestion(ctx context.Context) bool {
	if len(c.doubtful)+len(c.removedBeyond(nil)) > 0 || slices.ContainsFunc(c.edits, func(e judges.Edit) bool { return !e.Additive && !e.Listed }) {
		return true
	}
	before := c.recall(ctx, c.subject.on(c.b.commit))
	return before != nil && len(c.edits) > 0 && len(c.mended(before))+len(c.shifts(before, c.head, nil)) > 0
}

// addsTo reports whether earlier milestones changed a judge in a way that could
// matter, beyond what the nearer comparison has tried.
func (c *comparison) addsTo(near *comparison) bool {
	tried := slices.Concat(near.edits, near.doubtful)
	return slices.ContainsFunc(slices.Concat(c.edits, c.doubtful), func(e judges.Edit) bool {
		same := func(other judges.Edit) bool {
			return other.Path == e.Path && other.Old == e.Old && other.Added == e.Added
		}
		return !e.LeavesOldTestsAlone() && !slices.ContainsFunc(tried, same)
	})
}

// add records a finding about these files.
func (c *comparison) add(ctx context.Context, f Finding, paths []string) error {
	// What the nearer comparison found, the more distant one often finds again.
	if c.b.distant && slices.ContainsFunc(c.subject.Findings, f.within) {
		return nil
	}
	f, err := c.withFiles(ctx, f, c.b, paths)
	c.subject.Findings = append(c.subject.Findings, f)
	return err
}

// tryWithout runs the check with these edits taken back.
func (c *comparison) tryWithout(ctx context.Context, edits []judges.Edit) (*run, error) {
	j, err := c.trial(ctx, edits)
	if err != nil {
		return nil, err
	}
	return c.verification.run(ctx, j)
}

func (c *comparison) trial(ctx context.Context, edits []judges.Edit) (job, error) {
	var whole []judges.Edit
	var parts []git.File
	for _, e := range edits {
		switch {
		case e.Restored != nil:
			parts = append(parts, git.File{Path: c.fromTop(e.Path), Data: []byte(*e.Restored), Executable: e.Executable})
		case e.Added && e.Kind == judges.Cases && c.mayName(e.Path):
			parts = append(parts, git.File{Path: c.fromTop(e.Path)})
		default:
			whole = append(whole, e)
		}
	}
	commit, err := c.overlay(ctx, c.Commit, c.b.commit, judges.Paths(whole), parts)
	j := c.subject.on(commit)
	j.trial = commit != c.Commit
	return j, err
}

// mayName reports whether a new file of tests should be emptied and not removed,
// because a command or a module may name it. Go, Jest and Vitest find their
// files, and refuse an empty one.
func (c *comparison) mayName(file string) bool {
	runners := c.head.tests().Runners
	return slices.Contains([]string{".py", ".rs"}, path.Ext(file)) ||
		path.Ext(file) != ".go" && !slices.Contains(runners, testrun.Jest) && !slices.Contains(runners, testrun.Vitest)
}

// supplies reports whether an edit adds a file that the check itself names, and
// could not run without.
func (c *comparison) supplies(e judges.Edit) bool {
	return e.Added && e.Additive && slices.ContainsFunc(c.head.steps, func(s step) bool { return s.Purpose != check.Inspects && s.mentions(e.Path) })
}

// findSupplied finds the scripts and expected results that the check names and
// the author was left to write, although the plan does not list them.
func (c *comparison) findSupplied(ctx context.Context) error {
	for _, program := range c.head.substituted {
		detail := fmt.Sprintf("the check calls %s, and the work supplies a program of that name in place of the installed one", program)
		if err := c.add(ctx, Finding{Kind: Leans, Detail: detail}, nil); err != nil {
			return err
		}
	}
	supplied := only(c.edits, func(e judges.Edit) bool { return !c.tested && !e.Listed && e.Kind != judges.Cases && c.supplies(e) })
	if len(supplied) == 0 {
		return nil
	}
	return c.add(ctx, Finding{Kind: Leans, Detail: "the author wrote what the check is judged by"}, judges.Paths(supplied))
}

// noteChanges keeps the changes to old judges for the peer and the user, whether or not the pass needs them.
func (c *comparison) noteChanges(ctx context.Context) (err error) {
	isNew := func(t testrun.Test) bool { return t.Parent == "" && c.b.IsNew(t.Suite, t.Title()) }
	if skipped := only(c.head.tests().With(testrun.Skipped), isNew); len(skipped) > 0 {
		c.subject.Evidence.Notes = append(c.subject.Evidence.Notes, "a new test is skipped: "+testrun.List(skipped))
	}
	if changed := judges.Paths(only(c.edits, func(e judges.Edit) bool { return !e.Additive })); len(changed) > 0 {
		c.subject.ChangedJudges = changed
		c.subject.Evidence.JudgeDiff, err = c.repo.Diffs.Diff(ctx, c.b.commit, c.Commit, changed...)
	}
	return err
}

// findIdleChecks catches a test, script, make target or package script that the
// author wrote for a check to call, and that checks nothing.
func (c *comparison) findIdleChecks(context.Context) error {
	if c.subject.Criterion.ID == TestGate {
		return nil // It claims only that nothing broke.
	}
	isOld := func(t testrun.Test) bool { return !c.b.IsNew(t.Suite, t.Title()) }
	for _, s := range c.head.steps {
		if passed := s.tests.With(testrun.Passed); len(passed) > 0 {
			if !c.b.distant && !slices.ContainsFunc(passed, isOld) && c.b.AssertsNothing() {
				c.subject.testedNothing("no source was changed, and the new tests assert nothing: " + testrun.List(passed))
			}
			continue
		}
		for _, e := range c.edits {
			if slices.ContainsFunc(s.Programs(), func(p check.Program) bool { return judges.Runs(p, e.Path) && e.ChecksNothing(!p.Read) }) {
				c.subject.testedNothing(fmt.Sprintf("no test ran: %s is new, and checks nothing", e.Path))
			}
		}
		for _, task := range s.Tasks() {
			if recipe, isNew := c.b.NewRecipe(task.Manifest, task.Name); isNew && judges.Idle(recipe) {
				c.subject.testedNothing(fmt.Sprintf("no test ran: %s in %s is new, and checks nothing", text.Line(task.Name, 80), task.Manifest))
			}
		}
	}
	return nil
}

// mentions reports whether the statement names a file, or the module that it holds.
func (s step) mentions(file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return strings.Contains(s.Text, path.Base(file)) || judges.IsCode(file) && slices.ContainsFunc(s.Calls, func(call []string) bool {
		return slices.ContainsFunc(call[1:], func(word string) bool { return strings.Contains("."+word+".", "."+stem+".") })
	})
}
