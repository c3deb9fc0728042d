package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/run/state"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
)

// How much of a check's output the peer gets, when it has to read it and when not.
const (
	outputToRead = 16 << 10
	outputToSkim = 2 << 10
)

// hearing is one piece of evidence before the peer.
type hearing struct {
	criterion spec.Criterion
	evidence  *record.Evidence
}

// hear calls the peer and lowers the verdicts that it does not confirm.
func (j *judge) hear(ctx context.Context, t *trial, hearings []hearing) (err error) {
	brief, err := j.peerBrief(ctx, t, hearings)
	if err != nil {
		return err
	}
	place, err := j.crew.Open(ctx, site.Read, t.work.Commit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, place.Close()) }()

	call := crew.Call{Brief: brief, Site: place, Milestone: t.milestone.ID, Attempt: t.state.Attempt}
	for _, h := range hearings {
		call.Criteria = append(call.Criteria, h.criterion.ID)
	}
	lines := &citedLines{judge: j, commit: t.work.Commit, worktree: place.Dir}
	answer, err := crew.Ask(ctx, j.crew, call, func(reply role.PeerReply) error {
		var faults []error
		for _, h := range hearings {
			given, _, fault := j.weigh(ctx, lines, h, reply)
			if fault == nil && given.Verdict != check.Pass {
				return nil // The work goes back anyway, and asking again could only talk the objection away.
			}
			faults = append(faults, fault)
		}
		return errors.Join(faults...)
	})
	if err != nil {
		return err
	}
	for _, h := range hearings {
		given, quoted, fault := j.weigh(ctx, lines, h, answer.Reply)
		if fault != nil && answer.Reply.Verdicts == nil {
			fault = errors.New("the peer " + answer.Fault)
		}
		h.settle(given, quoted, fault)
		if j.isFeedback(h.criterion) {
			h.evidence.Detail += "\nThe change that the peer read:\n" + brief.Diff
		}
	}
	return lines.err
}

// weigh returns the peer's opinion of one criterion and the lines that it
// cites, or why the opinion does not count.
func (j *judge) weigh(ctx context.Context, lines *citedLines, h hearing, reply role.PeerReply) (role.Opinion, []quote, error) {
	given, ok := reply.On(h.criterion.ID)
	if !ok {
		return given, nil, fmt.Errorf("the peer gave no verdict on %s", h.criterion.ID)
	}
	quoted, fault := lines.confirm(ctx, given.Cites)
	switch {
	case given.Verdict != check.Pass || !j.mustCite(h):
		return given, quoted, nil
	case fault != nil:
		return given, nil, fmt.Errorf("the peer's PASS on %s %w", h.criterion.ID, fault)
	case len(quoted) == 0:
		return given, nil, fmt.Errorf("the peer's PASS on %s cites no file and line", h.criterion.ID)
	default:
		return given, quoted, nil
	}
}

// mustCite reports whether cited lines are all the evidence that there can be.
// For feedback, the diff is.
func (j *judge) mustCite(h hearing) bool {
	return h.evidence.Method == event.ByPeerInspection && !j.isFeedback(h.criterion)
}

// settle lets the peer lower a verdict. Only a PASS ever comes before it.
func (h hearing) settle(given role.Opinion, quoted []quote, fault error) {
	ev := h.evidence
	if fault != nil {
		ev.Verdict, ev.Reason = check.Gap, fault.Error()
		return
	}
	reason := text.Clip(text.Plain(given.Reason), 2000)
	ev.Peer, ev.Verdict = given.Verdict, given.Verdict
	switch {
	case given.Verdict != check.Pass:
		ev.Reason, ev.Seen = "the peer says: "+cmp.Or(reason, "(no reason given)"), text.Clip(string(ev.Output), outputToSkim)
	case peerDecides(ev.Result):
		ev.Reason = "the peer says: " + cmp.Or(reason, "it holds")
	case reason != "":
		ev.Detail += "\nThe peer says: " + reason + "\n"
	}
	for _, q := range quoted {
		ev.Cites = append(ev.Cites, q.at)
		ev.Detail += fmt.Sprintf("\nCited and confirmed, %s: %s", q.at, q.line)
	}
}

func (j *judge) peerBrief(ctx context.Context, t *trial, hearings []hearing) (brief role.PeerBrief, err error) {
	brief = role.PeerBrief{Milestone: t.milestone, Summary: t.work.Summary, Cut: t.work.Cut}
	for _, h := range hearings {
		ev := h.evidence
		c := role.Case{
			Criterion: h.criterion, Inspect: ev.Method == event.ByPeerInspection, Read: ev.Method == event.ByPeerReading,
			Guard: j.isGuard(h.criterion), Output: text.Clip(string(ev.Output), outputToSkim), Notes: ev.Notes,
		}
		if c.Read {
			c.Output = text.Clip(string(ev.Output), outputToRead)
		}
		if ev.Claimed != generalClaim(t.work) {
			c.Claimed = ev.Claimed
		}
		if t.state.Rejection != nil {
			if r, ok := state.ResultFor(t.state.Rejection.Results, pinned(h.criterion)); ok && objects(r) {
				c.Objection = r.Reason
			}
		}
		brief.Cases = append(brief.Cases, c)
		if diff := text.Clip(ev.JudgeDiff, outputToRead); diff != "" && !slices.Contains(brief.Judges, diff) {
			brief.Judges = append(brief.Judges, diff)
		}
	}
	brief.Change, err = role.ReadChange(ctx, j.repo, j.unreviewedSince(t), t.work.Commit)
	return brief, err
}

// unreviewedSince returns the commit after which no peer has read the work: a
// milestone without criteria is read with the next one that has some.
func (j *judge) unreviewedSince(t *trial) string {
	if t.state.Fold != nil && t.work.Commit == t.work.Base {
		return j.origin()
	}
	return query(j.session, func(s *state.Run) string {
		since := t.work.Base
		for _, fold := range slices.Backward(s.Folds) {
			if fold.Reviewed || fold.Commit != since {
				break
			}
			since = fold.Base
		}
		return since
	})
}
