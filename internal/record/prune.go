package record

import (
	"context"
	"fmt"
	"slices"

	"lead/internal/git"
)

// Prune readies the evidence ref for a push to remote, and returns its commit. The
// ref holds every checked commit as a parent, also those of a run that was discarded
// or that the user rebased away. Afterwards it holds only those that the commits in
// keep do, or that the remote has already. The ref as it was stays below Past.
func (r *Record) Prune(ctx context.Context, remote string, keep ...string) (tip string, err error) {
	err = r.locked(func() error {
		if err := r.refresh(ctx); err != nil || r.known.tip == "" {
			return err
		}
		tip = r.known.tip
		ref := EvidenceRef(r.spec.ID)
		if _, strays, err := r.strays(ctx, keep, nil); err != nil || len(strays) == 0 {
			return err
		}
		theirs, err := r.repo.Remotes.Fetch(ctx, remote, ref)
		if err != nil {
			return err
		}
		var published []string
		for _, held := range theirs {
			published = append(published, held.Commit)
		}
		chain, strays, err := r.strays(ctx, keep, published)
		if err != nil || len(strays) == 0 {
			return err
		}
		if tip, err = r.repo.Commits.WithoutParents(ctx, chain, strays); err != nil {
			return err
		}
		return r.repo.Refs.Update(ctx, git.RefUpdate{Name: ref, Old: r.known.tip, New: tip},
			git.RefUpdate{Name: fmt.Sprintf("%sevidence/%.12s", Past(r.spec.ID), r.known.tip), Old: git.Any, New: r.known.tip})
	})
	return tip, err
}

// strays returns the ref's own commits that are not published, and the other commits that they would take along.
func (r *Record) strays(ctx context.Context, keep, published []string) (chain []string, strays map[string]bool, err error) {
	// The first commit's only parent is the first run's base.
	chain, err = r.repo.History.FirstParents(ctx, r.known.tip, append([]string{r.known.entries[0].Start.Base}, published...)...)
	if err != nil {
		return nil, nil, err
	}
	all, err := r.repo.History.Beyond(ctx, r.known.tip, slices.Concat(keep, published)...)
	strays = map[string]bool{}
	for _, commit := range all {
		strays[commit] = true
	}
	for _, own := range chain {
		delete(strays, own)
	}
	return chain, strays, err
}
