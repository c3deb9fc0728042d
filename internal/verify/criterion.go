package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
)

// subject is a criterion's facts in the making.
type subject struct {
	Facts
	// head is the run on the commit in question, and nil if there was none.
	head *run
	// together is set once its statements have turned out to need each other.
	together bool
}

func (v *verification) newSubject(c spec.Criterion) *subject {
	return &subject{Facts: Facts{Criterion: c, Outcome: check.Pass, Evidence: record.Evidence{
		Result: event.Result{Criterion: c.ID, Milestone: c.Milestone, Fingerprint: c.Fingerprint(), Gate: IsGate(c)},
		Commit: v.Commit, Sandbox: v.sites.Sandbox(), Started: time.Now(),
	}}}
}

// on returns the job of running the subject's check on a commit.
func (s *subject) on(commit string) job {
	return job{scripts: s.Criterion.Scripts, commit: commit, together: s.together, heldOut: s.Criterion.HeldOut}
}

// holds reports whether the commands ran and left nothing to mend.
func (s *subject) holds() bool {
	return s.head != nil && (s.Outcome == check.Pass || s.KnownFailures)
}

// testedNothing records that a success is no evidence, unless there is an objection already.
func (s *subject) testedNothing(reason string) {
	if s.holds() {
		s.Outcome, s.Reason, s.KnownFailures = check.Gap, reason, false
	}
}

// runCriteria runs each criterion's check on the commit.
func (v *verification) runCriteria(ctx context.Context) (subjects []*subject, err error) {
	firstGuard := slices.IndexFunc(v.Criteria, v.onlyGuards)
	for i, c := range v.Criteria {
		if i == firstGuard {
			if err := v.runSuiteFirst(ctx, subjects); err != nil {
				return nil, err
			}
		}
		s := v.newSubject(c)
		if err := v.runCriterion(ctx, s); err != nil {
			return nil, fmt.Errorf("checking %s: %w", c.ID, err)
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

func (v *verification) runCriterion(ctx context.Context, s *subject) error {
	if v.markedSlow(s.Criterion) && !v.Final && s.Criterion.Timing != spec.Once {
		s.Outcome, s.Reason = check.Pending, "it is marked slow, and runs on the final commit"
		return nil
	}
	if len(s.Criterion.Scripts) == 0 {
		return nil
	}
	if err := v.reproduce(ctx, s); err != nil || !s.holds() {
		return err
	}
	return v.requireTests(ctx, s)
}

// reproduce runs the check, and once more if it fails.
func (v *verification) reproduce(ctx context.Context, s *subject) (err error) {
	j := s.on(v.Commit)
	if v.onlyGuards(s.Criterion) {
		s.head, err = v.runEarlier(ctx, s)
	} else {
		s.head, err = v.run(ctx, j)
	}
	if err != nil {
		return err
	}
	v.notePassed(s.head)
	if s.NeedsReading = s.head.needsReading; s.head.verdict == check.Pass {
		return nil
	}
	s.Outcome, s.Reason, s.FailedTests = s.head.verdict, s.head.reason, ids(s.head.tests().With(testrun.Failed))
	if s.head.verdict != check.Fail || s.head.timedOut || s.head.readOnly {
		return nil
	}
	if err := v.findKnownFailures(ctx, s); err != nil || s.KnownFailures {
		return err
	}
	j.again = true
	second, err := v.run(ctx, j)
	if s.Flaky = err == nil && second.verdict == check.Pass; s.Flaky || err != nil || len(j.parts()) == 1 || second.step(0).verdict != check.Pass {
		return err
	}
	// A later statement may need what an earlier one leaves behind.
	j.again, j.together = false, true
	together, err := v.run(ctx, j)
	if err == nil && together.verdict == check.Pass {
		s.head, s.together, s.Outcome, s.Reason, s.FailedTests = together, true, check.Pass, "", nil
	}
	return err
}

// onlyGuards reports whether a criterion is checked only so that a milestone does
// not break it. The last one's checks are also the final check, which spares nothing.
func (v *verification) onlyGuards(c spec.Criterion) bool {
	return v.Work != nil && v.Work.Milestone != "" && c.Milestone != v.Work.Milestone && c.Timing == spec.Lasting && !v.isLastMilestone()
}

// compareClaim holds what the author said of a criterion against its output.
func (v *verification) compareClaim(s *subject) {
	if v.Work == nil {
		return
	}
	for _, claim := range v.Work.Claims {
		if !strings.EqualFold(claim.Criterion, s.Criterion.ID) {
			continue
		}
		s.Evidence.Claimed = text.WithDetail(string(claim.Verdict), text.Line(claim.Observed, 300))
		if s.Claimed != check.Fail && s.Claimed != check.Partial {
			s.Claimed = claim.Verdict
		}
		if s.holds() && s.Misquoted == "" {
			s.Misquoted = s.head.misquoted(string(v.sites.Redact([]byte(claim.Observed))))
		}
	}
}
