package git

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
)

// IsToolOutput reports whether an untracked file or folder is what a tool leaves
// behind, and so no one's work even if no .gitignore says so.
func IsToolOutput(top, name string, isDir bool) bool {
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
		disk.Exists(filepath.Join(top, name, "CACHEDIR.TAG")) || disk.Exists(filepath.Join(top, name, "pyvenv.cfg"))
}

// withoutToolOutput drops what tools left behind from a list of the user's untracked files.
func (co *Checkout) withoutToolOutput(ctx context.Context, names []string) ([]string, error) {
	isOutput := map[string]bool{"": false}
	var err error
	var inToolOutput func(dir string) bool
	inToolOutput = func(dir string) bool {
		if _, known := isOutput[dir]; !known {
			isOutput[dir] = inToolOutput(disk.Parent(dir))
			if !isOutput[dir] && IsToolOutput(co.repo.Top, dir, true) {
				tracked, listErr := co.repo.User().LiteralPaths().Run(ctx, "ls-files", "--", dir)
				isOutput[dir], err = tracked == "", errors.Join(err, listErr)
			}
		}
		return isOutput[dir]
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return IsToolOutput(co.repo.Top, name, false) || inToolOutput(disk.Parent(name))
	})
	return names, err
}
