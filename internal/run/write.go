package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/workspace"
)

// What an author may leave in the record, in bytes.
const (
	summaryLimit = 4000
	handoffLimit = 2000
)

// write has a fresh author work on a milestone, and submits what it leaves.
func (e *engine) write(ctx context.Context, m spec.Milestone, state *Milestone) (err error) {
	attempt, from, resumed, err := e.startingPoint(ctx, m, state)
	if err != nil {
		return err
	}
	place, err := e.crew.Open(ctx, site.Write, from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, place.Close()) }()
	if err := e.emit(ctx, m.ID, attempt); err != nil {
		return err
	}
	ref := e.workRef(m.ID, attempt.Attempt)
	if err := place.Tree.Guard(ref, attempt.Base); err != nil {
		return err
	}
	baseline := e.request(m.ID, attempt.Base, attempt.Base)
	baseline.Criteria = e.dueAt(m)
	e.background.Go(func() { e.verifier.Warm(ctx, baseline) })

	brief := e.authorBrief(m, state)
	brief.Attempt, brief.Resumed = attempt.Attempt, resumed
	call := crew.Call{Brief: brief, Site: place, Milestone: m.ID, Attempt: attempt.Attempt, Criteria: spec.IDs(brief.Criteria)}
	answer, askErr := crew.Ask[role.AuthorReply](ctx, e.crew, call, nil)
	if askErr == nil {
		askErr = e.format(ctx, m.ID, place)
	}
	work := submission(answer, state.work)
	work.Base = attempt.Base
	// The work is saved however the author ended.
	work.Commit, err = place.Tree.Snapshot(context.WithoutCancel(ctx), workspace.Snapshot{Parent: attempt.Base, Message: e.message(m, work), Ref: ref})
	if err = errors.Join(askErr, err); err != nil {
		return err
	}
	if state.work != nil {
		changes, err := e.repo.Changes(ctx, state.work.Commit, work.Commit)
		if err != nil {
			return err
		}
		work.Repeat = len(changes) == 0
	}
	for _, left := range place.Tree.LeftOut() {
		work.LeftOut = append(work.LeftOut, fmt.Sprintf("%s (%s)", left.Path, left.Reason))
	}
	return e.emit(ctx, m.ID, work)
}

// startingPoint returns the next attempt and the commit that its author finds:
// an interrupted author's work, the last attempt's, or the branch.
func (e *engine) startingPoint(ctx context.Context, m spec.Milestone, state *Milestone) (attempt event.Attempted, from string, resumed bool, err error) {
	attempt = event.Attempted{Attempt: state.Attempt + 1, Title: m.Title, Base: e.tip()}
	from = attempt.Base
	if state.work != nil {
		attempt.Base, from = state.work.Base, state.work.Commit
	}
	if state.unfinished == nil {
		return attempt, from, false, nil
	}
	attempt.Attempt = state.unfinished.Attempt
	saved, ok, err := e.repo.Resolve(ctx, e.workRef(m.ID, attempt.Attempt))
	if !ok || saved == state.unfinished.Base {
		return attempt, from, false, err
	}
	return *state.unfinished, saved, true, nil
}

func submission(answer crew.Answer[role.AuthorReply], previous *event.Submitted) event.Submitted {
	reply := answer.Reply
	work := event.Submitted{
		Summary: text.Clip(strings.TrimSpace(text.Plain(reply.Summary)), summaryLimit),
		Handoff: text.Clip(strings.TrimSpace(text.Plain(reply.Handoff)), handoffLimit),
		Claims:  reply.Claims,
		Cut:     answer.Fault,
	}
	if reply.Status == role.Blocked {
		work.GaveUp, work.Summary = cmp.Or(work.Summary, "it gave no reason"), ""
	}
	if previous != nil {
		work.Summary, work.Handoff = cmp.Or(work.Summary, previous.Summary), cmp.Or(work.Handoff, previous.Handoff)
	}
	return work
}

// format runs the project's formatter. Its failure is left for the checks to judge.
func (e *engine) format(ctx context.Context, milestone string, place *site.Site) error {
	if e.cfg.Format == "" {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, e.cfg.AgentTimeout)
	defer cancel()
	var output bytes.Buffer
	exit, err := place.Run(limited, site.Command{Args: []string{"bash", "-c", e.cfg.Format}, Stderr: &output})
	if ctx.Err() != nil || err == nil && exit == 0 {
		return ctx.Err()
	}
	return e.notice(ctx, milestone, "`format` in lead.yaml failed, so the work stays as it was written: %s", text.Line(output.String(), 300))
}

// message is the commit message of a milestone's work.
func (e *engine) message(m spec.Milestone, work event.Submitted) string {
	subject := fmt.Sprintf("%s (%s %s)", text.Line(cmp.Or(m.Title, e.spec.Title, "Do the work"), 100), e.spec.ID, m.ID)
	trailers := "Spec: " + e.spec.ID + "\nMilestone: " + m.ID
	if criteria := spec.IDs(e.spec.CriteriaOf(m.ID)); len(criteria) > 0 {
		trailers += "\nCriteria: " + strings.Join(criteria, ", ")
	}
	if e.options.Card != "" {
		trailers += "\nCard: " + e.options.Card
	}
	if work.Summary == "" {
		return subject + "\n\n" + trailers + "\n"
	}
	return subject + "\n\n" + text.Wrap(work.Summary, 72) + "\n\n" + trailers + "\n"
}

// submitBranch has a milestone judged on the branch as it stands.
func (e *engine) submitBranch(ctx context.Context, m *Milestone) error {
	work := event.Submitted{Commit: e.tip()}
	work.Base = work.Commit
	if m.Fold != nil {
		work.Summary, work.Handoff = m.Fold.Summary, m.Fold.Handoff
	}
	return e.emit(ctx, m.ID, work)
}
