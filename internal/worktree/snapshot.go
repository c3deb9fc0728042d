package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"lead/internal/git"
	"lead/internal/problem"
)

// Snapshot says how a tree's files are to be saved.
type Snapshot struct {
	Parent, Message string
	// Ref is set to the commit, unless it is empty.
	Ref string
}

// Snapshot saves the tree's files as one commit on s.Parent, or returns
// s.Parent if they are the same as there, and ends MarkUnsaved. It leaves out
// ignored files, what tools leave behind, the record, kept and omitted paths, and
// links that lead out of the tree. Nothing that an agent did with git counts.
func (t *Tree) Snapshot(ctx context.Context, s Snapshot) (string, error) {
	defer t.pool.priority.enter(Urgently(ctx))()
	commit, err := t.commitWork(ctx, s.Parent, s.Message)
	if err != nil {
		return "", problem.ExplainFullDisk(fmt.Errorf("saving the work in %s: %w", t.Top, err))
	}
	if s.Ref != "" {
		if err := t.repo.Refs.Update(ctx, git.RefUpdate{Name: s.Ref, Old: git.Any, New: commit}); err != nil {
			return "", err
		}
	}
	t.slot.state.Unsaved = nil
	return commit, t.slot.save()
}

func (t *Tree) gather(ctx context.Context) (*work, error) {
	c, err := t.checkout(ctx)
	if err != nil {
		return nil, err
	}
	w := &work{checkout: c, omitted: slices.Concat(t.slot.state.Omitted, t.repo.RecordPaths())}
	return w, w.gather(ctx)
}

func (t *Tree) commitWork(ctx context.Context, parent, message string) (string, error) {
	w, err := t.gather(ctx)
	if err != nil {
		return "", err
	}
	t.leftOut = abridge(w.leftOut)
	for i, left := range t.leftOut {
		t.leftOut[i].Path = t.repo.ToRoot(left.Path)
	}
	t.dirty.Store(w.touched)
	tree, err := w.writeTree(ctx)
	if err != nil {
		return "", err
	}
	return t.repo.Commits.CommitTree(ctx, tree, parent, message)
}

// work is what an author changed in a checkout.
type work struct {
	checkout
	omitted git.PathSet

	written []string
	// outdated are records for the index that remove a path, or make git forget how it looked on disk.
	outdated []string
	// filtered are written files whose blobs a filter of the user's has made.
	filtered []git.Delta
	leftOut  []LeftOut
	touched  *dirtyPaths
}

func (w *work) gather(ctx context.Context) error {
	m, err := w.manifest()
	if err != nil {
		return err
	}
	d, err := scan(w.top, m, w.kept, nil)
	if err != nil {
		return err
	}
	w.touched = dirtyPathsIn(d)
	aliases := resolveCollisions(w.top, m, &d)
	for _, name := range slices.DeleteFunc(d.missing, w.omitted.Covers) {
		w.outdated = append(w.outdated, w.repo.IndexInfo("", name))
	}
	added, err := w.newFiles(ctx, d.untracked)
	if err != nil {
		return err
	}
	added = slices.DeleteFunc(added, func(f found) bool { return aliases[f.path] })
	if added, err = w.withoutPersonal(ctx, m, added); err != nil {
		return err
	}
	for _, f := range append(d.changed, added...) {
		if err := w.take(f); err != nil {
			return err
		}
	}
	if err := w.applyFilters(ctx, m); err != nil {
		return err
	}
	for _, name := range w.written {
		if e := m.find(name); e.path != "" {
			w.outdated = append(w.outdated, w.repo.IndexInfo(git.Object(fmt.Sprintf("%o %s", e.mode, e.object())), name))
		}
	}
	return w.reportSubmodules(ctx, m)
}

func (w *work) take(f found) error {
	switch {
	case w.omitted.Covers(f.path):
		return nil
	case f.is(unix.S_IFLNK) && leavesTree(w.top, f.path):
		w.leaveOut(f.path, "a link that leads out of the worktree")
		return nil
	}
	w.written = append(w.written, f.path)
	return makeReadable(w.top, f)
}

func makeReadable(top string, f found) error {
	if !f.is(unix.S_IFREG) || f.mode&0o400 != 0 {
		return nil
	}
	return os.Chmod(filepath.Join(top, f.path), fs.FileMode(f.mode&0o777|0o400))
}

// leavesTree reports whether a link leads out of the tree, by its own text or
// by way of other links.
func leavesTree(top, link string) bool {
	target, err := os.Readlink(filepath.Join(top, link))
	if err != nil || filepath.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(link), target)) {
		return true
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return true
	}
	defer root.Close()
	// Root's refusal to leave is its only error that is not the system's.
	_, err = root.Stat(link)
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return err != nil && !fromSystem
}

// newFiles returns the files among and below untracked that the project does not ignore.
// Folders are asked about before they are entered, as build output is large.
func (w *work) newFiles(ctx context.Context, untracked []found) ([]found, error) {
	untracked, err := w.withoutIgnored(ctx, slices.DeleteFunc(untracked, w.isNoWork))
	if err != nil {
		return nil, err
	}
	var files, below []found
	for _, f := range untracked {
		if f.is(unix.S_IFDIR) {
			below = w.appendFiles(below, f)
		} else {
			files = append(files, f)
		}
	}
	below, err = w.withoutIgnored(ctx, below)
	return append(files, below...), err
}

// isNoWork also removes a pipe with a name such as .gitignore, on which git
// would wait for ever.
func (w *work) isNoWork(f found) bool {
	base := path.Base(f.path)
	if f.is(unix.S_IFIFO) && (strings.HasPrefix(base, ".git") || base == ".lfsconfig") {
		_ = os.Remove(filepath.Join(w.top, f.path))
	}
	isDir := f.is(unix.S_IFDIR)
	return !isDir && !f.storable() || strings.EqualFold(base, ".git") ||
		w.omitted.Covers(f.path) || w.kept.Covers(f.path) || git.IsToolOutput(w.top, f.path, isDir)
}

// appendFiles adds the files below dir. A nested repository is a folder like any other.
func (w *work) appendFiles(files []found, dir found) []found {
	var inside []found
	if err := eachIn(w.top, dir, func(f found, _ *unix.Stat_t) { inside = append(inside, f) }); err != nil {
		w.leaveOut(dir.path, err.Error())
	}
	for _, f := range slices.DeleteFunc(inside, w.isNoWork) {
		if f.is(unix.S_IFDIR) {
			files = w.appendFiles(files, f)
		} else {
			files = append(files, f)
		}
	}
	return files
}

// writeTree works on a second name of the index. Git replaces that name and
// leaves the first, so the next reset still knows what it wrote.
func (w *work) writeTree(ctx context.Context) (string, error) {
	scratch := w.checkout
	scratch.index += ".snapshot"
	if err := errors.Join(os.RemoveAll(scratch.index), os.RemoveAll(scratch.index+".lock"), os.Link(w.index, scratch.index)); err != nil {
		return "", err
	}
	defer os.Remove(scratch.index)
	if err := scratch.editIndex(ctx, w.outdated, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	// In order, each new entry goes at the end of those before it.
	slices.Sort(w.written)
	if err := scratch.editIndex(ctx, w.written, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	var entries []string
	for _, d := range w.filtered {
		entries = append(entries, w.repo.IndexInfo(d.New, d.Path))
	}
	if err := scratch.editIndex(ctx, entries, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.indexGit().Run(ctx, "write-tree")
}
