package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/workspace"
)

// recheck judges the user's changes, in the lent worktree or on the branch,
// and uses no attempt.
func (e *engine) recheck(ctx context.Context) error {
	unchecked := e.state.folded() && !e.state.finalChecked()
	if !unchecked && !slices.ContainsFunc(e.state.Milestones, (*Milestone).recheckable) {
		return problem.Input("%s has no work that waits to be checked", e.spec.ID).Fix("lead status %s", Arg(e.spec))
	}
	// It needs no author, so it may well lack the flags that the run goes on with.
	e.options.Flags = cmp.Or(e.options.Flags, e.state.Launch.Flags)
	if err := e.launchWith(ctx); err != nil {
		return err
	}
	var stop event.Stopped
	err := e.recheckAll(ctx)
	if err == nil {
		stop, err = e.conclude(ctx, "your changes have folded")
	}
	return e.leave(ctx, stop, err)
}

// recheckable reports whether the milestone has work that does not hold as the SPEC now reads.
func (m *Milestone) recheckable() bool {
	return !m.settled() && (m.Fold != nil || m.work != nil || m.unfinished != nil)
}

func (e *engine) recheckAll(ctx context.Context) error {
	if err := e.repo.PinRefs(ctx, e.state.Start.Session); err != nil {
		return err
	}
	if err := e.record.Pin(ctx); err != nil {
		return err
	}
	if _, err := e.recallFindings(ctx); err != nil {
		return err
	}
	for _, m := range e.spec.Work() {
		if state := e.state.milestone(m.ID); state.recheckable() {
			if err := e.recheckMilestone(ctx, m, state); err != nil {
				return err
			}
		}
	}
	if len(e.state.Blockers()) > 0 {
		return nil
	}
	if err := e.checkBranch(ctx); err != nil {
		return err
	}
	// A recheck calls no author, so what it reopens waits for the user.
	for _, m := range e.state.Milestones {
		if len(m.owes) > 0 {
			if err := e.blockMilestone(ctx, m, event.CauseVerdict, m.rejection.Reason); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *engine) recheckMilestone(ctx context.Context, m spec.Milestone, state *Milestone) (err error) {
	loan := e.loan(state)
	lent, err := e.repo.Lent(loan)
	if err != nil {
		return err
	}
	if lent != nil {
		defer func() {
			if state.settled() {
				err = errors.Join(err, lent.EndLoan(), lent.Release())
			} else {
				err = errors.Join(err, lent.Lend(loan))
			}
		}()
	}
	work, err := e.handFix(ctx, m, state, lent)
	if err != nil {
		return err
	}
	if err := e.emit(ctx, m.ID, work); err != nil {
		return err
	}
	if err := e.judge(ctx, m, e.standing(m.ID)); err != nil || state.settled() {
		return err
	}
	if state.conflicted {
		return e.block(ctx, event.Blocked{Milestone: m.ID, Cause: event.CauseVerdict, Reason: "your changes conflict with the branch in " + text.Abridge(state.conflicts)})
	}
	return e.blockMilestone(ctx, state, event.CauseVerdict, state.rejection.Reason)
}

// handFix returns the work as the user left it.
func (e *engine) handFix(ctx context.Context, m spec.Milestone, state *Milestone, lent *workspace.Tree) (work event.Submitted, err error) {
	work = event.Submitted{ByUser: true}
	if state.work != nil {
		work.Summary, work.Handoff = state.work.Summary, state.work.Handoff
	}
	if work.Commit, work.Base, err = e.lastWork(ctx, state); err != nil {
		return work, err
	}
	if lent == nil {
		// Where the user's commits on the branch clash with the attempt, they replace it.
		merged, err := e.repo.Merge(ctx, e.tip(), work.Commit, e.message(m, work))
		if len(merged.Conflicts) > 0 && e.state.adoptedLast() {
			work.Commit, work.Base = e.tip(), e.tip()
		}
		return work, err
	}
	if work.Base, err = e.repo.MergeBase(ctx, lent.Commit(), e.tip()); err != nil {
		return work, err
	}
	ref := e.workRef(m.ID, state.Attempt) + "-by-hand"
	if work.Commit, err = lent.Snapshot(ctx, workspace.Snapshot{Parent: work.Base, Message: e.message(m, work), Ref: ref}); err != nil {
		return work, err
	}
	if work.Edits, err = e.edits(ctx, lent.Commit(), work.Commit); err != nil {
		return work, err
	}
	return work, lent.Guard(ref, work.Base)
}

// adoptedLast reports whether the branch's tip is a commit of the user's.
func (s *State) adoptedLast() bool {
	if len(s.Folds) == 0 {
		return s.Tip != s.Start.Base
	}
	return s.Tip != s.Folds[len(s.Folds)-1].Commit
}
