package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IncludeFile lists, as a .gitignore would, the untracked files that every worktree needs.
const IncludeFile = ".worktreeinclude"

// Included returns the untracked files of the user's checkout that an IncludeFile names.
func (r *Repo) Included(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc([]string{r.Root, r.Top}, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, IncludeFile))
		return err == nil
	}) {
		return nil, nil
	}
	names, err := r.user().list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+IncludeFile)
	// A name that ends in a slash is a repository of its own.
	return r.allToRoot(slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") })), err
}

// Untracked lists what the tree holds beyond its commit and its kept paths,
// ignored or not. A folder stands for all that is in it.
func (t *Tree) Untracked(ctx context.Context) ([]string, error) {
	c, err := t.checkout(ctx)
	if err != nil {
		return nil, err
	}
	m, err := c.manifest()
	if err != nil {
		return nil, err
	}
	d, err := scan(c.top, m, c.kept, nil)
	var names []string
	for _, f := range d.strays {
		if f.path != ".git" {
			names = append(names, t.repo.toRoot(f.path))
		}
	}
	return names, err
}

// isDropping reports whether an untracked file or folder is what a tool leaves
// behind, and so no one's work even if no .gitignore says so.
func isDropping(top, name string, isDir bool) bool {
	base := path.Base(name)
	if !isDir {
		return base == ".DS_Store" || base == ".coverage" || base == ".eslintcache" || base == "node_modules" || path.Ext(base) == ".pyc"
	}
	switch base {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".nyc_output", ".pnpm-store":
		return true
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if folder == "testdata" || folder == "fixtures" || folder == "__fixtures__" {
			return false
		}
	}
	return base == "node_modules" || path.Ext(base) == ".egg-info" ||
		exists(filepath.Join(top, name, "CACHEDIR.TAG")) || exists(filepath.Join(top, name, "pyvenv.cfg"))
}

// withoutDroppings filters untracked files of the user's checkout.
func (r *Repo) withoutDroppings(ctx context.Context, names []string) ([]string, error) {
	dropped := map[string]bool{"": false}
	var err error
	var inDropping func(dir string) bool
	inDropping = func(dir string) bool {
		if _, known := dropped[dir]; !known {
			dropped[dir] = inDropping(parentOf(dir))
			if !dropped[dir] && isDropping(r.Top, dir, true) {
				tracked, listErr := r.user().literalPaths().run(ctx, "ls-files", "--", dir)
				dropped[dir], err = tracked == "", errors.Join(err, listErr)
			}
		}
		return dropped[dir]
	}
	names = slices.DeleteFunc(names, func(name string) bool { return isDropping(r.Top, name, false) || inDropping(parentOf(name)) })
	return names, err
}
