package git

import (
	"context"
	"fmt"
	"strings"
)

// History answers questions about which commits descend from which.
type History struct {
	repo *Repo
}

// MergeBase returns the newest commit that both a and b descend from.
func (h *History) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := h.repo.User().Run(ctx, "merge-base", "--end-of-options", a, b)
	if AnsweredNo(err) {
		err = fmt.Errorf("%.7s and %.7s share no history (in a shallow clone, git fetch --unshallow may bring it)", a, b)
	}
	return base, err
}

// IsAncestor reports whether b is a, or descends from it.
func (h *History) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	err := h.repo.User().Do(ctx, "merge-base", "--is-ancestor", "--end-of-options", a, b)
	if AnsweredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Between returns the commits that to descends from, itself included, and from does not.
func (h *History) Between(ctx context.Context, from, to string) (map[string]bool, error) {
	out, err := h.repo.User().Run(ctx, "rev-list", "--end-of-options", from+".."+to, "--")
	commits := map[string]bool{}
	for commit := range strings.FieldsSeq(out) {
		commits[commit] = true
	}
	return commits, err
}

// HoldsFilesOf reports whether commit descends from other, or from a commit with the same files.
func (h *History) HoldsFilesOf(ctx context.Context, commit, other string) (bool, error) {
	if held, err := h.IsAncestor(ctx, other, commit); held || err != nil {
		return held, err
	}
	tree, err := h.repo.Commits.TreeID(ctx, other)
	if err != nil {
		return false, err
	}
	trees, err := h.repo.User().Run(ctx, "rev-list", "--no-commit-header", "--format=%T", "--end-of-options", other+".."+commit, "--")
	return strings.Contains(trees, tree), err
}

// Root returns the first commit of the user's history, or "" if they have none.
func (h *History) Root(ctx context.Context) (string, error) {
	return h.repo.User().Run(ctx, "rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--")
}
