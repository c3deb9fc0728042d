package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"lead/internal/disk"
	"lead/internal/git"
)

// Cleaned is what Clean did with one worktree.
type Cleaned struct {
	Path    string `json:"path"`
	Removed bool   `json:"removed"`
	// SavedTo is the ref that took the worktree's unsaved work.
	SavedTo string `json:"saved_to,omitempty"`
	Saved   Saved  `json:"saved,omitzero"`
	// Reason says why the worktree was left.
	Reason string `json:"reason,omitempty"`
}

// Clean removes the worktrees that are not in use, after saving any work in
// them. Those reserved for a person go only with alsoReserved.
func (p *Pool) Clean(ctx context.Context, alsoReserved bool) ([]Cleaned, error) {
	return p.cleanPool(ctx, func(t *Tree) error {
		if state := t.slot.state; state.Reservation != "" && (!alsoReserved || state.Unsaved == nil) {
			return errors.New("lent for a fix by hand")
		}
		return t.saveUnsaved(ctx)
	})
}

// CleanOrphans removes the worktrees and caches of repositories that were deleted or moved.
func (p *Pool) CleanOrphans(ctx context.Context) ([]Cleaned, error) {
	var report []Cleaned
	for _, orphan := range p.neighbours() {
		owner, err := os.ReadFile(filepath.Join(orphan.repo.CacheDir, git.OwnerFile))
		if err != nil || disk.Exists(string(owner)) {
			continue
		}
		cleaned, err := orphan.cleanPool(ctx, func(t *Tree) error {
			if t.slot.state.holdsWork() {
				return errors.New("it may hold unsaved work for " + string(owner) + ", which is gone")
			}
			return nil
		})
		if err == nil && !slices.ContainsFunc(cleaned, func(c Cleaned) bool { return !c.Removed }) {
			err = orphan.Destroy()
		}
		if report = append(report, cleaned...); err != nil {
			return report, err
		}
	}
	return report, nil
}

// cleanPool removes each idle worktree that makeSafe agrees to.
func (p *Pool) cleanPool(ctx context.Context, makeSafe func(*Tree) error) ([]Cleaned, error) {
	slots, err := p.slots()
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
		t := p.tree(s)
		if !claimed {
			report = append(report, Cleaned{Path: t.Top, Reason: "in use"})
			continue
		}
		if err = makeSafe(t); err == nil {
			err = s.wipe()
		}
		cleaned := Cleaned{Path: t.Top, Removed: err == nil, SavedTo: t.savedTo, Saved: t.saved}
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
