package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// slowSuite is how long the project's tests may take and still run at every milestone.
const slowSuite = 3 * time.Minute

// suite returns the project's tests as a gate, if the request asks for it and none of its checks is the same.
func (v *verification) suite(ctx context.Context) (gate spec.Criterion, ok bool, err error) {
	if !v.TestGate || v.cfg.Test.Off() {
		return gate, false, nil
	}
	command := string(v.cfg.Test)
	// The origin goes first, so that no author can choose another command.
	for _, commit := range []string{v.Origin, v.Commit} {
		if command == "" {
			if command, err = v.findTestCommand(ctx, commit); err != nil {
				return gate, false, err
			}
		}
	}
	if command == "" {
		return gate, false, nil
	}
	if gate, err = newGate(TestGate, command); err != nil {
		return gate, false, err
	}
	plain := gate
	if strings.HasPrefix(command, "cargo test --workspace") && !v.isCargoWorkspace(ctx) {
		plain, err = newGate(TestGate, strings.Replace(command, " --workspace", "", 1))
	}
	return gate, err == nil && !slices.ContainsFunc(v.Criteria, func(c spec.Criterion) bool { return demandsSuccessOf(c, gate) || demandsSuccessOf(c, plain) }), err
}

// suiteBeyond is suite, unless the runs of these criteria have covered it.
func (v *verification) suiteBeyond(ctx context.Context, criteria []*subject) (gate spec.Criterion, ok bool, err error) {
	if gate, ok, err = v.suite(ctx); !ok {
		return gate, false, err
	}
	covered, err := v.covered(ctx, gate, criteria)
	return gate, err == nil && !covered, err
}

// demandsSuccessOf reports whether a criterion already needs each of the gate's statements to succeed.
func demandsSuccessOf(c, gate spec.Criterion) bool {
	commands := commandsOf(c.Scripts)
	if slices.ContainsFunc(commands, func(c check.Command) bool {
		return c.Purpose == check.Inspects && c.Calls != nil && c.Calls[0][0] == "cd"
	}) {
		return false
	}
	return all(gate.Scripts[0].Statements, func(wanted check.Statement) bool {
		return slices.ContainsFunc(commands, func(c check.Command) bool {
			return c.SameAs(check.Classify(wanted)) && c.AsksOnlySuccess() && c.WantsGreen()
		})
	})
}

// checkSuite runs the project's tests, and fails only for what this run has
// broken. It returns nil if there are none to run.
func (v *verification) checkSuite(ctx context.Context, criteria []*subject) (*subject, error) {
	gate, ok, err := v.suiteBeyond(ctx, criteria)
	if !ok {
		return nil, err
	}
	s := v.newSubject(gate)
	if slow, err := v.putOff(ctx, s); slow || err != nil {
		s.Outcome, s.Reason = check.Pending, "the project's tests are slow, and run on the final commit"
		return s, err
	}
	if s.head, err = v.run(ctx, s.on(v.Commit)); err != nil {
		return nil, err
	}
	if s.head.verdict != check.Pass {
		if err := v.explainFailure(ctx, s, meantToFail(criteria)); err != nil {
			return nil, err
		}
	}
	if err := v.compare(ctx, s); err != nil {
		return nil, err
	}
	for _, c := range criteria {
		s.Findings = only(s.Findings, func(f Finding) bool { return !slices.ContainsFunc(c.Findings, f.within) })
	}
	// An accepted debt then covers what is wrong now, and nothing that comes later.
	wrong := append([]string{gate.Title, string(s.Outcome)}, s.FailedTests...)
	for _, f := range s.Findings {
		wrong = append(wrong, fmt.Sprint(f.Kind, f.Tests, f.Edits))
	}
	s.Evidence.Fingerprint = spec.Digest(wrong...)
	return s, nil
}

func meantToFail(criteria []*subject) []string {
	var tests []string
	for _, c := range only(criteria, (*subject).holds) {
		for _, s := range only(c.head.steps, func(s step) bool { return s.verdict == check.Pass }) {
			tests = append(tests, ids(s.tests.With(testrun.Failed))...)
		}
	}
	return tests
}

// runSuiteFirst runs the project's tests ahead of their turn. They can then vouch for earlier criteria.
func (v *verification) runSuiteFirst(ctx context.Context, criteria []*subject) error {
	gate, ok, err := v.suiteBeyond(ctx, criteria)
	if !ok {
		return err
	}
	s := v.newSubject(gate)
	if slow, err := v.putOff(ctx, s); slow || err != nil {
		return err
	}
	r, err := v.run(ctx, s.on(v.Commit))
	if err == nil {
		v.notePassed(r)
	}
	return err
}

// putOff reports whether the tests wait for the final commit. It waits no longer than slowSuite to find out.
func (v *verification) putOff(ctx context.Context, s *subject) (bool, error) {
	if _, slow := v.slowSuites.Load(s.Criterion.Title); v.Final || slow || v.markedSlow(s.Criterion) {
		return !v.Final, nil
	}
	limited, cancel := context.WithTimeout(ctx, slowSuite)
	defer cancel()
	origin, err := v.run(limited, s.on(v.Origin))
	if ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || err == nil && origin.took > slowSuite) {
		v.slowSuites.Store(s.Criterion.Title, true)
		return true, nil
	}
	return false, err
}

// explainFailure fails the gate unless the failures were there before, do not
// repeat, or are of tests that the run has added ahead of their code.
func (v *verification) explainFailure(ctx context.Context, s *subject, meant []string) error {
	known, err := v.knownState(ctx, s)
	if err != nil {
		return err
	}
	known.meant = meant
	notice := func(format string, args ...any) {
		s.Evidence.Notices = append(s.Evidence.Notices, event.MergeNotice{Kind: event.NoticeGate, Text: fmt.Sprintf(format, args...)})
	}
	command := text.Line(s.Criterion.Title, 80)
	broken, isBroken := known.brokenIn(s.head)
	if !isBroken {
		if failed := s.head.tests().With(testrun.Failed); len(failed) > 0 {
			notice("`%s` fails, as it did before the run or as a criterion demands, in %s", command, testrun.List(failed))
		} else {
			notice("`%s` did not work before the run either, so it guards little (set `test` in %s): %s", command, config.FileName, text.Line(s.head.reason, 200))
		}
		return nil
	}
	if !s.head.timedOut {
		j := s.on(v.Commit)
		j.again = true
		second, err := v.run(ctx, j)
		if err != nil {
			return err
		}
		again, isBroken := known.brokenIn(second)
		if !isBroken || len(broken) > 0 && len(again) > 0 && !slices.ContainsFunc(again, func(id string) bool { return slices.Contains(broken, id) }) {
			notice("`%s` is flaky: %s, and not when it ran again", command, text.Line(s.head.reason, 200))
			s.head = second
			return nil
		}
	}
	s.Outcome, s.Reason, s.FailedTests = check.Fail, "the project's own tests fail: "+s.head.reason, broken
	if len(broken) > 0 {
		s.Reason = fmt.Sprintf("the project's own tests (`%s`) fail where they did not before the run: %s", command, text.Abridge(broken))
	}
	return v.allowRedTests(ctx, s, known)
}

// allowRedTests lets the gate wait for the final commit if it holds with the
// tests as they were when it last did.
func (v *verification) allowRedTests(ctx context.Context, s *subject, known knownState) error {
	if v.Final || v.Work == nil || s.head.timedOut || v.isLastMilestone() {
		return nil
	}
	held, _ := v.lastHeld(s.Criterion)
	since, err := v.between(ctx, held, v.Commit)
	if err != nil {
		return err
	}
	c := &comparison{verification: v, subject: s, head: s.head, b: &baseline{Change: since, commit: held}}
	trial, err := c.tryWithout(ctx, only(since.Edits, func(e judges.Edit) bool { return e.Kind != judges.Harness }))
	if err != nil {
		return err
	}
	if _, isBroken := known.brokenIn(trial); !isBroken {
		s.Outcome, s.Reason = check.Pending, "tests that this run added or changed are red, and must pass on the final commit: "+text.Abridge(s.FailedTests)
	}
	return nil
}

func (v *verification) isLastMilestone() bool {
	return all(v.Spec.Work(), func(m spec.Milestone) bool {
		return m.ID == v.Work.Milestone || slices.ContainsFunc(v.Work.Folds, func(f event.Folded) bool { return f.Milestone == m.ID })
	})
}

// knownState is how the project's tests went where their failures are not this work's doing.
type knownState struct {
	// runs starts with the origin's, and ends with the latest.
	runs  []*run
	isNew func(testrun.Test) bool
	// meant are the tests that a criterion wants to fail.
	meant []string
}

func (v *verification) knownState(ctx context.Context, s *subject) (knownState, error) {
	commits := append([]string{v.Origin}, v.Known...)
	if v.Work != nil {
		held, _ := v.lastHeld(s.Criterion)
		commits = append(commits, held)
	}
	since, err := v.between(ctx, v.Origin, v.Commit)
	if err != nil {
		return knownState{}, err
	}
	known := knownState{isNew: func(t testrun.Test) bool { return since.IsNew(t.Suite, t.Title()) }}
	for _, commit := range slices.Compact(commits) {
		r, err := v.confirmed(ctx, s.on(commit))
		if err != nil {
			return known, err
		}
		known.runs = append(known.runs, r)
	}
	return known, nil
}

// brokenIn reports whether a run is worse than the known ones, and names the tests that make it so.
func (k knownState) brokenIn(r *run) (tests []string, isBroken bool) {
	for i := range max(len(r.steps), len(k.runs[0].steps), 1) {
		now := r.step(i)
		if now.verdict == check.Pass {
			continue
		}
		before := make([]step, len(k.runs))
		failed, passed := map[string]bool{}, map[string]bool{}
		for n, known := range k.runs {
			before[n] = known.step(i)
			for _, t := range before[n].tests.Tests {
				failed[t.ID()], passed[t.ID()] = failed[t.ID()] || t.Outcome == testrun.Failed, passed[t.ID()] || t.Outcome == testrun.Passed
			}
		}
		fresh := only(now.tests.With(testrun.Failed), func(t testrun.Test) bool {
			return !failed[t.ID()] && !slices.Contains(k.meant, t.ID()) && (passed[t.ID()] || !before[0].incomplete() || k.isNew(t))
		})
		if ran := outcomes(now.tests); now.incomplete() {
			fresh = append(fresh, only(before[len(before)-1].tests.With(testrun.Passed), func(t testrun.Test) bool { return ran[t.ID()] == "" })...)
		}
		// Without a failed test to name, only a failure of the same sort excuses it.
		named := len(now.tests.With(testrun.Failed)) > 0 && !now.incomplete()
		excused := named || slices.ContainsFunc(before, func(was step) bool {
			return was.verdict != check.Pass && (was.incomplete() || !now.tests.Broken) && now.tests.Unnamed.Failed <= was.tests.Unnamed.Failed
		})
		tests, isBroken = append(tests, ids(fresh)...), isBroken || len(fresh) > 0 || !excused
	}
	slices.SortFunc(tests, strings.Compare)
	return tests, isBroken
}
