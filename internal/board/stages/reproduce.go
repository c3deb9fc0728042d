package stages

import (
	"context"

	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// reproduce requires that a defect shows on base. Where the reproduction is a
// test that came with the fix, that test is tried on base without the fix.
func (r *review) reproduce(ctx context.Context, base string, fix []git.Change) error {
	if r.task.Class != board.Defect {
		return nil
	}
	before, err := r.worstOn(ctx, base)
	if err != nil {
		return err
	}
	var tests []string
	for _, change := range fix {
		if kind := judges.KindOf(change.Path); kind == judges.Cases || kind == judges.Support {
			tests = append(tests, change.Path)
		}
	}
	if before.Verdict != check.Fail && len(tests) > 0 {
		withTests, err := r.project.Repo.Commits.Graft(ctx, base, r.tip, tests)
		if err != nil {
			return err
		}
		if before, err = r.worstOn(ctx, withTests); err != nil {
			return err
		}
	}
	if !before.Verdict.Blocks() {
		return problem.Blocked("every check of %s passes without a fix, at %.7s, so nothing reproduces the defect", r.spec.ID, base).
			Fix("edit the SPEC, or: lead card edit %s --check COMMAND", r.task.ID)
	}
	r.note("%s is %s before the fix, at %.7s: %s", before.Criterion, before.Verdict, base, text.Line(before.Reason, 200))
	return nil
}

// worstOn returns the first check that fails on a commit, or else one that does not pass, or else a pass.
func (r *review) worstOn(ctx context.Context, commit string) (worst record.Evidence, err error) {
	verifier, err := r.project.Verifier(ctx)
	if err != nil {
		return worst, err
	}
	worst.Verdict = check.Pass
	for _, c := range r.spec.Criteria {
		for _, script := range c.Scripts {
			tried, err := verifier.Try(ctx, r.spec, script, commit)
			if tried.Criterion = c.ID; err != nil || tried.Verdict == check.Fail {
				return tried, err
			}
			if tried.Verdict.Blocks() {
				worst = tried
			}
		}
	}
	return worst, nil
}
