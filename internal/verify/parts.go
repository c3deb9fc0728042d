package verify

import (
	"context"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
)

// parts returns the jobs that make up a job: one for each statement where they
// can be separated, so that criteria which share a statement share its run.
func (j job) parts() []job {
	separate := check.Separate(j.scripts)
	if j.together || separate == nil {
		return []job{j}
	}
	parts := make([]job, len(separate))
	for i := range separate {
		parts[i] = j
		parts[i].scripts = separate[i : i+1]
	}
	return parts
}

// inParts gets the run of each part of a job, and joins them. It returns nil if a part has none.
func inParts(j job, get func(job) (*run, error)) (*run, error) {
	var whole *run
	for _, part := range j.parts() {
		r, err := get(part)
		if r == nil {
			return nil, err
		}
		if whole = whole.then(r); r.cutShort != "" || j.untilRed && slices.ContainsFunc(r.steps, step.red) {
			break
		}
	}
	return whole, nil
}

// then returns the run of r's statements followed by next's. r may be nil.
func (r *run) then(next *run) *run {
	if r == nil {
		return next
	}
	joined := &run{
		execution: &execution{
			reports: slices.Concat(r.reports, next.reports), cutShort: next.cutShort, timedOut: next.timedOut, readOnly: r.readOnly && next.readOnly,
			started: r.started, took: r.took + next.took, output: slices.Concat(r.output, next.output), artifacts: slices.Concat(r.artifacts, next.artifacts),
			rewritten: slices.Concat(r.rewritten, next.rewritten), substituted: slices.Concat(r.substituted, next.substituted), reused: r.reused + next.reused,
			withoutPort: r.withoutPort || next.withoutPort,
		},
		steps: slices.Concat(r.steps, next.steps), verdict: r.verdict, reason: r.reason, needsReading: r.needsReading,
	}
	joined.takeIn(next.verdict, next.reason, next.needsReading)
	return joined
}

// runEarlier runs the check of another milestone's criterion. A statement is
// spared if the tests that it last ran have all just passed in a wider run.
func (v *verification) runEarlier(ctx context.Context, s *subject) (*run, error) {
	held, _ := v.lastHeld(s.Criterion)
	return inParts(s.on(v.Commit), func(part job) (*run, error) {
		commands, last := commandsOf(part.scripts), part
		last.commit = held
		before := v.recall(ctx, last)
		if len(commands) != 1 || !commands[0].OnlySelectsTests() || before == nil || before.verdict != check.Pass || v.recall(ctx, part) != nil {
			return v.run(ctx, part)
		}
		tests := before.tests()
		i := slices.IndexFunc(v.passed, func(wider step) bool {
			now := outcomes(wider.tests)
			return all(tests.Tests, func(t testrun.Test) bool { return now[t.ID()] == t.Outcome })
		})
		if i < 0 || len(tests.Tests) == 0 || tests.Unnamed != (testrun.Counts{}) {
			return v.run(ctx, part)
		}
		spared := *before.execution
		spared.reused = fmt.Sprintf("`%s` was not run again: its tests passed by name in `%s` on this commit.\n", text.Line(commands[0].Text, 80), text.Line(v.passed[i].Text, 80))
		spared.output, spared.took, spared.unopened = []byte(spared.reused), 0, v.passed[i].unopened
		return spared.judge(part.scripts), nil
	})
}

// notePassed keeps the statements of a run on the commit that could vouch for narrower ones.
func (v *verification) notePassed(r *run) {
	v.passed = append(v.passed, only(r.steps, func(s step) bool { return s.verdict == check.Pass && len(s.tests.Cut) == 0 && s.OnlySelectsTests() })...)
}
