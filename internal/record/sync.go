package record

import (
	"context"
	"encoding/json"

	"lead/internal/event"
)

// syncFile is where the latest audit of lead sync is kept on the run's evidence ref.
const syncFile = "sync.json"

// KeepAudited stores an auditor's result in place of the last.
func (r *Record) KeepAudited(ctx context.Context, a event.Audited) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return r.Keep(ctx, syncFile, data)
}

// Audited returns the latest run's latest auditor's result, or nil.
func (r *Record) Audited(ctx context.Context) (*event.Audited, error) {
	data, ok, err := r.Kept(ctx, syncFile)
	if !ok || err != nil {
		return nil, err
	}
	var a event.Audited
	if err := json.Unmarshal(data, &a); err != nil {
		return nil, errAltered(r.spec.ID, "%s: %v", syncFile, err)
	}
	return &a, nil
}
