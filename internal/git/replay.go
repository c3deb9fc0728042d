package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// BranchHolds reports whether a branch holds a commit. Either may be absent from this clone.
func (h *History) BranchHolds(ctx context.Context, branch, commit string) (bool, error) {
	tip, ok, err := h.repo.Refs.Resolve(ctx, BranchPrefix+branch)
	if !ok {
		return false, err
	}
	if commit, ok, err = h.repo.Refs.Resolve(ctx, commit); !ok {
		return false, err
	}
	return h.IsAncestor(ctx, commit, tip)
}

// Move is one entry of a reflog: where a branch went, and git's note on why.
type Move struct{ Commit, Reason string }

// Reflog returns where the branches have been, the latest move of each first.
func (rs *Refs) Reflog(ctx context.Context, branches ...string) ([]Move, error) {
	args := []string{"log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs", "--end-of-options"}
	for _, branch := range branches {
		args = append(args, BranchPrefix+branch)
	}
	out, err := rs.repo.User().Run(ctx, append(args, "--")...)
	var moves []Move
	for line := range strings.Lines(out) {
		commit, reason, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		moves = append(moves, Move{commit, reason})
	}
	return moves, err
}

// Commits lists the commits that some of tips hold and none of without does, the oldest first, with their parents.
func (h *History) Commits(ctx context.Context, tips []string, without ...string) ([]Commit, error) {
	revisions := strings.Join(tips, "\n") + "\n"
	for _, commit := range without {
		revisions += "^" + commit + "\n"
	}
	out, err := h.repo.User().Input([]byte(revisions)).Run(ctx, "rev-list", "--topo-order", "--reverse", "--parents", "--stdin")
	var commits []Commit
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		commits = append(commits, Commit{ids[0], ids[1:]})
	}
	return commits, err
}

// Commit is a commit's place in history.
type Commit struct {
	ID      string
	Parents []string
}

// IsMerge reports whether the commit has several parents.
func (c Commit) IsMerge() bool { return len(c.Parents) > 1 }

// Apply returns one commit on top of onto with the changes of work, less those
// of the commits without and their ancestors. It returns onto if that leaves none.
func (ms *Merges) Apply(ctx context.Context, onto, work string, without []string, message string) (Merged, error) {
	tree, err := ms.repo.Commits.TreeID(ctx, onto)
	if err != nil {
		return Merged{}, err
	}
	// As its parents the commits count as merged already, so git takes them for the merge base.
	parents := slices.Compact(slices.Sorted(slices.Values(append([]string{onto}, without...))))
	asIfMerged, err := ms.repo.Commits.write(ctx, commitInfo{tree, parents, message}, false)
	if err != nil {
		return Merged{}, err
	}
	merged, conflicts, err := ms.mergeTrees(ctx, asIfMerged, work)
	if err != nil || merged == tree {
		return Merged{onto, conflicts}, err
	}
	commit, err := ms.repo.Commits.write(ctx, commitInfo{merged, []string{onto}, message}, len(conflicts) == 0)
	return Merged{commit, conflicts}, err
}

// Replay is Apply that keeps the commits of work apart, as git rebase does. It
// falls back on Apply if they include a merge, or one of them conflicts.
func (ms *Merges) Replay(ctx context.Context, onto, work string, without []string, message string) (Merged, error) {
	commits, err := ms.repo.History.Commits(ctx, []string{work}, append([]string{onto}, without...)...)
	if err != nil {
		return Merged{}, err
	}
	replayed := Merged{Commit: onto}
	for _, c := range commits {
		if len(c.Parents) != 1 {
			return ms.Apply(ctx, onto, work, without, message)
		}
		info, err := ms.repo.Commits.read(ctx, c.ID)
		if err != nil {
			return Merged{}, err
		}
		if replayed, err = ms.Apply(ctx, replayed.Commit, c.ID, c.Parents, info.message); err != nil {
			return Merged{}, err
		}
		if len(replayed.Conflicts) > 0 {
			return ms.Apply(ctx, onto, work, without, message)
		}
	}
	return replayed, nil
}

// DefaultBranch returns the branch that a remote's HEAD names, or "".
func (rm *Remotes) DefaultBranch(ctx context.Context, remote string) (string, error) {
	out, err := rm.repo.User().Run(ctx, "ls-remote", "--symref", "--end-of-options", remote, "HEAD")
	if err != nil {
		return "", remoteProblem(remote, err)
	}
	var ref string
	_, _ = fmt.Sscanf(out, "ref: %s", &ref) // An empty repository names none.
	return strings.TrimPrefix(ref, BranchPrefix), nil
}
