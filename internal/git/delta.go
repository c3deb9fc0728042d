package git

import (
	"context"
	"slices"
	"strings"
)

// Object is a path's "mode id", or empty where the path is absent.
type Object string

func objectOf(mode, id string) Object {
	if strings.Trim(mode, "0") == "" {
		return ""
	}
	return Object(mode + " " + id)
}

// Is reports whether the object has a mode.
func (v Object) Is(mode Mode) bool { return strings.HasPrefix(string(v), string(mode)) }

// IndexInfo is a record for git update-index --index-info.
func (r *Repo) IndexInfo(v Object, name string) string {
	if v == "" {
		v = Object("0 " + r.zeroID())
	}
	return string(v) + "\t" + name
}

// Delta is a path, from the top, that differs between two commits.
type Delta struct {
	Path     string
	Old, New Object
}

// Deltas lists what differs between two commit ids, as g reads them. The answer is
// remembered, because each worktree of a pool takes the same steps.
func (ds *Diffs) Deltas(ctx context.Context, g Command, from, to string) ([]Delta, error) {
	return ds.deltas.get([2]string{from, to}, func() ([]Delta, error) { return diffTrees(ctx, g, from, to) })
}

func diffTrees(ctx context.Context, g Command, from, to string) ([]Delta, error) {
	if from == to {
		return nil, nil
	}
	records, err := g.List(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var deltas []Delta
	for pair := range slices.Chunk(records, 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		deltas = append(deltas, Delta{pair[1], objectOf(fields[0], fields[2]), objectOf(fields[1], fields[3])})
	}
	return deltas, nil
}
