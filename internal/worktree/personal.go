package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"lead/internal/disk"
	"lead/internal/git"
)

// Saved says where a person's things went that no snapshot holds. Each field is empty if there were none.
type Saved struct {
	// Refs is the folder of refs with their branches, tags, stashes and detached commits.
	Refs string `json:"refs,omitempty"`
	// Files is the folder with their ignored files, and their edits to the SPEC, to copied-in files and in submodules.
	Files string `json:"files,omitempty"`
}

// Lines tells the user of them.
func (s Saved) Lines() (lines []string) {
	if s.Refs != "" {
		lines = append(lines, "Your commits and stashes from the worktree are kept: git for-each-ref "+s.Refs)
	}
	if s.Files != "" {
		lines = append(lines, "Your files from the worktree that no commit holds are kept in "+s.Files)
	}
	return lines
}

// savePersonal copies out what a person made in the tree, before it is reset or
// removed. Doing so again adds what is new. committed says whether a snapshot has the rest.
func (t *Tree) savePersonal(ctx context.Context, committed bool) error {
	if !disk.Exists(t.Top) {
		return nil
	}
	if err := errors.Join(t.saveRefs(ctx), t.saveFiles(ctx, committed)); err != nil {
		return fmt.Errorf("saving what you left in %s: %w", t.Top, err)
	}
	return nil
}

func (t *Tree) saveRefs(ctx context.Context) error {
	if !disk.Exists(filepath.Join(t.GitDir, "HEAD")) {
		return nil
	}
	view := git.In(t.Top).With("GIT_DIR=" + t.GitDir)
	tips, err := tipsOf(ctx, view)
	if err != nil || len(tips) == 0 {
		return err
	}
	var ids []string
	for _, tip := range tips {
		ids = append(ids, tip.Commit)
	}
	// Only the objects that the tree's own repository added.
	revisions := []byte(strings.Join(ids, "\n") + "\n^" + t.Commit() + "\n")
	if err := view.Input(revisions).Do(ctx, "pack-objects", "--quiet", "--revs", "--local", "--non-empty", filepath.Join(t.GitDir, "saved")); err != nil {
		return err
	}
	if err := t.takePacks(ctx); err != nil {
		return err
	}
	folder := "refs/lead-saved/" + t.slot.state.Visit + "/"
	listed, err := t.repo.User().Input([]byte(strings.Join(ids, "\n")+"\n")).
		Run(ctx, "rev-list", "--objects", "--filter=tree:0", "--stdin", "--not", "--branches", "--tags", "--remotes", "--glob=refs/lead/*")
	if err != nil {
		return err
	}
	var updates []git.RefUpdate
	for _, tip := range tips {
		if strings.Contains(listed, tip.Commit) && tip.Commit != t.Commit() {
			updates = append(updates, git.RefUpdate{Name: folder + tip.Name, Old: git.Any, New: tip.Commit})
			t.saved.Refs = folder
		}
	}
	return t.repo.Refs.Update(ctx, updates...)
}

// takePacks moves the objects that saveRefs packed into the user's repository, which may be on another disk.
func (t *Tree) takePacks(ctx context.Context) error {
	entries, err := os.ReadDir(t.GitDir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "saved-") && strings.HasSuffix(name, ".pack") && err == nil {
			var pack []byte
			if pack, err = os.ReadFile(filepath.Join(t.GitDir, name)); err == nil {
				err = t.repo.User().Input(pack).Do(ctx, "unpack-objects", "-q")
			}
		}
	}
	return err
}

// tipsOf lists a repository's HEAD, refs and stashes, named without "refs/".
func tipsOf(ctx context.Context, g git.Command) (tips []git.Ref, err error) {
	refs, err := g.Run(ctx, "show-ref", "--head")
	if err != nil && !git.AnsweredNo(err) {
		return nil, err
	}
	for line := range strings.Lines(refs) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name != "refs/stash" {
			tips = append(tips, git.Ref{Name: strings.TrimPrefix(name, "refs/"), Commit: id})
			continue
		}
		stashes, err := g.Run(ctx, "rev-list", "--walk-reflogs", name, "--")
		if err != nil {
			return nil, err
		}
		for _, id := range append(strings.Fields(stashes), id) {
			if stash := (git.Ref{Name: fmt.Sprintf("stash/%.12s", id), Commit: id}); !slices.Contains(tips, stash) {
				tips = append(tips, stash)
			}
		}
	}
	return tips, nil
}

func (t *Tree) saveFiles(ctx context.Context, committed bool) error {
	w, err := t.gather(ctx)
	if err != nil {
		return err
	}
	held := map[string]bool{}
	for _, name := range w.written {
		held[name] = committed
	}
	names, err := w.unrecorded()
	if err != nil {
		return err
	}
	folder := t.repo.SavedDir(t.slot.state.Visit)
	for _, name := range names {
		file := filepath.Join(t.Top, name)
		if held[name] || w.omitted.Covers(name) && t.isCopy(name) {
			continue
		}
		if err := copyOut(file, filepath.Join(folder, name)); err != nil {
			return err
		}
		t.saved.Files = folder
	}
	return nil
}

// unrecorded lists the files that differ from the commit, also in submodules, less what tools can make again.
func (c checkout) unrecorded() (names []string, err error) {
	m, err := c.manifest()
	if err != nil {
		return nil, err
	}
	d, err := scan(c.top, m, c.kept, nil)
	if err != nil {
		return nil, err
	}
	for queue := append(d.changed, d.untracked...); len(queue) > 0; {
		f := queue[0]
		queue = queue[1:]
		isDir := f.is(unix.S_IFDIR)
		switch {
		case f.path == ".git", c.kept.Covers(f.path), git.IsToolOutput(c.top, f.path, isDir), isDir && isBuildOutput(c.top, f):
		case isDir:
			if err := eachIn(c.top, f, func(f found, _ *unix.Stat_t) { queue = append(queue, f) }); err != nil {
				return nil, err
			}
		case f.storable() && !m.find(f.path).matches(filepath.Join(c.top, f.path)):
			names = append(names, f.path)
		}
	}
	for _, link := range m.submodules() {
		inside, err := c.submodule(link.path).unrecorded()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, name := range inside {
			names = append(names, path.Join(link.path, name))
		}
	}
	return names, nil
}

// isCopy reports whether a file is as the lead put it in the tree, or as the user's checkout now has it.
func (t *Tree) isCopy(name string) bool {
	digest := digestOf(filepath.Join(t.Top, name))
	return digest != "" && (digest == t.slot.state.Given[name] || digest == digestOf(filepath.Join(t.repo.Top, name)))
}

// digestOf returns "" for what cannot be read as a file, such as a service's pipe.
func digestOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// copyOut copies a file or a link.
func copyOut(from, to string) error {
	info, err := os.Lstat(from)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700), os.RemoveAll(to)); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
