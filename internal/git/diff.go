package git

import (
	"context"
	"io"
	"slices"
	"strings"

	"lead/internal/text"
)

// Diffs compares commits.
type Diffs struct {
	repo    *Repo
	changes memo[[2]string, []Change]
	deltas  memo[[2]string, []Delta]
}

// Status is what happened to a path.
type Status string

// The statuses of a Change. A file that became a link, or the reverse, is Modified.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// Mode is git's mode of a path.
type Mode string

// The modes that git knows.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
)

// Change is one path that differs between two commits.
type Change struct {
	Path string `json:"path"`
	// OldPath is set when the file was renamed.
	OldPath string `json:"old_path,omitempty"`
	Status  Status `json:"status"`
	// OldBlob is empty for an added file; Blob and Mode are for a deleted one.
	OldBlob string `json:"old_blob,omitempty"`
	Blob    string `json:"blob,omitempty"`
	Mode    Mode   `json:"mode,omitempty"`
}

// Changes lists what differs between two commits.
func (ds *Diffs) Changes(ctx context.Context, from, to string) ([]Change, error) {
	from, to, err := ds.repo.Refs.commitIDs(ctx, from, to)
	if err != nil || from == to {
		return nil, err
	}
	changes, err := ds.changes.get([2]string{from, to}, func() ([]Change, error) {
		records, err := ds.repo.User().List(ctx, "diff-tree", "-r", "-z", "--find-renames", "--ignore-submodules=none", from, to)
		if err != nil {
			return nil, err
		}
		return ds.parseChanges(records), nil
	})
	return slices.Clone(changes), err
}

// parseChanges reads records of ":oldmode mode oldblob blob status", each
// followed by its path, or by two for a rename.
func (ds *Diffs) parseChanges(records []string) []Change {
	var changes []Change
	for i := 0; i+1 < len(records); i += 2 {
		fields := strings.Fields(records[i])
		c := Change{Path: ds.repo.ToRoot(records[i+1]), Status: Modified, Mode: Mode(fields[1]), OldBlob: fields[2], Blob: fields[3]}
		switch fields[4][0] {
		case 'A':
			c.Status, c.OldBlob = Added, ""
		case 'D':
			c.Status, c.Blob, c.Mode = Deleted, "", ""
		case 'R':
			i++
			c.Status, c.OldPath, c.Path = Renamed, c.Path, ds.repo.ToRoot(records[i+1])
		}
		changes = append(changes, c)
	}
	return changes
}

// diffLimit caps what Diff returns.
const diffLimit = 1 << 20

// Diff returns the patch between two commits, for the given paths or for all.
// Past 1 MB it is cut off, and says so.
func (ds *Diffs) Diff(ctx context.Context, from, to string, paths ...string) (string, error) {
	var patch strings.Builder
	clipper := text.NewClipper(&patch, diffLimit, 0)
	if err := ds.WriteDiff(ctx, clipper, Patch, from, to, paths...); err != nil {
		return "", err
	}
	clipper.Flush()
	return patch.String(), nil
}

// DiffFormat is how much of a diff is shown.
type DiffFormat string

// The formats of WriteDiff.
const (
	Patch DiffFormat = "--patch"
	Stat  DiffFormat = "--stat=100"
)

// WriteDiff writes a whole diff, with paths from the top of the repository as
// git apply takes them. No attribute can hide a file from it, but one
// above TextLimit is only named.
func (ds *Diffs) WriteDiff(ctx context.Context, w io.Writer, format DiffFormat, from, to string, paths ...string) error {
	from, to, err := ds.repo.Refs.commitIDs(ctx, from, to)
	if err != nil {
		return err
	}
	g, err := ds.repo.Isolated(ctx)
	if err != nil {
		return err
	}
	if err := ds.repo.Remotes.FetchMissing(ctx, from, to); err != nil {
		return err
	}
	args := []string{"diff-tree", "-r", "--find-renames", string(format), from, to, "--"}
	return g.LiteralPaths().Stream(ctx, w, append(args, ds.repo.AllFromRoot(paths)...)...)
}
