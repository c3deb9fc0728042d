package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/run/state"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/worktree"
)

// What an author may leave in the record, in bytes.
const (
	summaryLimit = 4000
	handoffLimit = 2000
)

// author runs the attempts in which an agent writes a milestone.
type author struct {
	*session
	judge *judge
	// background counts the checks of a base that run while agents write.
	background sync.WaitGroup
}

// write has a fresh author work on a milestone, and submits what it leaves.
func (a *author) write(ctx context.Context, m spec.Milestone, ms *state.Milestone) (err error) {
	attempt, from, resumed, err := a.startingPoint(ctx, m, ms)
	if err != nil {
		return err
	}
	if err := a.requireTools(ctx, m, attempt.Base); err != nil {
		return err
	}
	place, err := a.crew.Open(ctx, site.Write, from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, place.Close()) }()
	if err := a.emit(ctx, m.ID, attempt); err != nil {
		return err
	}
	ref := a.workRef(m.ID, attempt.Attempt)
	if err := place.Tree.MarkUnsaved(ref, attempt.Base); err != nil {
		return err
	}
	baseline := a.judge.request(m.ID, attempt.Base, attempt.Base)
	baseline.Criteria = a.dueAt(m)
	failing := a.checkBase(ctx, baseline)

	brief := a.authorBrief(m, ms)
	brief.Attempt, brief.Resumed, brief.Failing = attempt.Attempt, resumed, text.Abridge(failing)
	call := crew.Call{Brief: brief, Site: place, Milestone: m.ID, Attempt: attempt.Attempt, Model: m.Model, Criteria: spec.IDs(brief.Criteria)}
	answer, askErr := crew.Ask[role.AuthorReply](ctx, a.crew, call, nil)
	if askErr == nil {
		askErr = a.format(ctx, m.ID, place)
	}
	work := submission(answer, ms.Work)
	work.Base = attempt.Base
	// The work is saved however the author ended.
	work.Commit, err = place.Tree.Snapshot(context.WithoutCancel(ctx), worktree.Snapshot{Parent: attempt.Base, Message: a.message(m, work), Ref: ref})
	if err = errors.Join(askErr, err); err != nil {
		return err
	}
	if ms.Work != nil {
		changes, err := a.repo.Diffs.Changes(ctx, ms.Work.Commit, work.Commit)
		if err != nil {
			return err
		}
		work.Repeat = len(changes) == 0
	}
	if work.LeftOut = leftOut(place.Tree); ms.Conflicted {
		// This author only merged, so what the one before it made is still missing.
		work.LeftOut = slices.Compact(slices.Sorted(slices.Values(slices.Concat(work.LeftOut, ms.Work.LeftOut))))
	}
	return a.emit(ctx, m.ID, work)
}

// leftOut names what the tree's last snapshot did not take, and why.
func leftOut(tree *worktree.Tree) []string {
	var names []string
	for _, left := range tree.LeftOut() {
		names = append(names, fmt.Sprintf("%s (%s)", left.Path, left.Reason))
	}
	return names
}

// leftOutClause is for the end of a reason, since a missing file may well be the cause.
func leftOutClause(m *state.Milestone) string {
	const mostNamed = 20
	if m.Work == nil || len(m.Work.LeftOut) == 0 {
		return ""
	}
	names := m.Work.LeftOut
	if len(names) > mostNamed {
		names = append(slices.Clone(names[:mostNamed]), fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return "; these never reached the checked commit: " + text.Line(strings.Join(names, ", "), 2000)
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
func (a *author) format(ctx context.Context, milestone string, place *site.Site) error {
	if a.cfg.Format == "" {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, a.cfg.AgentTimeout)
	defer cancel()
	var output bytes.Buffer
	exit, err := place.Run(limited, site.Command{Args: []string{"bash", "-c", a.cfg.Format}, Stderr: &output})
	if ctx.Err() != nil || err == nil && exit == 0 {
		return ctx.Err()
	}
	return a.notice(ctx, milestone, "`format` in lead.yaml failed, so the work stays as it was written: %s", text.Line(output.String(), 300))
}
