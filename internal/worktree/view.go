package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lead/internal/disk"
)

// PinRefs sets the branches and tags that git shows in worktrees from now on
// to what they were when it was first called with this name, in any process.
// Without it they are as they were at the first Acquire.
func (p *Pool) PinRefs(ctx context.Context, name string) error {
	file := filepath.Join(p.repo.StateDir, "pinned-refs", name)
	refs, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if refs, err = p.packRefs(ctx); err == nil {
			err = disk.ReplaceFile(file, refs)
		}
	}
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pinnedRefs = refs
	return nil
}

func (p *Pool) viewRefs(ctx context.Context) (refs []byte, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pinnedRefs == nil {
		p.pinnedRefs, err = p.packRefs(ctx)
	}
	return p.pinnedRefs, err
}

// packRefs lists the user's refs in the format of a packed-refs file.
func (p *Pool) packRefs(ctx context.Context) ([]byte, error) {
	out, err := p.repo.User().Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return nil, err
	}
	return []byte(strings.TrimPrefix(out+"\n", "\n")), nil
}

// writeView gives the tree a small repository of its own, which has the
// user's history but is not one of their worktrees. It is made anew at each
// reset, so nothing that was planted in it lasts.
func (t *Tree) writeView(ctx context.Context, commit string) error {
	refs, err := t.pool.viewRefs(ctx)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(t.slot.file("index"))
	if err != nil {
		return err
	}
	if err := disk.RemoveAll(t.GitDir); err != nil {
		return err
	}
	for _, dir := range []string{"refs", "info", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(t.GitDir, dir), 0o777); err != nil {
			return err
		}
	}
	files := map[string][]byte{
		"HEAD":                    []byte(commit + "\n"),
		"config":                  []byte(t.repo.MinimalConfig()),
		"index":                   index,
		"packed-refs":             refs,
		"objects/info/alternates": []byte(t.repo.ObjectsDir() + "\n"),
	}
	if t.repo.UsesLFS() {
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

// lfsViewConfig lets git inside a worktree compare LFS files with their
// pointers, for which git-lfs needs somewhere to write.
const lfsViewConfig = `[filter "lfs"]
	process = "git -c lfs.storage=\"${TMPDIR:-/tmp}/lfs\" lfs filter-process --skip"
`
