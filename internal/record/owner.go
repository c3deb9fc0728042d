package record

import (
	"context"
	"encoding/json"
	"path/filepath"

	"lead/internal/git"
)

// Owner is the SPEC that an evidence ref belongs to, as it was last pinned.
type Owner struct {
	// Project is the project's folder, from the top of the repository. Format 1 did not store it.
	Project string
	// Progress is the SPEC's progress file, from the project's root. No two SPECs share one.
	Progress string
	Title    string
	// MilestoneTitles holds the title of each milestone, by id.
	MilestoneTitles map[string]string
}

// ReadOwner returns the owner of the evidence ref of an id, or nil if there is no such ref.
func ReadOwner(ctx context.Context, repo *git.Repo, id string) (*Owner, error) {
	tip, ok, err := repo.Refs.Resolve(ctx, EvidenceRef(id))
	if err != nil || !ok {
		return nil, err
	}
	files, err := repo.Files.ReadFiles(ctx, tip, pinPath)
	if err != nil {
		return nil, err
	}
	var p pin
	if len(files) != 1 || json.Unmarshal(files[0].Data, &p) != nil {
		return &Owner{}, nil // Reading the record says how the ref was altered.
	}
	owner := &Owner{Project: p.Project, Progress: p.Progress, Title: p.Title, MilestoneTitles: map[string]string{}}
	for _, m := range p.Milestones {
		owner.MilestoneTitles[m.ID] = m.Title
	}
	return owner, nil
}

// ProjectOf returns the project's folder from the top of the repository, which is "." for the top itself.
func ProjectOf(repo *git.Repo) string {
	folder, _ := filepath.Rel(repo.Top, repo.Root) // Both are absolute.
	return filepath.ToSlash(folder)
}
