package workspace

import (
	"context"
	"slices"
	"strings"
)

// version is a path's "mode id", or empty where the path is absent.
type version string

func versionOf(mode, id string) version {
	if strings.Trim(mode, "0") == "" {
		return ""
	}
	return version(mode + " " + id)
}

func (v version) is(mode Mode) bool { return strings.HasPrefix(string(v), string(mode)) }

// indexInfo is a record for git update-index --index-info.
func (r *Repo) indexInfo(v version, name string) string {
	if v == "" {
		v = version("0 " + r.zeroID())
	}
	return string(v) + "\t" + name
}

// delta is a path, from the top, that differs between two commits.
type delta struct {
	path     string
	old, new version
}

// deltasBetween is diffTrees for two commit ids, remembered because each worktree takes the same steps.
func (r *Repo) deltasBetween(ctx context.Context, g git, from, to string) ([]delta, error) {
	return r.deltas.get([2]string{from, to}, func() ([]delta, error) { return diffTrees(ctx, g, from, to) })
}

func diffTrees(ctx context.Context, g git, from, to string) ([]delta, error) {
	if from == to {
		return nil, nil
	}
	records, err := g.list(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var deltas []delta
	for pair := range slices.Chunk(records, 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		deltas = append(deltas, delta{pair[1], versionOf(fields[0], fields[2]), versionOf(fields[1], fields[3])})
	}
	return deltas, nil
}
