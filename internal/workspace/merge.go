package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Merged is the outcome of a merge. With conflicts, Commit holds the markers:
// it is for an author to mend, never for a branch.
type Merged struct {
	Commit    string
	Conflicts []string
}

// Merge returns the changes of work as one commit whose only parent is onto,
// or onto itself if they change nothing there. The commit is fit for a branch:
// unlike a snapshot, it is signed if the user's config asks for that.
func (r *Repo) Merge(ctx context.Context, onto, work, message string) (Merged, error) {
	onto, work, err := r.commitIDs(ctx, onto, work)
	if err != nil || onto == work {
		return Merged{Commit: onto}, err
	}
	info, err := r.commit(ctx, work)
	if err != nil {
		return Merged{}, err
	}
	s, err := r.userSettings(ctx)
	if err != nil {
		return Merged{}, err
	}
	direct := slices.Equal(info.parents, []string{onto})
	tree, merged := info.tree, Merged{}
	if !direct {
		if tree, merged.Conflicts, err = r.mergeTrees(ctx, onto, work); err != nil {
			return Merged{}, err
		}
	}
	ontoTree, err := r.TreeID(ctx, onto)
	switch {
	case err != nil:
	case tree == ontoTree:
		merged.Commit = onto
	case direct && !s.sign && info.message == cleanMessage(message):
		merged.Commit = work
	default:
		merged.Commit, err = r.writeCommit(ctx, commitInfo{tree, []string{onto}, message}, len(merged.Conflicts) == 0)
	}
	return merged, err
}

// Join merges two lines of history as git merge does: it returns onto if that
// holds other, other if that holds onto, and otherwise a commit with both as parents.
func (r *Repo) Join(ctx context.Context, onto, other, message string) (Merged, error) {
	onto, other, err := r.commitIDs(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	switch base, err := r.MergeBase(ctx, onto, other); {
	case err != nil:
		return Merged{}, err
	case base == other:
		return Merged{Commit: onto}, nil
	case base == onto:
		return Merged{Commit: other}, nil
	}
	tree, conflicts, err := r.mergeTrees(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	commit, err := r.writeCommit(ctx, commitInfo{tree, []string{onto, other}, message}, len(conflicts) == 0)
	return Merged{commit, conflicts}, err
}

// MergeBase returns the newest commit that both a and b descend from.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.user().run(ctx, "merge-base", "--end-of-options", a, b)
	if answeredNo(err) {
		err = fmt.Errorf("%.7s and %.7s share no history (in a shallow clone, git fetch --unshallow may bring it)", a, b)
	}
	return base, err
}

// IsAncestor reports whether b is a, or descends from it.
func (r *Repo) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	err := r.user().do(ctx, "merge-base", "--is-ancestor", "--end-of-options", a, b)
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// HoldsFilesOf reports whether commit descends from other, or from a commit with the same files.
func (r *Repo) HoldsFilesOf(ctx context.Context, commit, other string) (bool, error) {
	if held, err := r.IsAncestor(ctx, other, commit); held || err != nil {
		return held, err
	}
	tree, err := r.TreeID(ctx, other)
	if err != nil {
		return false, err
	}
	trees, err := r.user().run(ctx, "rev-list", "--no-commit-header", "--format=%T", "--end-of-options", other+".."+commit, "--")
	return strings.Contains(trees, tree), err
}

func (r *Repo) mergeTrees(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	g, err := r.sealedGit(ctx)
	if err != nil {
		return "", nil, err
	}
	if err := r.fetchMissing(ctx, ours, theirs); err != nil {
		return "", nil, err
	}
	// A file added to a folder that the other side renamed stays where its author put it.
	records, err := g.set("merge.directoryRenames=false").list(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if err != nil && (!answeredNo(err) || len(records) < 2) {
		return "", nil, err
	}
	if len(records) > 1 {
		conflicts = r.allToRoot(records[1:])
	}
	return records[0], conflicts, nil
}

// Between returns the commits that to descends from, itself included, and from does not.
func (r *Repo) Between(ctx context.Context, from, to string) (map[string]bool, error) {
	out, err := r.user().run(ctx, "rev-list", "--end-of-options", from+".."+to, "--")
	commits := map[string]bool{}
	for commit := range strings.FieldsSeq(out) {
		commits[commit] = true
	}
	return commits, err
}
