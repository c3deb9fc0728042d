package git

import (
	"context"
	"strings"
)

// Version is the content that a commit gave to a file, whose path is from the top of the tree.
type Version struct{ Path, Blob string }

// Versions follows the first parents from after the commit from up to the
// commit to. For each commit that wrote files at or below paths it returns
// those files, the oldest commit first.
func (h *History) Versions(ctx context.Context, from, to string, paths ...string) ([][]Version, error) {
	commits, err := h.repo.User().Run(ctx, "rev-list", "--first-parent", "--reverse", "--ignore-missing", "--parents", "--end-of-options", to, "^"+from, "--")
	if err != nil {
		return nil, err
	}
	var pairs strings.Builder
	for line := range strings.Lines(commits) {
		ids := strings.Fields(line)
		pairs.WriteString(strings.Join(ids[:min(2, len(ids))], " ") + "\n")
	}
	args := append([]string{"diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", "--diff-filter=AM", "--"}, paths...)
	records, err := h.repo.User().LiteralPaths().Input([]byte(pairs.String())).List(ctx, args...)
	if err != nil {
		return nil, err
	}
	// Each commit's id is followed by ":MODE MODE BLOB BLOB STATUS" and a path for each file.
	var versions [][]Version
	for i := 0; i < len(records); i++ {
		if !strings.HasPrefix(records[i], ":") {
			versions = append(versions, nil)
			continue
		}
		last := &versions[len(versions)-1]
		*last = append(*last, Version{Path: records[i+1], Blob: strings.Fields(records[i])[3]})
		i++
	}
	return versions, nil
}
