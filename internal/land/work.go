package land

import (
	"context"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/store"
)

// Range is the work between two commits.
type Range struct {
	Base    string       `json:"base"`
	Commit  string       `json:"commit"`
	Changes []git.Change `json:"changes"`
}

// Work returns what a run has put on its branch. Given a milestone, it returns
// what that one did: its latest attempt if that has not folded.
func Work(ctx context.Context, p *project.Project, s *spec.Spec, milestone string) (Range, error) {
	st, err := startedRun(ctx, p, s)
	if err != nil {
		return Range{}, err
	}
	work := Range{Commit: st.Tip}
	if milestone != "" {
		work.Base, work.Commit, err = milestoneRange(ctx, p, st, milestone)
	} else {
		work.Base, err = baseOfWork(ctx, p.Repo, st)
	}
	if err != nil {
		return Range{}, err
	}
	changes, err := p.Repo.Diffs.Changes(ctx, work.Base, work.Commit)
	work.Changes = append([]git.Change{}, changes...)
	return work, err
}

// baseOfWork returns the commit from which the run's own work starts, as landing sees it.
func baseOfWork(ctx context.Context, repo *git.Repo, st *state.Run) (string, error) {
	onto, err := repo.Refs.Branch(ctx)
	if err != nil {
		return "", err
	}
	up, err := upstreamOfRun(ctx, repo, st, onto)
	return up.base, err
}

func milestoneRange(ctx context.Context, p *project.Project, st *state.Run, id string) (base, commit string, err error) {
	i := slices.IndexFunc(st.Milestones, func(m *state.Milestone) bool { return strings.EqualFold(m.ID, id) })
	if i < 0 {
		return "", "", problem.Input("%s has no milestone %s", st.Spec, id).Fix("lead show %s", st.Plan.Arg)
	}
	m := st.Milestones[i]
	if m.Fold != nil && m.Blocker == nil {
		return m.Fold.Base, m.Fold.Commit, nil
	}
	events, err := p.Store.Events(ctx, store.Filter{Spec: st.Spec, Kinds: []event.Kind{event.KindRunStarted, event.KindSubmitted}})
	if err != nil {
		return "", "", err
	}
	for _, e := range slices.Backward(events) {
		work, submitted := e.Body.(event.Submitted)
		if !submitted {
			break // What comes before belongs to an earlier run.
		}
		if e.Milestone == m.ID {
			return work.Base, work.Commit, nil
		}
	}
	return "", "", problem.Input("%s has no work yet", m.ID).Fix("lead status %s", st.Plan.Arg)
}
