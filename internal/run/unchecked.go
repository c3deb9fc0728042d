package run

import (
	"context"
	"slices"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// saidDone reports whether the SPEC says that a milestone's work is there
// already. That spares it an author while its criteria hold, and nothing else.
func saidDone(s *spec.Spec, m spec.Milestone, st *state.Run) bool {
	// A run that has folded may have set that status itself, before the milestone was added.
	return m.Ticked() || s.Completed && (len(st.Folds) == 0 || st.Milestone(m.ID).CheckFirst)
}

// withTaskCriteria adds a criterion to each milestone that has none of its own.
// It has no command, so the peer reads the work against the milestone's tasks.
func withTaskCriteria(s *spec.Spec, st *state.Run) *spec.Spec {
	if s.Direct || s.Sweeping {
		return s
	}
	checked := map[string]bool{}
	for _, c := range s.Criteria {
		checked[c.Milestone] = checked[c.Milestone] || !c.Manual && c.Timing != spec.Always
	}
	judged := *s
	judged.Criteria = slices.Clip(s.Criteria)
	for _, m := range s.Milestones {
		id, fold := "TASKS-"+m.ID, st.Milestone(m.ID).Fold
		// What has folded without one stays folded.
		wanted := fold == nil || slices.ContainsFunc(fold.Results, func(r event.Result) bool { return r.Criterion == id })
		if _, taken := s.Criterion(id); wanted && !checked[m.ID] && !taken {
			judged.Criteria = append(judged.Criteria, spec.Criterion{
				ID: id, Title: "Every task of " + m.ID + " is done", Milestone: m.ID, Timing: spec.Once,
				Text: "The milestone has no criterion of its own. Judge the work against what the milestone asks for, and not against what later ones will do.",
			})
		}
	}
	return &judged
}

// onlyConfirms reports whether the run is of a completed SPEC, and so may need no author at all.
func (s *session) onlyConfirms() bool {
	return s.written.Completed && !slices.ContainsFunc(s.state.Milestones, func(m *state.Milestone) bool { return !m.CheckFirst || m.Attempt > 0 })
}

// Delivered reports whether the user's branch already has a finished run's work, from
// base to tip: it was merged or squashed, or the SPEC said that it was done and nothing had to change.
func Delivered(ctx context.Context, repo *git.Repo, s *spec.Spec, base, tip string) (bool, error) {
	if tip == base {
		return s.Completed || !slices.ContainsFunc(s.Work(), func(m spec.Milestone) bool { return !m.Ticked() }), nil
	}
	_, landed, err := landedAt(ctx, repo, s, base, tip)
	return landed, err
}
