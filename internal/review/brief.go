package review

import (
	"context"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
)

// How much of a check's output the peer gets, when it has to read it and when not.
const (
	outputToRead = 16 << 10
	outputToSkim = 2 << 10
)

func (p Peer) brief(ctx context.Context, req Request) (brief role.PeerBrief, err error) {
	brief = role.PeerBrief{Milestone: req.Milestone, Cut: req.Work.Cut, NeedsChangedLine: req.NeedsChangedLine, Unchanged: req.Work.Commit == req.Work.Base}
	brief.Defects = req.Objections[verdict.ReviewGate]
	// Whoever rules gets the user's words and the facts, and not the author's plea.
	hearsAuthor := len(req.Questions) == 0
	if hearsAuthor {
		brief.Summary, brief.Handoff = req.Work.Summary, req.Work.Handoff
	} else {
		brief.Messages = p.Words.Messages
	}
	for _, e := range req.Criteria {
		criterion, _ := p.Spec.Criterion(e.Criterion)
		c := role.Case{
			Criterion: criterion, Inspect: len(criterion.Scripts) == 0, Read: e.Method == event.ByPeerReading,
			Guard: slices.Contains(req.Guards, e.Criterion), Notes: e.Notes, Objection: req.Objections[e.Criterion],
		}
		limit := outputToSkim
		if c.Read {
			limit = outputToRead
		}
		c.Output = text.Excerpt(text.Plain(string(e.Output)), limit, demandsOf(criterion))
		if hearsAuthor && slices.ContainsFunc(req.Work.Claims, func(claim event.Claim) bool { return claim.Criterion == e.Criterion }) {
			c.Claimed = e.Claimed
		}
		for _, notice := range e.Notices {
			if notice.Kind == event.NoticeTests && !slices.Contains(brief.Cautions, notice.Text) {
				brief.Cautions = append(brief.Cautions, notice.Text)
			}
		}
		brief.Cases = append(brief.Cases, c)
	}
	if brief.Change, err = role.ReadChange(ctx, p.Repo, req.Since, req.Work.Commit); err != nil {
		return brief, err
	}
	shown := brief.Diff
	for _, q := range req.Questions {
		question := role.Question{ID: q.ID, Fact: q.Fact, Ask: q.Ask, OldTests: q.OldTests, Failure: text.Plain(q.Failure), HeldOut: q.HeldOut}
		if tested, ok := p.Spec.Criterion(q.Criterion); ok && !slices.ContainsFunc(brief.Cases, func(c role.Case) bool { return c.Criterion.ID == tested.ID }) {
			question.Tested = &tested
		}
		question.Diff = text.Clip(role.Unseen(q.Diff, shown), outputToRead)
		shown += question.Diff
		brief.Questions = append(brief.Questions, question)
	}
	// A diff that was cut may have lost the very changes that make a check easier.
	for _, e := range req.Criteria {
		if diff := text.Clip(role.Unseen(e.JudgeDiff, shown), outputToRead); len(brief.Files) > 0 && len(brief.Questions) == 0 && diff != "" && !slices.Contains(brief.Judges, diff) {
			brief.Judges, shown = append(brief.Judges, diff), shown+diff
		}
	}
	return brief, nil
}

// demandsOf returns all the words in which a criterion says what its output must show.
func demandsOf(c spec.Criterion) string {
	parts := append([]string{c.Title, c.Text}, c.Unread...)
	for _, script := range c.Scripts {
		parts = append(parts, script.Source)
	}
	return strings.Join(parts, "\n")
}
