package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// JoinKeepingBoth is Join, except that where a list conflicts, such as a
// changelog to which both sides added, it keeps the lines of both.
func (ms *Merges) JoinKeepingBoth(ctx context.Context, onto, other, message string, isList func(path string) bool) (Merged, error) {
	merged, err := ms.Join(ctx, onto, other, message)
	if err != nil || !slices.ContainsFunc(merged.Conflicts, isList) {
		return merged, err
	}
	base, err := ms.repo.History.MergeBase(ctx, onto, other)
	if err != nil {
		return Merged{}, err
	}
	var (
		files     []File
		conflicts []string
	)
	for _, path := range merged.Conflicts {
		if isList(path) {
			data, err := ms.union(ctx, path, onto, base, other)
			if err == nil {
				files = append(files, File{Path: ms.repo.FromRoot(path), Data: data})
				continue
			} else if !errors.Is(err, fs.ErrNotExist) {
				return Merged{}, err
			}
		}
		conflicts = append(conflicts, path)
	}
	mended, err := ms.repo.Commits.CommitFiles(ctx, merged.Commit, message, files)
	if err != nil {
		return Merged{}, err
	}
	info, err := ms.repo.Commits.read(ctx, merged.Commit)
	if err != nil {
		return Merged{}, err
	}
	if info.tree, err = ms.repo.Commits.TreeID(ctx, mended); err != nil {
		return Merged{}, err
	}
	commit, err := ms.repo.Commits.write(ctx, info, len(conflicts) == 0)
	return Merged{commit, conflicts}, err
}

// union merges one file. The base may lack it, if both sides added it; if a side
// removed it, the error is fs.ErrNotExist.
func (ms *Merges) union(ctx context.Context, path, ours, base, theirs string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "lead-union")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var versions []string
	for _, commit := range []string{ours, base, theirs} {
		data, err := ms.repo.Files.ReadFile(ctx, commit, path)
		if err != nil && (commit != base || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		name := filepath.Join(dir, commit)
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return nil, err
		}
		versions = append(versions, name)
	}
	if err := ms.repo.User().Do(ctx, append([]string{"merge-file", "--union", "--"}, versions...)...); err != nil {
		return nil, err
	}
	return os.ReadFile(versions[0])
}
