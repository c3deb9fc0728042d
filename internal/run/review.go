package run

import (
	"context"
	"maps"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/review"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/verdict"
)

// passes holds the latest PASS that a peer gave each criterion.
type passes map[string]verdict.EarlierPass

func (p passes) add(commit string, results ...event.Result) {
	for _, r := range results {
		if r.Peer == check.Pass && r.Verdict == check.Pass {
			p[r.Criterion] = verdict.EarlierPass{Result: r, Commit: commit}
		}
	}
}

func foldedPasses(st *state.Run) passes {
	given := passes{}
	for _, fold := range st.Folds {
		given.add(fold.Commit, fold.Results...)
	}
	if st.Final != nil && st.Final.Commit == st.Tip {
		given.add(st.Final.Commit, st.Final.Results...)
	}
	return given
}

// needsPeer reports whether a criterion cannot pass on its commands alone.
func (j *judge) needsPeer(c spec.Criterion) bool {
	return !c.Manual && (j.spec.Tier != spec.TierS || c.Kind() != spec.Mechanical || j.isGuard(c))
}

// isGuard reports whether a model's check for c passed before any work was done.
func (j *judge) isGuard(c spec.Criterion) bool {
	return c.Origin == spec.Proposed && query(j.session, func(st *state.Run) bool { return st.Bound[c.ID].Guard })
}

// isFeedback reports whether c stands for the user's feedback on a finished run.
func (s *session) isFeedback(c spec.Criterion) bool {
	return slices.ContainsFunc(s.state.Extensions, func(x event.Extended) bool { return x.Criterion == c.ID })
}

// keepPasses gives a case the peer's last PASS on each criterion, for when no peer is called.
func (j *judge) keepPasses(c verdict.Case) {
	earlier := query(j.session, foldedPasses)
	for _, f := range c.Facts {
		if pass, ok := earlier[f.Criterion.ID]; ok && pass.Fingerprint == f.Evidence.Fingerprint {
			c.Opinions[f.Criterion.ID] = verdict.Opinion{Verdict: check.Pass, Earlier: &pass}
		}
	}
}

// review runs the held-out tests on work that passes its checks, and has the peer read it.
func (j *judge) review(ctx context.Context, s *candidate, earlier passes) error {
	if err := j.runHeldOut(ctx, s); err != nil {
		return err
	}
	err := j.askPeer(ctx, s, earlier)
	s.verdicts.AddDefects(s.work.Commit, s.defects)
	return err
}

// askPeer adds to a case the earlier opinions that still stand, and has the peer answer the rest.
func (j *judge) askPeer(ctx context.Context, s *candidate, earlier passes) error {
	for _, e := range s.verdicts.Review().Criteria {
		pass := earlier[e.Criterion]
		if stands, err := review.Stands(ctx, j.repo, pass, e); err != nil {
			return err
		} else if stands {
			s.verdicts.Opinions[e.Criterion] = verdict.Opinion{Verdict: check.Pass, Earlier: &pass}
		}
	}
	request := review.Request{
		Review: s.verdicts.Review(), Milestone: s.milestone, Attempt: s.state.Attempt, Work: s.work,
		Since: j.unreviewedSince(s), Changed: s.work.Base, Objections: map[string]string{},
	}
	if request.Empty() {
		return nil
	}
	if s.verdicts.Unchanged {
		// The work may have been there already: in the milestone's files, or from an earlier milestone.
		request.Changed, request.Existing = j.origin(), s.milestone.Files
	}
	for _, e := range request.Criteria {
		c, _ := j.spec.Criterion(e.Criterion)
		if j.isGuard(c) {
			request.Guards = append(request.Guards, c.ID)
		}
		if j.isFeedback(c) {
			request.Feedback = append(request.Feedback, c.ID)
		}
	}
	if s.state.Rejection != nil {
		for _, r := range s.state.Rejection.Results {
			if r.Peer == check.Fail || r.Peer == check.Partial {
				request.Objections[r.Criterion] = r.Reason
			}
		}
	}
	answers, err := review.Peer{Repo: j.repo, Crew: j.crew, Spec: j.spec, Words: j.userWords()}.Ask(ctx, request)
	maps.Copy(s.verdicts.Opinions, answers.Opinions)
	maps.Copy(s.verdicts.Rulings, answers.Rulings)
	for _, defect := range answers.Defects {
		if !slices.Contains(s.defects, defect) {
			s.defects = append(s.defects, defect)
		}
	}
	return err
}

func (j *judge) userWords() review.UserWords {
	return query(j.session, func(st *state.Run) review.UserWords {
		return review.UserWords{Spec: j.written, Messages: slices.Concat(st.Revisions(), st.RetryNotes)}
	})
}

// unreviewedSince returns the commit after which no peer has read the work: a
// milestone without criteria is read with the next one that has some.
func (j *judge) unreviewedSince(s *candidate) string {
	if s.work.Commit == s.work.Base && (s.state.Fold != nil || s.verdicts.Built) {
		return j.origin()
	}
	since := s.work.Base
	for _, fold := range slices.Backward(s.folds) {
		if fold.Reviewed || fold.Commit != since {
			break
		}
		since = fold.Base
	}
	return since
}
