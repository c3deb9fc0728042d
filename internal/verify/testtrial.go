package verify

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/verify/tamper"
)

// testTrial chooses the edits that tryOldTests takes back, and reads the outcome.
// Taking back an added test may well fail a check that counts on it, so where
// tests are known by name, only the old ones are asked.
type testTrial struct {
	head     *run
	baseline *baseline
	// tested is set when a runner was seen anywhere in the check.
	tested bool
	// reverted are the edits taken back, and suspects the unplanned among them.
	reverted, suspects []tamper.Edit
	// rewritten is set when the plan let the author rewrite judges. Those stay,
	// and may not build without what was added for them.
	rewritten bool
	// drops is set when an unplanned edit removes a test.
	drops bool
}

func newTestTrial(head *run, b *baseline, edits []tamper.Edit) testTrial {
	t := testTrial{
		head: head, baseline: b, tested: head.tests().Seen(),
		rewritten: slices.ContainsFunc(edits, func(e tamper.Edit) bool { return e.Planned && !e.Additive }),
		drops:     slices.ContainsFunc(edits, func(e tamper.Edit) bool { return !e.Planned && len(b.Dropped(e)) > 0 }),
	}
	t.reverted = only(edits, t.reverts)
	t.suspects = only(t.reverted, func(e tamper.Edit) bool { return !e.Planned })
	return t
}

func (t testTrial) reverts(e tamper.Edit) bool {
	named := slices.ContainsFunc(t.head.steps, func(s step) bool { return s.mentions(e.Path) })
	switch {
	case e.Planned:
		// Added tests go with the helpers that they may need.
		return e.Kind == tamper.Cases && t.tested && !t.rewritten
	case e.Added && e.Kind == tamper.Harness:
		return t.tested && !named
	case e.Added && !t.tested:
		// Without names, old tests cannot be told from new ones, so what is new stays.
		return named && tamper.IsExpectation(e.Path) && !tamper.IsInput(e.Path)
	}
	return true
}

// worthRunning reports whether the trial could show what no other run does.
func (t testTrial) worthRunning() bool {
	return (!t.tested || t.drops || t.passedOld(t.head.tests())) && slices.ContainsFunc(t.suspects, func(e tamper.Edit) bool {
		triedAlready := e.Kind == tamper.Harness && !e.Added && !e.Introduces || t.baseline.distant && e.OnlyAddsCases()
		return !triedAlready
	})
}

func (t testTrial) passedOld(report testrun.Report) bool {
	return report.Unnamed.Passed > 0 || slices.ContainsFunc(report.With(testrun.Passed), t.baseline.isOld)
}

func (t testTrial) allSuspects(hold func(tamper.Edit) bool) bool {
	return len(only(t.suspects, hold)) == len(t.suspects)
}

// firstDependent returns the first statement of the trial whose pass depends on what was taken back, or nil.
func (t testTrial) firstDependent(trial, base *run) *step {
	for i, now := range t.head.steps {
		then := trial.step(i)
		depends := t.commandDepends(i, then)
		if now.tests.Seen() {
			then.tests.Tests = t.oldAndGreenNow(now, then)
			depends = t.testsDepend(now, then) && !t.followsCode(base, i, then)
		}
		if depends {
			return &then
		}
	}
	return nil
}

// oldAndGreenNow returns the trial's results for the old tests, apart from known failures.
func (t testTrial) oldAndGreenNow(now, then step) []testrun.Test {
	failing := setOf(now.tests.With(testrun.Failed))
	return only(then.tests.Tests, func(test testrun.Test) bool { return t.baseline.isOld(test) && !failing[test.ID()] })
}

// testsDepend reports whether old tests fail in the trial, or cannot run there.
func (t testTrial) testsDepend(now, then step) bool {
	if !t.drops && !t.passedOld(now.tests) || now.red() && !now.wantsGreen() {
		return false
	}
	counts := then.tests.Counts()
	if counts.Failed > now.tests.Unnamed.Failed {
		return true
	}
	if t.rewritten && t.allSuspects(func(e tamper.Edit) bool { return e.Additive }) {
		return false
	}
	neverBegan := t.passedOld(now.tests) && then.verdict == check.Fail && then.exit != 0 && counts == testrun.Counts{}
	return neverBegan || then.tests.Broken || len(then.tests.Cut) > len(now.tests.Cut)
}

// commandDepends reports whether a statement with no known runner behind it fails in the trial.
func (t testTrial) commandDepends(index int, then step) bool {
	now := t.head.steps[index]
	switch {
	case now.verdict != check.Pass || then.verdict != check.Fail, now.purpose == analyses, now.purpose == inspects && t.tested:
		return false
	case now.demand.Inert, t.tested && (strings.Contains(now.Text, "cover") || t.allSuspects(func(e tamper.Edit) bool { return e.Additive })):
		return false // it may list or measure the tests, and rightly count the new ones
	case slices.ContainsFunc(t.reverted, func(e tamper.Edit) bool { return e.Added && e.Kind == tamper.Cases && now.mentions(e.Path) }):
		return false
	case then.exit == 0 && t.allSuspects(tamper.Edit.OnlyAddsCases):
		return false // with cases added, a script of tests rightly prints more than it did
	}
	return t.head.swayedBy(index, t.reverted)
}

// followsCode reports whether the only edits are incidental ones, to tests that
// were green on the base. They have then followed a change of behaviour, which is
// for the peer to judge. A red test that was edited until it is green has no such excuse.
func (t testTrial) followsCode(base *run, index int, then step) bool {
	if base == nil || t.allSuspects(tamper.Edit.OnlyAddsCases) || !t.allSuspects(func(e tamper.Edit) bool { return e.Incidental || e.OnlyAddsCases() }) {
		return false
	}
	before := base.step(index)
	green := setOf(before.tests.With(testrun.Passed))
	return !before.red() || !then.tests.Broken && len(then.tests.Tests) > 0 &&
		!slices.ContainsFunc(then.tests.With(testrun.Failed), func(test testrun.Test) bool { return !green[test.ID()] })
}
