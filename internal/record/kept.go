package record

import (
	"context"
	"path"

	"lead/internal/git"
)

// Keep stores other data of a run on the evidence ref.
func (r *Record) Keep(ctx context.Context, name string, data []byte) error {
	return r.locked(func() error {
		return r.commit(ctx, func(h *history) (addition, error) {
			return addition{message: "keep " + name, files: []git.File{{Path: h.keptPath(name), Data: data}}}, h.requireRun()
		})
	})
}

// Kept returns what Keep stored during the latest run.
func (r *Record) Kept(ctx context.Context, name string) ([]byte, bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil || r.known.tip == "" {
		return nil, false, err
	}
	files, err := r.repo.Files.ReadFiles(ctx, r.known.tip, r.known.keptPath(name))
	if err != nil || len(files) == 0 {
		return nil, false, err
	}
	return files[0].Data, true, nil
}

func (h *history) keptPath(name string) string {
	session := ""
	if h.run.start != nil {
		session = h.run.start.Session
	}
	return path.Join("kept", safeName(session), safeName(name))
}
