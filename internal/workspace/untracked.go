package workspace

import (
	"context"
	"os"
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
