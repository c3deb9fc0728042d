package run

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/spec"
	"lead/internal/verify"
)

// The guards of a milestone are the gates and the earlier criteria. They seldom
// fail, so where the peer has to read the work they run while it does.

// withoutGuards returns the part of a request that is the milestone's own, with
// the guards that only read files: they are done before a peer could start.
func (s *candidate) withoutGuards(request verify.Request) verify.Request {
	request.TestGate = false
	request.Criteria = slices.DeleteFunc(slices.Clone(request.Criteria), func(c spec.Criterion) bool {
		return (verify.IsGate(c) || s.isEarlier(c)) && !verify.OnlyInspects(c.Scripts)
	})
	return request
}

// reviewBesideGuards completes the case of a candidate whose own criteria have been run.
func (j *judge) reviewBesideGuards(ctx context.Context, s *candidate, earlier passes) error {
	if s.guards == nil {
		return j.reviewIfHolds(ctx, s, earlier)
	}
	// Changed tests may raise questions in a guard too, and one call of the peer should answer all.
	overlap := s.holds() && !slices.ContainsFunc(s.verdicts.Facts, func(f verify.Facts) bool { return len(f.ChangedJudges)+len(f.Findings) > 0 })
	var guards []verify.Facts
	began := time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		guards, err = j.verifier.Verify(groupCtx, *s.guards)
		return err
	})
	if overlap {
		group.Go(func() error { return j.review(groupCtx, s, earlier) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	guards = slices.DeleteFunc(guards, func(guard verify.Facts) bool {
		return slices.ContainsFunc(s.verdicts.Facts, func(f verify.Facts) bool { return f.Criterion.ID == guard.Criterion.ID })
	})
	s.verdicts.Facts = append(s.verdicts.Facts, guards...)
	if err := j.logChecked(ctx, s.verdicts, guards, began); err != nil {
		return err
	}
	return j.reviewIfHolds(ctx, s, earlier)
}

func (j *judge) reviewIfHolds(ctx context.Context, s *candidate, earlier passes) error {
	if !s.holds() {
		return nil
	}
	return j.review(ctx, s, earlier)
}
