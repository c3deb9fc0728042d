package run

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/verify"
)

// Where the peer has to read a milestone, it starts on provisional facts. What seldom
// changes them runs while it reads: the gates, the earlier criteria and most trials.

// firstPart returns what of a request is done before the peer starts: the milestone's
// own criteria, and those others that only read files and so take no time.
func (s *candidate) firstPart(request verify.Request) verify.Request {
	request.Provisional, request.TestGate = true, false
	request.Criteria = slices.DeleteFunc(slices.Clone(request.Criteria), func(c spec.Criterion) bool {
		return (verify.IsGate(c) || s.isEarlier(c)) && !verify.OnlyInspects(c.Scripts)
	})
	return request
}

// complete gives a candidate the facts of its whole request, and what the peer has said meanwhile.
func (j *judge) complete(ctx context.Context, s *candidate, whole verify.Request, earlier passes) error {
	// A gate may raise a question about the same change, and one call of the peer should answer all.
	if s.holds() && slices.ContainsFunc(s.verdicts.Facts, func(f verify.Facts) bool { return f.InQuestion || len(f.Findings) > 0 }) {
		wider := whole
		wider.Provisional = true
		if err := j.checkFurther(ctx, s, wider); err != nil {
			return err
		}
	}
	if s.holds() {
		return j.checkBesidePeer(ctx, s, whole, earlier)
	}
	return j.checkFurther(ctx, s, whole)
}

func (j *judge) checkFurther(ctx context.Context, s *candidate, request verify.Request) error {
	began := time.Now()
	facts, err := j.verifier.Verify(ctx, request)
	if err != nil {
		return err
	}
	return j.takeFacts(ctx, s, facts, began)
}

// takeFacts puts fuller facts in the place of the provisional ones, and logs the verdicts that are new.
func (j *judge) takeFacts(ctx context.Context, s *candidate, facts []verify.Facts, began time.Time) error {
	logged := s.verdicts.Unanswered().Evidence()
	s.verdicts = s.verdicts.With(s.withGeneralClaim(facts))
	var news []record.Evidence
	for i, e := range s.verdicts.Unanswered().Evidence() {
		if i >= len(logged) || e.Verdict != logged[i].Verdict {
			news = append(news, e)
		}
	}
	return j.logChecked(ctx, s.milestone.ID, news, began)
}

// checkBesidePeer checks a request while the peer reads. If that finds something
// which the peer should have been told, the peer is stopped and its PASS dropped.
func (j *judge) checkBesidePeer(ctx context.Context, s *candidate, whole verify.Request, earlier passes) error {
	// These go first, since a trial of other source must not answer them on a fixed port.
	if err := j.runHeldOut(ctx, s); err != nil {
		return err
	}
	told, began := s.verdicts.Unanswered(), time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	reading, stopReading := context.WithCancel(groupCtx)
	defer stopReading()
	var facts []verify.Facts
	var outdated, stopped bool
	group.Go(func() (err error) {
		if facts, err = j.verifier.Verify(groupCtx, whole); err == nil && told.With(facts).Outdates(told) {
			outdated = true
			stopReading()
		}
		return err
	})
	group.Go(func() error {
		err := j.askPeer(reading, s, earlier)
		if stopped = err != nil && reading.Err() != nil && groupCtx.Err() == nil; stopped {
			return nil
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	s.verdicts.AddDefects(s.work.Commit, s.defects)
	if err := j.takeFacts(ctx, s, facts, began); err != nil || !outdated {
		return err
	}
	heard := stopped || s.verdicts.HasFreshOpinion()
	if s.verdicts.KeepOnlyObjections(told); heard && s.holds() {
		return j.notice(ctx, s.milestone.ID, "the peer starts again, since the last checks found more for it to weigh")
	}
	return nil
}
