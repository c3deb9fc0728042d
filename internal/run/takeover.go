package run

import (
	"context"
	"errors"
	"slices"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/worktree"
)

// Takeover lends the user a ready worktree at the blocked attempt, and returns
// its path. Asked again, it returns the same worktree as the user left it.
func Takeover(ctx context.Context, p *project.Project, s *spec.Spec) (dir string, err error) {
	_, err = withRunner(ctx, p, s, Options{}, func(r *runner) error {
		h := handFixes{r}
		m, err := h.stuckMilestone()
		if err != nil {
			return err
		}
		dir, err = h.lend(ctx, m)
		return err
	})
	return dir, err
}

// stuckMilestone returns the milestone that a hand fix is for.
func (h handFixes) stuckMilestone() (*state.Milestone, error) {
	if !h.state.Started() {
		return nil, notStarted(h.spec)
	}
	for _, stuck := range []func(*state.Milestone) bool{
		func(m *state.Milestone) bool { return m.Blocker != nil },
		(*state.Milestone).Retriable,
		(*state.Milestone).Recheckable,
	} {
		if i := slices.IndexFunc(h.state.Milestones, stuck); i >= 0 {
			return h.state.Milestones[i], nil
		}
	}
	return nil, problem.Input("no milestone of %s is blocked", h.spec.ID).Fix("lead status %s", Arg(h.spec))
}

// loan names the worktree that is lent for a milestone's latest attempt.
func (h handFixes) loan(m *state.Milestone) string {
	return spec.Digest(h.state.Start.Session, h.workRef(m.ID, m.Attempt))
}

// lastWork returns the latest commit of a milestone's work, and its base.
func (h handFixes) lastWork(ctx context.Context, m *state.Milestone) (commit, base string, err error) {
	if err := h.project.Pool.SaveAbandoned(ctx); err != nil {
		return "", "", err
	}
	attempt, from, _, err := h.startingPoint(ctx, spec.Milestone{ID: m.ID}, m)
	return from, attempt.Base, err
}

func (h handFixes) lend(ctx context.Context, m *state.Milestone) (string, error) {
	if tree, err := h.project.Pool.Reserved(h.loan(m)); err != nil {
		return "", err
	} else if tree != nil {
		return tree.Dir, tree.Reserve(h.loan(m))
	}
	commit, base, err := h.lastWork(ctx, m)
	if err != nil {
		return "", err
	}
	if err := h.openTools(ctx); err != nil {
		return "", err
	}
	place, err := h.crew.Open(ctx, site.Write, commit)
	if err != nil {
		return "", err
	}
	if err = place.Tree.MarkUnsaved(h.workRef(m.ID, m.Attempt)+"-by-hand", base); err == nil {
		err = place.Tree.Reserve(h.loan(m))
	}
	return place.Dir, errors.Join(err, place.Close())
}

// takeBack ends the loan, and tells the user where the rest of what they made has gone.
func (h handFixes) takeBack(ctx context.Context, milestone string, lent *worktree.Tree) error {
	saved, err := lent.EndReservation(ctx)
	for _, line := range saved.Lines() {
		err = errors.Join(err, h.notice(ctx, milestone, "%s", line))
	}
	return err
}
