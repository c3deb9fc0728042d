package git

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync/atomic"
)

// Files reads the files of commits.
type Files struct {
	repo *Repo
	// last is the latest listing, from which the next is worked out.
	last atomic.Pointer[listing]
}

type treeEntry struct{ mode, kind, id, path string }

// listTree lists a commit's tree recursively, with paths from its top.
func (fl *Files) listTree(ctx context.Context, commit, option string, paths ...string) ([]treeEntry, error) {
	commit, err := fl.repo.Refs.CommitID(ctx, commit)
	if err != nil {
		return nil, err
	}
	records, err := fl.repo.User().LiteralPaths().List(ctx, append([]string{"ls-tree", "-z", "-r", option, commit, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]treeEntry, len(records))
	for i, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		entries[i] = treeEntry{fields[0], fields[1], fields[2], name}
	}
	return entries, nil
}

// listing is the files of a commit, sorted, with paths from its top.
type listing struct {
	commit string
	paths  []string
}

// ListFiles returns the files and links of a commit, without submodules.
func (fl *Files) ListFiles(ctx context.Context, commit string) ([]string, error) {
	commit, err := fl.repo.Refs.CommitID(ctx, commit)
	if err != nil {
		return nil, err
	}
	next := &listing{commit: commit}
	if last := fl.last.Load(); last != nil {
		next.paths, err = fl.listFrom(ctx, last, commit)
	} else {
		next.paths, err = fl.listAll(ctx, commit)
	}
	if err != nil {
		return nil, err
	}
	fl.last.Store(next)
	return fl.repo.AllToRoot(next.paths), nil
}

func (fl *Files) listAll(ctx context.Context, commit string) ([]string, error) {
	entries, err := fl.listTree(ctx, commit, "--full-tree")
	paths := make([]string, 0, len(entries))
	for _, e := range entries {
		if e.kind == "blob" {
			paths = append(paths, e.path)
		}
	}
	return paths, err
}

// listFrom reads only what differs from an earlier listing, which in a run is little.
func (fl *Files) listFrom(ctx context.Context, last *listing, commit string) ([]string, error) {
	deltas, err := fl.repo.Diffs.Deltas(ctx, fl.repo.User(), last.commit, commit)
	changed := map[string]bool{}
	var paths []string
	for _, d := range deltas {
		changed[d.Path] = true
		if d.New != "" && !d.New.Is(Submodule) {
			paths = append(paths, d.Path)
		}
	}
	for _, name := range last.paths {
		if !changed[name] {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths, err
}

// ReadFile returns a file of a commit, or an error that is fs.ErrNotExist.
func (fl *Files) ReadFile(ctx context.Context, commit, name string) ([]byte, error) {
	return fl.readUpTo(ctx, math.MaxInt, commit, name)
}

// ReadHead is ReadFile for at most TextLimit bytes.
func (fl *Files) ReadHead(ctx context.Context, commit, name string) ([]byte, error) {
	return fl.readUpTo(ctx, TextLimit, commit, name)
}

func (fl *Files) readUpTo(ctx context.Context, limit int, commit, name string) (data []byte, err error) {
	if validPath(fl.repo.FromRoot(name)) {
		err = fl.EachBlob(ctx, []string{commit + ":" + fl.repo.FromRoot(name)}, func(_, size int, content io.Reader) error {
			data = make([]byte, min(size, limit))
			_, err := io.ReadFull(content, data)
			return err
		})
	}
	if err == nil && data == nil {
		err = &fs.PathError{Op: "read", Path: fmt.Sprintf("%.7s:%s", commit, name), Err: fs.ErrNotExist}
	}
	return data, err
}

// ReadFiles returns the files at or below dir, or all if it is empty. Like
// those of CommitFiles, dir and the files' paths are from the top of the tree.
func (fl *Files) ReadFiles(ctx context.Context, commit, dir string) ([]File, error) {
	var paths []string
	if dir != "" {
		paths = []string{dir}
	}
	entries, err := fl.listTree(ctx, commit, "--full-tree", paths...)
	if err != nil {
		return nil, err
	}
	var files []File
	var ids []string
	for _, e := range entries {
		if e.kind == "blob" {
			files, ids = append(files, File{Path: e.path}), append(ids, e.id)
		}
	}
	blobs, err := fl.ReadBlobs(ctx, ids...)
	if err != nil {
		return nil, err
	}
	for i, blob := range blobs {
		if blob == nil {
			return nil, fmt.Errorf("the content of %s in %.7s is missing from the repository", files[i].Path, commit)
		}
		files[i].Data = blob
	}
	return files, nil
}
