package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// JoinKeepingBoth is Join, except that if only lists conflict, such as a
// changelog to which both sides added, it keeps the lines of both.
func (r *Repo) JoinKeepingBoth(ctx context.Context, onto, other, message string, isList func(path string) bool) (Merged, error) {
	merged, err := r.Join(ctx, onto, other, message)
	if err != nil || len(merged.Conflicts) == 0 || slices.ContainsFunc(merged.Conflicts, func(path string) bool { return !isList(path) }) {
		return merged, err
	}
	base, err := r.MergeBase(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	var files []File
	for _, path := range merged.Conflicts {
		data, err := r.union(ctx, path, onto, base, other)
		if errors.Is(err, fs.ErrNotExist) {
			return merged, nil // One side removed it.
		} else if err != nil {
			return Merged{}, err
		}
		files = append(files, File{Path: r.allFromRoot([]string{path})[0], Data: data})
	}
	mended, err := r.CommitFiles(ctx, merged.Commit, message, files)
	if err != nil {
		return Merged{}, err
	}
	info, err := r.commit(ctx, merged.Commit)
	if err != nil {
		return Merged{}, err
	}
	if info.tree, err = r.TreeID(ctx, mended); err != nil {
		return Merged{}, err
	}
	commit, err := r.writeCommit(ctx, info, true)
	return Merged{Commit: commit}, err
}

// union merges one file. The base may lack it, if both sides added it.
func (r *Repo) union(ctx context.Context, path, ours, base, theirs string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "lead-union")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var versions []string
	for _, commit := range []string{ours, base, theirs} {
		data, err := r.ReadFile(ctx, commit, path)
		if err != nil && (commit != base || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		name := filepath.Join(dir, commit)
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return nil, err
		}
		versions = append(versions, name)
	}
	if err := r.user().do(ctx, append([]string{"merge-file", "--union", "--"}, versions...)...); err != nil {
		return nil, err
	}
	return os.ReadFile(versions[0])
}
