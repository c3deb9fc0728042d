package stages

import (
	"context"
	"path"
	"slices"
	"strings"

	"lead/internal/workspace"
)

// join merges two lines of history. Nearly every sync adds to the top of the
// changelog, so there both sides' lines are kept instead of conflicting.
func join(ctx context.Context, repo *workspace.Repo, onto, other, message string) (workspace.Merged, error) {
	return repo.JoinKeepingBoth(ctx, onto, other, message, isChangelog)
}

func isChangelog(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{"changelog", "changes", "history", "news"}, strings.TrimSuffix(name, path.Ext(name))) &&
		slices.Contains([]string{"", ".md", ".txt", ".rst"}, path.Ext(name))
}
