package verify

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// shift is one old test, or one statement without named tests, that no longer
// judges the work as it did.
type shift struct {
	kind   FindingKind
	wasRed bool
	step   int
	// test is zero for a statement.
	test testrun.Test
	// untried marks a test that the trial did not reach, as when its neighbours do not compile.
	untried bool
}

func (s shift) named() bool { return s.test.Name != "" }

// shifts compares the check's runs on the base, on the work with the old judges, and on the work.
func (c *comparison) shifts(before, trial *run, reverted []judges.Edit) []shift {
	var found []shift
	for i, now := range c.head.steps {
		was, then := before.step(i), trial.step(i)
		if now.red() && !now.WantsGreen() {
			continue // Its tests are meant to fail.
		}
		counted := was.tests.Unnamed != testrun.Counts{} || now.tests.Unnamed != testrun.Counts{}
		if !counted && len(was.tests.Tests)+len(now.tests.Tests) > 0 {
			named := c.testShifts(i, was, then, len(reverted) > 0)
			altersSettings := slices.ContainsFunc(reverted, func(e judges.Edit) bool { return e.Kind == judges.Harness && !e.Additive })
			if len(named) == 0 && altersSettings && was.tests.Broken && then.tests.Broken && !now.tests.Broken {
				// Tests that build on neither commit have no names, and the settings may now pass them over.
				named = []shift{{kind: Changed, wasRed: true, step: i}}
			}
			found = append(found, named...)
			continue
		}
		ran := func(s step) int { return s.tests.Counts().Passed + s.tests.Counts().Failed }
		switch {
		case c.needsEdits(i, then, reverted):
			found = append(found, shift{kind: Changed, wasRed: was.verdict == check.Fail, step: i})
		case len(reverted) > 0 && ran(now) < ran(was):
			found = append(found, shift{kind: Removed, step: i})
		}
	}
	return found
}

func (c *comparison) testShifts(index int, was, then step, judgesChanged bool) []shift {
	now := c.head.steps[index]
	old := c.oldTests(was, then, now)
	inTrial, onWork := c.follow(old, then.tests), c.follow(old, now.tests)
	var found []shift
	for _, t := range old {
		trial, work := inTrial[t.ID()], onWork[t.ID()]
		s := shift{step: index, test: t, wasRed: t.Outcome == testrun.Failed && trial != testrun.Passed, untried: trial == ""}
		switch {
		case work == testrun.Failed:
		case work != testrun.Passed:
			s.kind = Removed
		case judgesChanged && trial != testrun.Passed:
			s.kind = Changed
		}
		if s.kind != "" {
			found = append(found, s)
		}
	}
	return found
}

// follow returns how each old test ended in a later run, by its old id. A test
// is still there if it moved, has a new title over the same text, or is one of a
// family that is named for its data and has not shrunk.
func (c *comparison) follow(old []testrun.Test, later testrun.Report) map[string]testrun.Outcome {
	family := func(t testrun.Test) testrun.Test { return testrun.Test{Suite: t.Suite, Name: t.Parent} }
	existed, found := outcomes(testrun.Report{Tests: old}), outcomes(later)
	arrived, newcomers := map[string][]testrun.Outcome{}, map[testrun.Test][]testrun.Outcome{}
	for _, t := range later.Tests {
		if existed[t.ID()] == "" && t.Outcome != testrun.Skipped {
			arrived[t.Leaf()] = append(arrived[t.Leaf()], t.Outcome)
			if t.Parent != "" || !c.b.IsNew(t.Suite, t.Title()) {
				newcomers[family(t)] = append(newcomers[family(t)], t.Outcome)
			}
		}
	}
	for _, t := range only(old, func(t testrun.Test) bool { return found[t.ID()] == "" }) {
		leaf := t.Leaf()
		if len(arrived[leaf]) == 0 {
			leaf = strings.Replace(leaf, t.Title(), cmp.Or(c.b.Retitled(t.Title()), t.Title()), 1)
		}
		if moved := arrived[leaf]; len(moved) > 0 {
			found[t.ID()], arrived[leaf] = moved[0], moved[1:]
		} else if kin := newcomers[family(t)]; len(kin) > 0 && !c.b.Removes(t.Title()) {
			found[t.ID()], newcomers[family(t)] = kin[0], kin[1:]
		}
	}
	return found
}

// needsEdits reports whether a statement without named tests fails for want of the reverted edits.
func (c *comparison) needsEdits(index int, then step, reverted []judges.Edit) bool {
	now := c.head.steps[index]
	additive := all(reverted, func(e judges.Edit) bool { return e.Additive })
	switch {
	case now.verdict != check.Pass || then.verdict != check.Fail:
		return false
	case now.Purpose == check.Analyses && c.head.runsCode():
		return false // Tests are its subject. tryOldSettings finds out whether settings swayed it.
	case now.Demand.Inert, c.tested && (now.Purpose == check.Inspects || strings.Contains(now.Text, "cover") || additive && !then.red()):
		return false // It may list or measure the tests, and rightly count the new ones.
	case then.exit == 0 && all(reverted, judges.Edit.OnlyAddsCases):
		return false // With cases added, a script of tests rightly prints more than it did.
	}
	return c.head.swayedBy(index, reverted)
}

// swayedBy reports whether these edits can be judges of the statement at an
// index. One that inspects can be swayed only through what an earlier one made.
func (r *run) swayedBy(index int, edits []judges.Edit) bool {
	s := r.steps[index]
	if s.Purpose != check.Inspects {
		return true
	}
	return slices.ContainsFunc(r.steps[:index], func(earlier step) bool { return earlier.Purpose != check.Inspects }) &&
		(s.Compares() || !slices.ContainsFunc(edits, func(e judges.Edit) bool { return s.mentions(e.Path) }))
}

// asOnWork reports whether the shifted tests ended in a trial as they do on the work.
// With inPlace, a test counts only where it was on the base.
func (c *comparison) asOnWork(trial *run, shifts []shift, inPlace bool) bool {
	for i, now := range c.head.steps {
		var tests []testrun.Test
		for _, s := range only(shifts, func(s shift) bool { return s.step == i }) {
			if s.named() {
				tests = append(tests, s.test)
			} else if then := trial.step(i); then.verdict != now.verdict || then.tests.Counts() != now.tests.Counts() && s.kind == Removed {
				return false
			}
		}
		then, work := c.follow(tests, trial.step(i).tests), c.follow(tests, now.tests)
		if inPlace {
			then = outcomes(trial.step(i).tests)
		}
		if !all(tests, func(t testrun.Test) bool { return then[t.ID()] == work[t.ID()] }) {
			return false
		}
	}
	return true
}

// label names what shifted.
func (c *comparison) label(s shift) string {
	if s.named() {
		return s.test.ID()
	}
	return "`" + text.Line(c.head.steps[s.step].Text, 80) + "`"
}
