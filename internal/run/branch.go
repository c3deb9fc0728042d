package run

import (
	"context"
	"path"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/workspace"
)

// adopt takes the branch as it is, with whatever the user committed to it.
func (e *engine) adopt(ctx context.Context) error {
	known := e.tip()
	tip, ok, err := e.repo.Resolve(ctx, e.branchRef())
	switch {
	case err != nil || tip == known:
		return err
	case !ok && look(e, (*State).complete):
		return nil // Landed and tidied away.
	case !ok:
		return e.repo.UpdateRefs(ctx, workspace.RefUpdate{Name: e.branchRef(), New: known})
	}
	edits, err := e.edits(ctx, known, tip)
	if err != nil {
		return err
	}
	return e.emit(ctx, "", event.Adopted{Commit: tip, Edits: edits})
}

// edits returns the changes between two commits as the user's word.
func (e *engine) edits(ctx context.Context, from, to string) ([]event.Edit, error) {
	changes, err := e.repo.Changes(ctx, from, to)
	edits := make([]event.Edit, len(changes))
	for i, c := range changes {
		edits[i] = event.Edit{Path: c.Path, OldPath: c.OldPath, Blob: c.Blob}
	}
	return edits, err
}

func vouchedChanges(edits []event.Edit) []workspace.Change {
	changes := make([]workspace.Change, len(edits))
	for i, edit := range edits {
		changes[i] = workspace.Change{Path: edit.Path, OldPath: edit.OldPath, Blob: edit.Blob, Status: workspace.Modified}
		if edit.Blob == "" {
			changes[i].Status = workspace.Deleted
		} else if edit.OldPath != "" {
			changes[i].Status = workspace.Renamed
		}
	}
	return changes
}

// putAside moves the replaced run's branch and attempts below refs/lead/<id>/past/<session>/,
// so that a new run can begin. Its evidence stays on the evidence ref.
func (e *engine) putAside(ctx context.Context) error {
	if e.replaced == "" {
		return nil
	}
	past := record.Refs(e.spec.ID) + "past/" + e.replaced + "/"
	refs, err := e.repo.Refs(ctx, e.workRefs())
	if err != nil {
		return err
	}
	if tip, ok, err := e.repo.Resolve(ctx, e.branchRef()); err != nil {
		return err
	} else if ok {
		refs = append(refs, workspace.Ref{Name: e.branchRef(), Commit: tip})
	}
	var updates []workspace.RefUpdate
	for _, ref := range refs {
		updates = append(updates,
			workspace.RefUpdate{Name: ref.Name, Old: ref.Commit},
			workspace.RefUpdate{Name: past + path.Base(ref.Name), Old: workspace.Any, New: ref.Commit})
	}
	if err := e.repo.UpdateRefs(ctx, updates...); err != nil {
		return err
	}
	return e.notice(ctx, "", "the earlier run's work is kept below %s", past)
}
