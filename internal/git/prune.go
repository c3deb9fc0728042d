package git

import (
	"context"
	"slices"
	"strings"
)

// Beyond returns the commits that tip holds and none of without does. Those of
// without that this clone lacks are passed over.
func (h *History) Beyond(ctx context.Context, tip string, without ...string) ([]string, error) {
	return h.beyond(ctx, "--topo-order", tip, without)
}

// FirstParents is Beyond along first parents, the oldest commit first.
func (h *History) FirstParents(ctx context.Context, tip string, without ...string) ([]string, error) {
	return h.beyond(ctx, "--first-parent", tip, without)
}

func (h *History) beyond(ctx context.Context, walk, tip string, without []string) ([]string, error) {
	args := []string{"rev-list", walk, "--reverse", "--ignore-missing", "--end-of-options", tip}
	for _, commit := range without {
		args = append(args, "^"+commit)
	}
	out, err := h.repo.User().Run(ctx, append(args, "--")...)
	return strings.Fields(out), err
}

// WithoutParents writes a chain of unsigned commits again, the oldest first, less the
// parents in drop, and returns the last. Files, messages and times stay, and so do the ids before the first change.
func (cs *Commits) WithoutParents(ctx context.Context, chain []string, drop map[string]bool) (last string, err error) {
	renamed := map[string]string{}
	for _, id := range chain {
		var raw strings.Builder
		if err := cs.repo.User().Stream(ctx, &raw, "cat-file", "commit", id); err != nil {
			return "", err
		}
		header, message, _ := strings.Cut(raw.String(), "\n\n")
		lines := slices.DeleteFunc(strings.Split(header, "\n"), func(line string) bool { return drop[strings.TrimPrefix(line, "parent ")] })
		for i, line := range lines {
			if parent := renamed[strings.TrimPrefix(line, "parent ")]; parent != "" {
				lines[i] = "parent " + parent
			}
		}
		if last, err = cs.repo.User().Input([]byte(strings.Join(lines, "\n")+"\n\n"+message)).Run(ctx, "hash-object", "-w", "-t", "commit", "--stdin"); err != nil {
			return "", err
		}
		renamed[id] = last
	}
	return last, nil
}
