package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ownerFile, in a CacheDir, holds the CommonDir that it serves.
const ownerFile = "repository"

// Cleaned is what Clean did with one worktree.
type Cleaned struct {
	Path    string `json:"path"`
	Removed bool   `json:"removed"`
	// SavedTo is the ref that took the worktree's unsaved work.
	SavedTo string `json:"saved_to,omitempty"`
	// Reason says why the worktree was left.
	Reason string `json:"reason,omitempty"`
}

// Clean removes the worktrees that are not in use, after saving any work in
// them. Those lent to a person go only with alsoLent.
func (r *Repo) Clean(ctx context.Context, alsoLent bool) ([]Cleaned, error) {
	return r.cleanPool(ctx, func(t *Tree) error {
		if state := t.slot.state; state.Loan != "" && (!alsoLent || state.Guard == nil) {
			return errors.New("lent for a fix by hand")
		}
		return t.saveGuarded(ctx)
	})
}

// CleanOrphans removes the worktrees of repositories that were deleted or moved.
func (r *Repo) CleanOrphans(ctx context.Context) ([]Cleaned, error) {
	caches, err := os.ReadDir(filepath.Dir(r.CacheDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var report []Cleaned
	for _, cache := range caches {
		orphan := &Repo{CacheDir: filepath.Join(filepath.Dir(r.CacheDir), cache.Name())}
		owner, err := os.ReadFile(filepath.Join(orphan.CacheDir, ownerFile))
		if err != nil || exists(string(owner)) {
			continue
		}
		cleaned, err := orphan.cleanPool(ctx, func(t *Tree) error {
			if state := t.slot.state; state.Guard != nil || state.Loan != "" {
				return errors.New("it may hold unsaved work for " + string(owner) + ", which is gone")
			}
			return nil
		})
		if report = append(report, cleaned...); err != nil {
			return report, err
		}
	}
	return report, nil
}

// cleanPool removes each idle worktree that makeSafe agrees to.
func (r *Repo) cleanPool(ctx context.Context, makeSafe func(*Tree) error) ([]Cleaned, error) {
	slots, err := r.slots()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(slots, func(a, b *slot) int { return a.number - b.number })
	var report []Cleaned
	for _, s := range slots {
		claimed, err := s.claim(func(slotState) bool { return true })
		if err != nil {
			return report, err
		}
		t := r.tree(s)
		if !claimed {
			report = append(report, Cleaned{Path: t.Top, Reason: "in use"})
			continue
		}
		if err = makeSafe(t); err == nil {
			err = s.wipe()
		}
		cleaned := Cleaned{Path: t.Top, Removed: err == nil, SavedTo: t.rescuedTo}
		if err != nil {
			cleaned.Reason = err.Error()
		}
		report = append(report, cleaned)
		if err := errors.Join(t.Release(), ctx.Err()); err != nil {
			return report, err
		}
	}
	return report, nil
}
