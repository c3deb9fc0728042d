package git

import (
	"context"
	"slices"
)

// Merges merges commits without a worktree. It moves no ref.
type Merges struct {
	repo *Repo
}

// Merged is the outcome of a merge. With conflicts, Commit holds the markers:
// it is for an author to mend, never for a branch.
type Merged struct {
	Commit    string
	Conflicts []string
}

// Merge returns the changes of work as one commit whose only parent is onto,
// or onto itself if they change nothing there. The commit is fit for a branch:
// unlike a snapshot, it is signed if the user's config asks for that.
func (ms *Merges) Merge(ctx context.Context, onto, work, message string) (Merged, error) {
	onto, work, err := ms.repo.Refs.commitIDs(ctx, onto, work)
	if err != nil || onto == work {
		return Merged{Commit: onto}, err
	}
	info, err := ms.repo.Commits.read(ctx, work)
	if err != nil {
		return Merged{}, err
	}
	s, err := ms.repo.userSettings(ctx)
	if err != nil {
		return Merged{}, err
	}
	direct := slices.Equal(info.parents, []string{onto})
	tree, merged := info.tree, Merged{}
	if !direct {
		if tree, merged.Conflicts, err = ms.mergeTrees(ctx, onto, work); err != nil {
			return Merged{}, err
		}
	}
	ontoTree, err := ms.repo.Commits.TreeID(ctx, onto)
	switch {
	case err != nil:
	case tree == ontoTree:
		merged.Commit = onto
	case direct && !s.sign && info.message == cleanMessage(message):
		merged.Commit = work
	default:
		merged.Commit, err = ms.repo.Commits.write(ctx, commitInfo{tree, []string{onto}, message}, len(merged.Conflicts) == 0)
	}
	return merged, err
}

// Join merges two lines of history as git merge does: it returns onto if that
// holds other, other if that holds onto, and otherwise a commit with both as parents.
func (ms *Merges) Join(ctx context.Context, onto, other, message string) (Merged, error) {
	onto, other, err := ms.repo.Refs.commitIDs(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	switch base, err := ms.repo.History.MergeBase(ctx, onto, other); {
	case err != nil:
		return Merged{}, err
	case base == other:
		return Merged{Commit: onto}, nil
	case base == onto:
		return Merged{Commit: other}, nil
	}
	tree, conflicts, err := ms.mergeTrees(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	commit, err := ms.repo.Commits.write(ctx, commitInfo{tree, []string{onto, other}, message}, len(conflicts) == 0)
	return Merged{commit, conflicts}, err
}

func (ms *Merges) mergeTrees(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	g, err := ms.repo.Isolated(ctx)
	if err != nil {
		return "", nil, err
	}
	if err := ms.repo.Remotes.FetchMissing(ctx, ours, theirs); err != nil {
		return "", nil, err
	}
	// A file added to a folder that the other side renamed stays where its author put it.
	records, err := g.Set("merge.directoryRenames=false").List(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if err != nil && (!AnsweredNo(err) || len(records) < 2) {
		return "", nil, err
	}
	if len(records) > 1 {
		conflicts = ms.repo.AllToRoot(records[1:])
	}
	return records[0], conflicts, nil
}
