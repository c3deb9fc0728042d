package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// preflight stops a run whose first checks could not work, before any tokens are
// spent. A tool that only a later milestone needs can be installed meanwhile.
func (s *setup) preflight(ctx context.Context, start event.RunStarted) error {
	if len(s.state.Folds) > 0 {
		return nil
	}
	sites, err := s.project.Sites(ctx)
	if err != nil {
		return err
	}
	if s.scoutsAreDue() || sites.NeedSetUp(ctx, start.Base) {
		// All authors wait for the worktree of the scouts and the checks, so only one of theirs is made beside it.
		sites.Prepare(ctx, start.Base, 1)
		if err := s.verifier.SetUp(ctx, start.Base); err != nil {
			return err
		}
	}
	first, later := slices.Clone(s.gates), []spec.Criterion(nil)
	for _, c := range s.spec.Criteria {
		if c.Timing == spec.Always || c.Milestone == s.spec.Work()[0].ID {
			first = append(first, c)
		} else {
			later = append(later, c)
		}
	}
	if err := s.verifier.Preflight(ctx, verify.AtStart(s.spec, start.Base, first)); err != nil {
		return err
	}
	free := slices.DeleteFunc(slices.Clone(s.spec.Work()), func(m spec.Milestone) bool { return len(m.DependsOn) > 0 })
	sites.Prepare(ctx, start.Base, min(s.writers(), len(free)))
	missing, err := s.verifier.MissingTools(ctx, verify.AtStart(s.spec, start.Base, later))
	for _, m := range missing {
		err = errors.Join(err, s.notice(ctx, "", "%s needs %s, which is not installed; unless it is by then, the run stops before %s",
			m.Criterion.ID, m.Program, m.Criterion.Milestone))
	}
	return err
}

// requireTools stops the run before an author whose work could not be checked.
func (a *author) requireTools(ctx context.Context, m spec.Milestone, base string) error {
	missing, err := a.verifier.MissingTools(ctx, verify.AtStart(a.spec, base, a.ownCriteria(m)))
	if err != nil || len(missing) == 0 {
		return err
	}
	// Whether the plan itself provides a tool is judged by the project as it was planned on.
	planned, err := a.verifier.MissingTools(ctx, verify.AtStart(a.spec, a.origin(), a.ownCriteria(m)))
	for _, tool := range missing {
		if slices.ContainsFunc(planned, func(p verify.MissingTool) bool { return p.Program == tool.Program }) {
			return tool.Err()
		}
	}
	return err
}

// baselineWait is how long the first author is held for a suite that may end any moment.
const baselineWait = time.Second

// checkBase has the base checked while the author works. It returns the tests that are known to fail there.
func (a *author) checkBase(ctx context.Context, baseline verify.Request) []string {
	atOrigin, checked := baseline.Commit == a.origin(), make(chan struct{})
	a.background.Go(func() {
		defer close(checked)
		if a.verifier.Warm(ctx, baseline); atOrigin {
			failing, _ := a.verifier.KnownFailures(ctx, baseline)
			a.mentionFailing(ctx, failing)
		}
	})
	failing, complete := a.verifier.KnownFailures(ctx, baseline)
	if atOrigin && !complete {
		select {
		case <-checked:
		case <-time.After(baselineWait):
		}
		failing, _ = a.verifier.KnownFailures(ctx, baseline)
	}
	return failing
}

func (s *session) mentionFailing(ctx context.Context, tests []string) {
	if len(tests) == 0 {
		return
	}
	fate := "a criterion that runs them fails unless the work mends them, or you pass --allow-known-failures"
	if query(s, s.lenient) {
		fate = "those that still fail are recorded as debt"
	}
	s.mentionedFailing.Do(func() {
		// The next event reports a store that fails.
		_ = s.notice(ctx, "", "failing already on the base: %s; %s", text.Abridge(tests), fate)
	})
}

// withKnownFailures adds the cause and the way out to a blocker that tests from before the run have a part in.
func (s *session) withKnownFailures(b event.Blocked) event.Blocked {
	old := slices.DeleteFunc(event.Blocking(b.Results), func(r event.Result) bool { return !r.FailedBefore })
	if len(old) > 0 {
		b.Reason += "; " + text.Abridge(state.CriterionIDs(old)) + ": only tests fail that failed before the run, which --allow-known-failures records as debt"
		allow := event.Way{What: "Record the tests that failed before the run as debt", Command: query(s, (*state.Run).Command) + " --allow-known-failures"}
		b.Ways = append([]event.Way{allow}, b.Ways...)
	}
	return b
}
