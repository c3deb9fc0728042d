package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// PinRefs sets the branches and tags that git shows in worktrees from now on
// to what they were when it was first called with this name, in any process.
// Without it they are as they were at the first Acquire.
func (r *Repo) PinRefs(ctx context.Context, name string) error {
	file := filepath.Join(r.StateDir, "pinned-refs", name)
	refs, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if refs, err = r.packRefs(ctx); err == nil {
			err = ReplaceFile(file, refs)
		}
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pinnedRefs = refs
	return nil
}

func (r *Repo) viewRefs(ctx context.Context) (refs []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pinnedRefs == nil {
		r.pinnedRefs, err = r.packRefs(ctx)
	}
	return r.pinnedRefs, err
}

// packRefs lists the user's refs in the format of a packed-refs file.
func (r *Repo) packRefs(ctx context.Context) ([]byte, error) {
	out, err := r.user().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return nil, err
	}
	return []byte(strings.TrimPrefix(out+"\n", "\n")), nil
}

// writeView gives the tree a small repository of its own, which has the
// user's history but is not one of their worktrees. It is made anew at each
// reset, so nothing that was planted in it lasts.
func (t *Tree) writeView(ctx context.Context, commit string) error {
	refs, err := t.repo.viewRefs(ctx)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(t.slot.file("index"))
	if err != nil {
		return err
	}
	if err := RemoveAll(t.GitDir); err != nil {
		return err
	}
	for _, dir := range []string{"refs", "info", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(t.GitDir, dir), 0o777); err != nil {
			return err
		}
	}
	files := map[string][]byte{
		"HEAD":                    []byte(commit + "\n"),
		"config":                  []byte(t.repo.minimalConfig()),
		"index":                   index,
		"packed-refs":             refs,
		"objects/info/alternates": []byte(t.repo.objectsDir() + "\n"),
	}
	if t.repo.usesLFS() {
		files["config"] = append(files["config"], lfsViewConfig...)
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		if data, err := os.ReadFile(filepath.Join(t.repo.CommonDir, name)); err == nil {
			files[name] = data
		}
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(t.GitDir, name), data, 0o666); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(t.Top, ".git"), []byte("gitdir: "+t.GitDir+"\n"), 0o666)
}
