package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"lead/internal/git"
	"lead/internal/text"
)

// applyFilters passes written files through the filters that the user's own
// checkout names for them, so that one under git-crypt is never stored in clear.
// The attributes in the tree, which an author can write, run nothing.
func (w *work) applyFilters(ctx context.Context, m manifest) error {
	own, err := w.repo.Filters(ctx, w.repo.User(), w.written)
	if err != nil {
		return err
	}
	var inTree map[string]git.Filter
	if slices.ContainsFunc(w.written, isAttributes) || slices.ContainsFunc(m, func(e entry) bool { return isAttributes(e.path) }) {
		if inTree, err = w.repo.Filters(ctx, w.indexGit(), w.written); err != nil {
			return err
		}
	}
	var plain []string
	for _, name := range w.written {
		filter, named := own[name]
		info, err := os.Lstat(filepath.Join(w.top, name))
		if err != nil || !info.Mode().IsRegular() || !named && !inTree[name].Encrypts() || m.find(name).matches(filepath.Join(w.top, name)) {
			plain = append(plain, name)
			continue
		}
		if !named {
			w.leaveOut(name, fmt.Sprintf("it is for the filter %s, which the user's own .gitattributes does not name for it yet", text.Line(inTree[name].Name, 40)))
			continue
		}
		switch defined, err := filter.Defined(ctx); {
		case err != nil:
			return err
		case defined:
			if err := w.filter(ctx, m, filter, name, info.Mode()); err != nil {
				w.leaveOut(name, text.Line(err.Error(), 200))
			}
		case filter.Encrypts():
			w.leaveOut(name, fmt.Sprintf("it is for the filter %s, which this clone has not set up or unlocked", filter.Name))
		default:
			plain = append(plain, name)
		}
	}
	w.written = plain
	return ctx.Err()
}

func isAttributes(name string) bool { return path.Base(name) == ".gitattributes" }

// filter stores one file through its filter, or says why that cannot be done.
func (w *work) filter(ctx context.Context, m manifest, filter git.Filter, name string, permissions os.FileMode) error {
	file, mode := filepath.Join(w.top, name), git.Regular
	if permissions&0o100 != 0 {
		mode = git.Executable
	}
	if old := m.find(name); old.path != "" {
		// The author saw the stored form. An edit to that would destroy the user's file.
		if hidden, err := filter.Hides(ctx, name, old.object()); err != nil {
			return err
		} else if hidden {
			return fmt.Errorf("the filter %s hides its content, so only the user can change it", filter.Name)
		}
	}
	blob, err := w.storedBefore(ctx, m, filter, file)
	if err == nil && blob == "" {
		blob, err = filter.Store(ctx, name, file)
	}
	if err == nil {
		w.filtered = append(w.filtered, git.Delta{Path: name, New: git.Object(string(mode) + " " + blob)})
	}
	return err
}

// storedBefore returns the blob of which file is a moved or copied stored form, as that must not be filtered twice.
func (w *work) storedBefore(ctx context.Context, m manifest, filter git.Filter, file string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return "", err
	}
	for _, e := range m {
		if e.stamp.size != uint32(info.Size()) || !e.matches(file) {
			continue
		}
		if filters, err := w.repo.Filters(ctx, w.repo.User(), []string{e.path}); err != nil || filters[e.path] == filter {
			return e.object(), err
		}
	}
	return "", nil
}
