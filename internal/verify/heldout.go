package verify

import (
	"context"
	"fmt"

	"lead/internal/check"
	"lead/internal/git"
	"lead/internal/spec"
)

// HeldOutTest is a script of the examiner's, and the files to lay over the commit for it.
type HeldOutTest struct {
	Script check.Script
	Files  []git.File
}

// beginHeldOut returns a verification that shares no result with any other:
// the same commands may have run without these files.
func (v *Verifier) beginHeldOut(s *spec.Spec, test HeldOutTest, origin, commit string) *verification {
	apart := &Verifier{repo: v.repo, sites: v.sites, cfg: v.cfg, kit: v.kit, heldOut: &test}
	apart.cfg.AllowKnownFailures = false // That it fails on the base is its purpose.
	c := spec.Criterion{ID: "a held-out test", Scripts: []check.Script{test.Script}, Origin: spec.Proposed, HeldOut: true}
	return apart.begin(Request{Spec: s, Criteria: []spec.Criterion{c}, Commit: commit, Origin: origin, Final: true})
}

// RunHeldOut returns how a held-out test's commands go on a commit of a run that began at origin.
func (v *Verifier) RunHeldOut(ctx context.Context, s *spec.Spec, test HeldOutTest, origin, commit string) (Facts, error) {
	facts, err := v.beginHeldOut(s, test, origin, commit).verify(ctx)
	if err != nil {
		return Facts{}, err
	}
	return facts[0], nil
}

// TryHeldOut runs a test once on a commit that lacks the work, and returns how
// its commands went. A tool that it needs and nothing will provide is an error.
func (v *Verifier) TryHeldOut(ctx context.Context, s *spec.Spec, test HeldOutTest, commit string) (check.Verdict, error) {
	return v.beginHeldOut(s, test, commit, commit).tryHeldOut(ctx)
}

func (v *verification) tryHeldOut(ctx context.Context) (_ check.Verdict, err error) {
	defer v.close()
	s := v.newSubject(v.Criteria[0])
	if missing, err := v.missingTools(ctx); err != nil {
		return "", err
	} else if len(missing) > 0 {
		return "", fmt.Errorf("it needs %s, which is not installed", missing[0].Program)
	}
	if s.head, err = v.run(ctx, s.on(v.Commit)); err != nil {
		return "", err
	}
	if s.head.verdict != check.Pass {
		return check.Fail, nil
	}
	err = v.requireTests(ctx, s)
	return s.Outcome, err
}
