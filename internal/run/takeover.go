package run

import (
	"context"
	"errors"
	"slices"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/site"
	"lead/internal/spec"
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
		(*Milestone).retriable,
		(*Milestone).recheckable,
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
