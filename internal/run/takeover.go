package run

import (
	"context"
	"errors"
	"slices"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/workspace"
)

// Takeover lends the user a ready worktree at the blocked attempt, and returns
// its path. Asked again, it returns the same worktree as the user left it.
func Takeover(ctx context.Context, p *project.Project, s *spec.Spec) (dir string, err error) {
	_, err = hold(ctx, p, s, Options{}, func(e *engine) error {
		m, err := e.stuckMilestone()
		if err != nil {
			return err
		}
		dir, err = e.lend(ctx, m)
		return err
	})
	return dir, err
}

// stuckMilestone returns the milestone that a hand fix is for.
func (e *engine) stuckMilestone() (*Milestone, error) {
	if !e.state.started() {
		return nil, notStarted(e.spec)
	}
	for _, stuck := range []func(*Milestone) bool{
		func(m *Milestone) bool { return m.Blocker != nil },
		func(m *Milestone) bool { return m.rejection != nil && !m.settled() },
		func(m *Milestone) bool { return m.work != nil || m.unfinished != nil },
	} {
		if i := slices.IndexFunc(e.state.Milestones, stuck); i >= 0 {
			return e.state.Milestones[i], nil
		}
	}
	return nil, problem.Input("no milestone of %s is blocked", e.spec.ID).Fix("lead status %s", Arg(e.spec))
}

// loan names the worktree that is lent for a milestone's latest attempt.
func (e *engine) loan(m *Milestone) string {
	return spec.Digest(e.state.Start.Session, e.workRef(m.ID, m.Attempt))
}

// lastWork returns the latest commit of a milestone's work, and its base.
func (e *engine) lastWork(ctx context.Context, m *Milestone) (commit, base string, err error) {
	if err := e.repo.Rescue(ctx); err != nil {
		return "", "", err
	}
	attempt, from, _, err := e.startingPoint(ctx, spec.Milestone{ID: m.ID}, m)
	return from, attempt.Base, err
}

func (e *engine) lend(ctx context.Context, m *Milestone) (string, error) {
	if tree, err := e.repo.Lent(e.loan(m)); err != nil {
		return "", err
	} else if tree != nil {
		return tree.Dir, tree.Lend(e.loan(m))
	}
	commit, base, err := e.lastWork(ctx, m)
	if err != nil {
		return "", err
	}
	if err := e.equip(ctx); err != nil {
		return "", err
	}
	place, err := e.crew.Open(ctx, site.Write, commit)
	if err != nil {
		return "", err
	}
	if err = place.Tree.Guard(e.workRef(m.ID, m.Attempt)+"-by-hand", base); err == nil {
		err = place.Tree.Lend(e.loan(m))
	}
	return place.Dir, errors.Join(err, place.Close())
}

// recheck judges the user's changes, in the lent worktree or on the branch,
// and uses no attempt.
func (e *engine) recheck(ctx context.Context) error {
	if _, err := e.stuckMilestone(); err != nil {
		return err
	}
	if err := e.launchWith(ctx); err != nil {
		return err
	}
	stop, err := e.recheckStuck(ctx)
	return e.leave(ctx, stop, err)
}

func (e *engine) recheckStuck(ctx context.Context) (event.Stopped, error) {
	if err := e.repo.PinRefs(ctx, e.state.Start.Session); err != nil {
		return event.Stopped{}, err
	}
	if err := e.record.Pin(ctx); err != nil {
		return event.Stopped{}, err
	}
	for _, m := range e.spec.Work() {
		if state := e.state.milestone(m.ID); !state.settled() && (state.rejection != nil || state.work != nil || state.unfinished != nil) {
			if err := e.recheckMilestone(ctx, m, state); err != nil {
				return event.Stopped{}, err
			}
		}
	}
	if len(e.state.Blockers()) == 0 && e.state.folded() {
		if reopened, err := e.checkBranch(ctx); err != nil {
			return event.Stopped{}, err
		} else if !reopened {
			return e.finish(ctx)
		}
	}
	if blockers := e.state.Blockers(); len(blockers) > 0 {
		return event.Stopped{Status: event.StatusBlocked, Reason: blockers[0].Reason}, nil
	}
	return event.Stopped{Status: event.StatusPaused, Reason: "your changes have folded"}, nil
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
		return e.block(ctx, event.Blocked{Milestone: m.ID, Cause: event.CauseVerdict, Reason: "your changes conflict with the branch in " + abridge(state.conflicts)})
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
