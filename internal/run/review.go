package run

import (
	"context"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// opinion is a peer's PASS, and the commit that it was about.
type opinion struct {
	event.Result
	commit string
}

func opinions(evidence []record.Evidence) map[string]opinion {
	given := map[string]opinion{}
	for _, ev := range evidence {
		if ev.Peer == check.Pass {
			given[ev.Criterion] = opinion{ev.Result, ev.Commit}
		}
	}
	return given
}

// foldedOpinions returns the latest PASS that a peer gave each folded criterion.
func foldedOpinions(s *state.Run) map[string]opinion {
	given := map[string]opinion{}
	note := func(commit string, results []event.Result) {
		for _, r := range results {
			if r.Peer == check.Pass {
				given[r.Criterion] = opinion{r, commit}
			}
		}
	}
	for _, fold := range s.Folds {
		note(fold.Commit, fold.Results)
	}
	if s.Final != nil && s.Final.Commit == s.Tip {
		note(s.Final.Commit, s.Final.Results)
	}
	return given
}

// needsPeer reports whether a criterion cannot pass on its commands alone.
func (j *judge) needsPeer(c spec.Criterion) bool {
	return !c.Manual && (j.spec.Tier != spec.TierS || c.Kind() != spec.Mechanical || j.isGuard(c))
}

// isGuard reports whether a model's check for c passed before any work was done.
func (j *judge) isGuard(c spec.Criterion) bool {
	return c.Origin == spec.Proposed && query(j.session, func(s *state.Run) bool { return s.Bound[c.ID].Guard })
}

// isFeedback reports whether c stands for the user's feedback on a finished run.
func (j *judge) isFeedback(c spec.Criterion) bool {
	return slices.ContainsFunc(j.state.Extensions, func(x event.Extended) bool { return x.Criterion == c.ID })
}

// peerDecides reports whether the lead's own PASS means only that nothing contradicts the criterion.
func peerDecides(r event.Result) bool {
	return r.Method == event.ByPeerReading || r.Method == event.ByPeerInspection
}

// unconfirmed reports whether r is a PASS that still needs a peer to mean anything.
func unconfirmed(r event.Result) bool {
	return r.Verdict == check.Pass && peerDecides(r) && r.Peer != check.Pass
}

// objects reports whether the peer lowered a verdict.
func objects(r event.Result) bool { return r.Peer == check.Fail || r.Peer == check.Partial }

// review has the peer judge what needs a peer and has no opinion that still
// stands. It reports whether work is held up for want of a verdict alone.
func (j *judge) review(ctx context.Context, t *trial, earlier map[string]opinion) (undecided bool, err error) {
	var hearings []hearing
	for i := range t.evidence {
		ev := &t.evidence[i]
		c, ok := j.spec.Criterion(ev.Criterion)
		if !ok || ev.Verdict != check.Pass || !t.everything && !j.needsPeer(c) && !peerDecides(ev.Result) {
			continue
		}
		stands, err := j.stands(ctx, earlier[c.ID], *ev)
		switch {
		case err != nil:
			return false, err
		case stands:
			carryOver(ev, earlier[c.ID])
		case j.accepted(ev.Result):
			ev.Verdict, ev.Reason = check.Gap, "no peer has confirmed it"
		default:
			hearings = append(hearings, hearing{c, ev})
		}
	}
	if len(hearings) > 0 {
		err = j.hear(ctx, t, hearings)
	}
	j.applyUsersWord(t.evidence)
	objected := slices.ContainsFunc(hearings, func(h hearing) bool { return objects(h.evidence.Result) })
	return anyBlocks(t.evidence) && !objected, err
}

func (j *judge) accepted(r event.Result) bool {
	word := query(j.session, func(s *state.Run) event.Resolved { return s.Decisions[r.Criterion] })
	return word.Action == event.Accept && word.Fingerprint == r.Fingerprint
}

// stands reports whether what the peer based a PASS on is still so.
func (j *judge) stands(ctx context.Context, o opinion, ev record.Evidence) (bool, error) {
	switch {
	case o.Peer != check.Pass || o.Fingerprint != ev.Fingerprint:
		return false, nil
	case !peerDecides(ev.Result) || o.commit == ev.Commit:
		return true, nil
	case o.OutputDigest != ev.OutputDigest:
		return false, nil
	}
	changes, err := j.repo.Changes(ctx, o.commit, ev.Commit)
	for _, cite := range o.Cites {
		for _, change := range changes {
			if file := parseCitation(cite, "").file; file == change.Path || file == change.OldPath {
				return false, nil
			}
		}
	}
	return err == nil, err
}

func carryOver(ev *record.Evidence, o opinion) {
	ev.Peer, ev.Cites, ev.Method = o.Peer, o.Cites, o.Method
	if peerDecides(ev.Result) {
		ev.Reason = o.Reason
	}
	ev.Detail += fmt.Sprintf("\nThe peer gave its verdict at %s.\n", o.commit)
}
