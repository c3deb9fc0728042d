package role

import (
	"context"

	"lead/internal/git"
	"lead/internal/text"
)

// How much of a change goes into a prompt. An agent can read the rest.
const (
	diffShown  = 48 << 10
	filesShown = 200
)

// Change is a diff to read. Files lists what changed when the diff had to be cut.
type Change struct {
	Diff  string
	Files []string
}

// ReadChange returns what differs between two commits.
func ReadChange(ctx context.Context, repo *git.Repo, from, to string) (Change, error) {
	diff, err := repo.Diffs.Diff(ctx, from, to)
	if err != nil || len(diff) <= diffShown {
		return Change{Diff: diff}, err
	}
	changes, err := repo.Diffs.Changes(ctx, from, to)
	change := Change{Diff: text.Clip(diff, diffShown)}
	for _, c := range changes[:min(len(changes), filesShown)] {
		change.Files = append(change.Files, c.Path+" ("+string(c.Status)+")")
	}
	if more := len(changes) - filesShown; more > 0 {
		change.Files = append(change.Files, "and "+text.Count(more, "more file"))
	}
	return change, err
}
