package stage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/lint"
	"lead/internal/text"
	"lead/internal/verify"
)

// defects are what is wrong with a draft. With faults it cannot run; weaknesses
// are worth another attempt, but no reason to refuse it.
type defects struct{ faults, weaknesses []string }

// inspect lints a draft and tries its checks on the base. cut is why its planner ended early, if it did.
func (pl *planning) inspect(ctx context.Context, d draft, cut string) (found defects, err error) {
	if cut != "" {
		return defects{faults: []string{"the planner " + cut}}, nil
	}
	if d["spec.md"] == "" {
		return defects{faults: []string{fmt.Sprintf("%s/%s/spec.md was not written", spec.Home, pl.ID)}}, nil
	}
	s, unreadable := d.read(pl.ID)
	if unreadable != nil {
		return defects{faults: []string{text.Line(unreadable.Error(), 600)}}, nil //nolint:nilerr // It is the planner's to mend.
	}
	if found = lintDefects(s); len(found.faults) > 0 {
		return found, nil
	}
	request := verify.AtStart(s, pl.Base, s.Criteria)
	if _, missing := pl.verifier.Preflight(ctx, request); missing != nil {
		found.faults = append(found.faults, text.Line(missing.Error(), 600))
		return found, ctx.Err()
	}
	needed := map[string]bool{}
	for _, c := range s.Criteria {
		holds, err := pl.holdsOnBase(ctx, s, c)
		if err != nil {
			return found, err
		}
		needed[c.Milestone] = needed[c.Milestone] || !holds
	}
	var idle []string
	for _, m := range s.Work() {
		if !needed[m.ID] {
			idle = append(idle, m.ID)
		}
	}
	if len(idle) == len(s.Work()) {
		found.faults = append(found.faults, "every check passes before any work is done, so none could show that the goal was reached")
	} else if len(idle) > 0 {
		found.weaknesses = append(found.weaknesses, "no check of "+strings.Join(idle, ", ")+" fails before the work is done; give each milestone one that does")
	}
	return found, nil
}

func (pl *planning) holdsOnBase(ctx context.Context, s *spec.Spec, c spec.Criterion) (bool, error) {
	for _, script := range c.Scripts {
		if evidence, err := pl.verifier.Try(ctx, s, script, pl.Base); err != nil || evidence.Verdict != check.Pass {
			return false, err
		}
	}
	return c.Kind() == spec.Mechanical, nil
}

func lintDefects(s *spec.Spec) (found defects) {
	for _, f := range lint.Spec(s) {
		if line := text.Line(f.String(), 600); f.Severity == lint.Error || f.Rule == lint.NoCriteria {
			found.faults = append(found.faults, line)
		} else {
			found.weaknesses = append(found.weaknesses, line)
		}
	}
	if !slices.ContainsFunc(s.Criteria, func(c spec.Criterion) bool { return len(c.Scripts) > 0 }) && len(found.faults) == 0 {
		found.faults = append(found.faults, "no criterion has a command")
	}
	return found
}

// Validate accepts a SPEC that somebody else wrote as planned, and changes none of its text.
func Validate(p *project.Project, s *spec.Spec) error {
	for _, f := range lint.Spec(s) {
		if f.Severity == lint.Error || f.Rule == lint.NoCriteria {
			return problem.Blocked("%s is not fit to run: %s", s.ID, text.Line(f.String(), 600)).Fix("lead lint %s", run.Arg(s))
		}
	}
	return signalPlanned(p, s)
}
