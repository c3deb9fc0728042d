package stage

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/lint"
	"lead/internal/spec/origin"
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
	if pl.amends != nil {
		return pl.inspectChange(ctx, d)
	}
	if d["spec.md"] == "" {
		return defects{faults: []string{fmt.Sprintf("%s/%s/spec.md was not written", spec.Home, pl.ID)}}, nil
	}
	s, unreadable := d.read(pl.ID)
	if unreadable != nil {
		return unfit(unreadable), nil
	}
	// Trying a check runs it, and the user has yet to approve those from a stranger's text.
	if found = lintDefects(s); len(found.faults) > 0 || pl.From != nil && pl.From.Stranger {
		return found, nil
	}
	request := verify.AtStart(s, pl.Base, s.Criteria)
	if missing := pl.verifier.Preflight(ctx, request); missing != nil {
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

func unfit(err error) defects { return defects{faults: []string{text.Line(err.Error(), 600)}} }

// inspectChange lints an amended SPEC. Its checks may well pass already, since some of its work may be done.
func (pl *planning) inspectChange(ctx context.Context, d draft) (defects, error) {
	s, unreadable := pl.amends.read(d)
	if unreadable != nil {
		return unfit(unreadable), nil
	}
	var known defects
	old := maps.Clone(pl.amends.before)
	if pl.From == nil {
		maps.Copy(old, pl.fixed)
	}
	if was, err := pl.amends.read(old); err == nil {
		known = lintDefects(was)
	}
	found := pl.amends.newDefects(d, lintDefects(s), known)
	changed := slices.DeleteFunc(slices.Clone(s.Criteria), func(c spec.Criterion) bool {
		was, ok := pl.amends.spec.Criterion(c.ID)
		return ok && was.Wording() == c.Wording()
	})
	if len(found.faults) > 0 || pl.From != nil && pl.From.Stranger {
		return found, nil
	}
	if missing := pl.verifier.Preflight(ctx, verify.AtStart(s, pl.Base, changed)); missing != nil {
		return unfit(missing), ctx.Err()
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
	// Source lines are asked for, but a planner that gives none is not sent back for it.
	s.Warnings = slices.DeleteFunc(s.Warnings, func(d spec.Doubt) bool { return path.Base(d.At.File) == origin.CopyFile })
	for _, unused := range s.Unused {
		switch defect := unused.String() + " is in no milestone or criterion, and not under \"Left out\""; {
		case path.Base(unused.At.File) != origin.CopyFile:
		case unused.Kind == spec.OtherText:
			found.weaknesses = append(found.weaknesses, defect)
		default:
			found.faults = append(found.faults, defect)
		}
	}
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
