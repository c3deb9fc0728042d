package run

import (
	"context"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// adopt takes the branch as it is, with whatever the user committed to it.
func (s *session) adopt(ctx context.Context) error {
	known := s.tip()
	tip, ok, err := s.repo.Refs.Resolve(ctx, s.branchRef())
	switch {
	case err != nil || tip == known:
		return err
	case !ok && query(s, (*state.Run).Complete):
		return nil // Landed and tidied away.
	case !ok:
		return s.repo.Refs.Update(ctx, git.RefUpdate{Name: s.branchRef(), New: known})
	}
	edits, err := s.edits(ctx, known, tip)
	if err != nil {
		return err
	}
	return s.emit(ctx, "", event.Adopted{Commit: tip, Edits: edits})
}

// edits returns the changes between two commits as the user's word.
func (s *session) edits(ctx context.Context, from, to string) ([]event.Edit, error) {
	changes, err := s.repo.Diffs.Changes(ctx, from, to)
	edits := make([]event.Edit, len(changes))
	for i, c := range changes {
		edits[i] = event.Edit{Path: c.Path, OldPath: c.OldPath, Blob: c.Blob}
	}
	return edits, err
}

// startingPoint returns the next attempt and the commit that its author finds:
// an interrupted author's work, the last attempt's, or the branch.
func (s *session) startingPoint(ctx context.Context, m spec.Milestone, ms *state.Milestone) (attempt event.Attempted, from string, resumed bool, err error) {
	attempt = event.Attempted{Attempt: ms.Attempt + 1, Title: m.Title, Base: s.tip()}
	from = attempt.Base
	if ms.Work != nil {
		attempt.Base, from = ms.Work.Base, ms.Work.Commit
	}
	if ms.Unfinished == nil {
		return attempt, from, false, nil
	}
	attempt.Attempt = ms.Unfinished.Attempt
	saved, ok, err := s.repo.Refs.Resolve(ctx, s.workRef(m.ID, attempt.Attempt))
	if !ok || saved == ms.Unfinished.Base {
		return attempt, from, false, err
	}
	return *ms.Unfinished, saved, true, nil
}
