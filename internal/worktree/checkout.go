package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"lead/internal/disk"
	"lead/internal/git"
)

// checkout is a folder that git fills from commits, through an index that
// only the lead can reach. A tree is one, and so is each submodule in it.
type checkout struct {
	pool *Pool
	repo *git.Repo
	git  git.Command
	top  string
	// index is the index file; those of submodules are named after it.
	index string
	// source is the same folder in the user's checkout.
	source string
	kept   git.PathSet
	// dirty, if set, holds the only paths that can differ from the index.
	dirty *dirtyPaths
}

func (c checkout) manifest() (manifest, error) {
	return readManifest(c.index, c.repo.IDSize())
}

// moveTo makes the folder exactly commit. from is the commit that the index
// holds, or empty if that is not known. Only what differs is read and written:
// git read-tree would read every tree of both commits.
func (c checkout) moveTo(ctx context.Context, from, commit string) error {
	if from == "" || !disk.Exists(c.index) {
		return c.refill(ctx, commit)
	}
	deltas, err := c.repo.Diffs.Deltas(ctx, c.git, from, commit)
	if err != nil {
		return err
	}
	// New attributes may change the line ends of files that are the same in both.
	if slices.ContainsFunc(deltas, func(d git.Delta) bool { return path.Base(d.Path) == ".gitattributes" }) {
		return c.refill(ctx, commit)
	}
	before, lacking, err := c.removeDrift()
	if err != nil {
		return err
	}
	if err := c.apply(ctx, deltas, lacking); err != nil {
		return err
	}
	if len(before.submodules()) == 0 && !slices.ContainsFunc(deltas, func(d git.Delta) bool { return d.New.Is(git.Submodule) }) {
		return nil
	}
	return c.fillSubmodules(ctx, before)
}

// apply carries out deltas, and writes again the files that are lacking.
func (c checkout) apply(ctx context.Context, deltas []git.Delta, lacking []string) error {
	write := map[string]bool{}
	for _, name := range lacking {
		write[name] = true
	}
	entries := make([]string, len(deltas))
	for i, d := range deltas {
		entries[i] = c.repo.IndexInfo(d.New, d.Path)
		// Where the disk ignores case, the name of a file that is lacking may find its twin.
		absent := write[d.Path]
		write[d.Path] = true
		if d.New == "" {
			delete(write, d.Path)
		}
		if absent && c.twinOnDisk(d.Path) {
			continue
		}
		if d.New == "" || d.Old.Is(git.Submodule) && !d.New.Is(git.Submodule) {
			if err := disk.RemoveAll(filepath.Join(c.top, d.Path)); err != nil {
				return err
			}
			disk.RemoveEmptyParents(c.top, d.Path)
		}
	}
	if err := c.editIndex(ctx, entries, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return c.editIndex(ctx, slices.Sorted(maps.Keys(write)), "checkout-index", "--force", "--index", "-z", "--stdin")
}

// editIndex feeds paths or entries to a git command that changes the index. Git would
// read again every file that is as new as the index to the second. A scan has found
// all that changed, so the index is dated ahead.
func (c checkout) editIndex(ctx context.Context, input []string, args ...string) error {
	if len(input) == 0 {
		return nil
	}
	if err := os.Chtimes(c.index, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		return err
	}
	return c.indexGit().InputList(input).Do(ctx, args...)
}

func (c checkout) indexGit() git.Command { return c.git.At(c.top).Index(c.index) }

// refill writes every file of commit anew.
func (c checkout) refill(ctx context.Context, commit string) error {
	c.dirty = nil
	if err := os.RemoveAll(c.index); err != nil {
		return err
	}
	if _, _, err := c.removeDrift(); err != nil {
		return err
	}
	if err := c.writeAll(ctx, commit); err != nil {
		return err
	}
	return c.fillSubmodules(ctx, nil)
}

func (c checkout) writeAll(ctx context.Context, commit string) error {
	c.pool.fills.Add(1)
	defer c.pool.fills.Add(-1)
	if !isUrgent(ctx) {
		// A fill is long, and urgent work may come up meanwhile.
		c.pool.fillingAtLeisure.Lock()
		defer c.pool.fillingAtLeisure.Unlock()
	}
	c.pool.filling <- struct{}{}
	defer func() { <-c.pool.filling }()
	// Workers that share one tree waste time on each other, so trees that wait get a core each.
	workers := max(1, cap(c.pool.filling)/int(c.pool.fills.Load()))
	return c.indexGit().Set(fmt.Sprint("checkout.workers=", workers)).Do(ctx, "read-tree", "-u", "--reset", commit)
}

// removeDrift deletes all that git did not write, and returns the tracked
// files that are then lacking.
func (c checkout) removeDrift() (m manifest, lacking []string, err error) {
	// The slot's lock is held, so a lock on its index is a dead process's.
	if err := os.RemoveAll(c.index + ".lock"); err != nil {
		return nil, nil, err
	}
	if info, err := os.Lstat(c.top); err != nil || !info.IsDir() {
		if err := errors.Join(os.RemoveAll(c.top), os.MkdirAll(c.top, 0o777)); err != nil {
			return nil, nil, err
		}
	}
	if m, err = c.manifest(); err != nil {
		return nil, nil, err
	}
	d, err := scan(c.top, m, c.kept, c.dirty)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range append(d.untracked, d.changed...) {
		if err := disk.RemoveAll(filepath.Join(c.top, f.path)); err != nil {
			return nil, nil, err
		}
	}
	for _, f := range d.changed {
		d.missing = append(d.missing, f.path)
	}
	return m, d.missing, nil
}

// fillSubmodules checks out each submodule from the user's clone of it. One
// that the user has not initialised stays empty, as it is for them: no URL in
// a .gitmodules is ever fetched.
func (c checkout) fillSubmodules(ctx context.Context, before manifest) error {
	m, err := c.manifest()
	if err != nil {
		return err
	}
	for _, link := range m.submodules() {
		sub := c.submodule(link.path)
		if !disk.Exists(filepath.Join(sub.source, ".git")) {
			if err := errors.Join(os.RemoveAll(sub.index), disk.RemoveAll(sub.top), os.Mkdir(sub.top, 0o777)); err != nil {
				return err
			}
			continue
		}
		objects, err := c.pool.objectsOf(ctx, sub.source)
		if err != nil {
			return err
		}
		sub.git = c.git.With("GIT_OBJECT_DIRECTORY=" + objects)
		var from string
		if was := before.find(link.path); was.mode == gitlinkMode {
			from = was.object()
		}
		if err := sub.moveTo(ctx, from, link.object()); err != nil {
			return fmt.Errorf("submodule %s at %.7s (git submodule update --init --recursive fetches it): %w", link.path, link.object(), err)
		}
	}
	return nil
}

// objectsOf returns the folder of objects of the user's clone of a submodule.
func (p *Pool) objectsOf(ctx context.Context, clone string) (string, error) {
	if dir, known := p.submoduleObjects.Load(clone); known {
		return dir.(string), nil
	}
	dir, err := git.In(clone).Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err == nil {
		p.submoduleObjects.Store(clone, dir)
	}
	return dir, err
}

func (c checkout) submodule(name string) checkout {
	key := sha256.Sum256([]byte(name))
	return checkout{
		pool: c.pool, repo: c.repo, top: filepath.Join(c.top, name), source: filepath.Join(c.source, name),
		index: fmt.Sprintf("%s-%x", c.index, key[:6]), kept: c.kept.Below(name),
	}
}
