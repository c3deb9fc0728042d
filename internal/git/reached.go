package git

import (
	"context"
	"path"
	"strings"
)

// Reached reports whether the work from base to tip is in the history of head:
// as its own commits, or as other commits with the same changes, such as a
// squash or a rebase leaves. Later edits to the same lines do not hide it.
func (h *History) Reached(ctx context.Context, base, tip, head string) (bool, error) {
	// These keep the answer quick in a history of any length.
	const mostPaths, mostCommits = 100, 50
	if merged, err := h.IsAncestor(ctx, tip, head); merged || err != nil {
		return merged, err
	}
	changes, err := h.repo.Diffs.Changes(ctx, base, tip)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	args := []string{"rev-list", "--reverse", "--end-of-options", head, "^" + tip, "^" + base, "--"}
	for _, c := range changes[:min(len(changes), mostPaths)] {
		args = append(args, path.Join(h.repo.Prefix, c.Path))
	}
	out, err := h.repo.User().LiteralPaths().Run(ctx, args...)
	commits := strings.Fields(out)
	if err != nil || len(commits) == 0 {
		return false, err
	}
	for _, commit := range append(commits[:min(len(commits), mostCommits)], head) {
		if _, err := h.MergeBase(ctx, commit, tip); err != nil {
			continue // A commit that shares no history with the work did not take it.
		}
		merged, conflicts, err := h.repo.Merges.mergeTrees(ctx, commit, tip)
		if err != nil {
			return false, err
		}
		if tree, err := h.repo.Commits.TreeID(ctx, commit); err != nil || tree == merged && len(conflicts) == 0 {
			return err == nil, err
		}
	}
	return false, nil
}
