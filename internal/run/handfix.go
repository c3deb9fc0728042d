package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/worktree"
)

// handFixes lends the user a worktree, and judges what they change by hand.
type handFixes struct{ *runner }

// recheck judges the user's changes, in the lent worktree or on the branch,
// and uses no attempt.
func (h handFixes) recheck(ctx context.Context) error {
	unchecked := h.state.AllFolded() && !h.state.FinalChecked()
	if !unchecked && !slices.ContainsFunc(h.state.Milestones, (*state.Milestone).Recheckable) {
		return problem.Input("%s has no work that waits to be checked", h.spec.ID).Fix("lead status %s", Arg(h.spec))
	}
	// It needs no author, so it may well lack the flags that the run goes on with.
	h.options.Flags = cmp.Or(h.options.Flags, h.state.Launch.Flags)
	if err := h.setup.launchWith(ctx); err != nil {
		return err
	}
	h.verifier.Afresh()
	var stop event.Stopped
	err := h.recheckAll(ctx)
	if err == nil {
		_, err = h.reread(ctx)
	}
	if err == nil {
		stop, err = h.conclude(ctx, paused("your changes have folded"))
	}
	return h.leave(ctx, stop, err)
}

func (h handFixes) recheckAll(ctx context.Context) error {
	if err := h.project.Pool.PinRefs(ctx, h.state.Start.Session); err != nil {
		return err
	}
	if err := h.record.Pin(ctx); err != nil {
		return err
	}
	if _, err := h.setup.recallFindings(ctx); err != nil {
		return err
	}
	for _, m := range h.spec.Work() {
		if ms := h.state.Milestone(m.ID); ms.Recheckable() {
			if err := h.recheckMilestone(ctx, m, ms); err != nil {
				return err
			}
		}
	}
	if len(h.state.Blockers()) > 0 {
		return nil
	}
	if err := h.judge.checkBranch(ctx); err != nil {
		return err
	}
	// A recheck calls no author, so what it reopens waits for the user.
	for _, m := range h.state.Milestones {
		if len(m.Owes) > 0 {
			if err := h.blockMilestone(ctx, m, event.CauseVerdict, m.Rejection.Reason); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h handFixes) recheckMilestone(ctx context.Context, m spec.Milestone, ms *state.Milestone) (err error) {
	loan := h.loan(ms)
	lent, err := h.project.Pool.Reserved(loan)
	if err != nil {
		return err
	}
	if lent != nil {
		defer func() {
			if ms.Settled() {
				err = errors.Join(err, h.takeBack(ctx, m.ID, lent), lent.Release())
			} else {
				err = errors.Join(err, lent.Reserve(loan))
			}
		}()
	}
	work, err := h.handFix(ctx, m, ms, lent)
	if err != nil {
		return err
	}
	if err := h.emit(ctx, m.ID, work); err != nil {
		return err
	}
	if err := h.judge.decide(ctx, m, h.snapshot(m.ID)); err != nil || ms.Settled() {
		return err
	}
	if ms.Conflicted {
		return h.block(ctx, event.Blocked{Milestone: m.ID, Cause: event.CauseVerdict, Reason: "your changes conflict with the branch in " + text.Abridge(ms.Conflicts)})
	}
	return h.blockMilestone(ctx, ms, event.CauseVerdict, ms.Rejection.Reason)
}

// handFix returns the work as the user left it.
func (h handFixes) handFix(ctx context.Context, m spec.Milestone, ms *state.Milestone, lent *worktree.Tree) (work event.Submitted, err error) {
	work = event.Submitted{ByUser: true}
	if ms.Work != nil {
		work.Summary, work.Handoff, work.LeftOut = ms.Work.Summary, ms.Work.Handoff, ms.Work.LeftOut
	}
	if work.Commit, work.Base, err = h.lastWork(ctx, ms); err != nil {
		return work, err
	}
	if lent == nil {
		// Where the user's commits on the branch clash with the attempt, they replace it.
		merged, err := h.repo.Merges.Merge(ctx, h.tip(), work.Commit, h.message(m, work))
		if len(merged.Conflicts) > 0 && h.state.AdoptedLast() {
			work.Commit, work.Base = h.tip(), h.tip()
		}
		return work, err
	}
	if work.Base, err = h.repo.History.MergeBase(ctx, lent.Commit(), h.tip()); err != nil {
		return work, err
	}
	ref := h.workRef(m.ID, ms.Attempt) + "-by-hand"
	if work.Commit, err = lent.Snapshot(ctx, worktree.Snapshot{Parent: work.Base, Message: h.message(m, work), Ref: ref}); err != nil {
		return work, err
	}
	work.LeftOut = leftOut(lent)
	if work.Edits, err = h.edits(ctx, lent.Commit(), work.Commit); err != nil {
		return work, err
	}
	return work, lent.MarkUnsaved(ref, work.Base)
}
