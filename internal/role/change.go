package role

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/git"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// How much of a change goes into a prompt. An agent can read the rest.
const (
	diffShown  = 48 << 10
	filesShown = 200
	// leastShown is the shortest part of one file's diff that is worth reading.
	leastShown = 1 << 10
)

// Change is a diff to read. Files lists what changed when the diff had to be cut.
type Change struct {
	Diff  string
	Files []string
}

// ReadChange returns what differs between two commits.
func ReadChange(ctx context.Context, repo *git.Repo, from, to string) (Change, error) {
	changes, err := repo.Diffs.Changes(ctx, from, to)
	if err != nil {
		return Change{}, err
	}
	var paths, locks []string
	for _, c := range changes {
		if judges.IsLockFile(c.Path) {
			locks = append(locks, fmt.Sprintf("%s is %s; it is a lock file, so its diff is left out\n", text.Line(c.Path, 300), c.Status))
		} else {
			paths = append(paths, c.Path, cmp.Or(c.OldPath, c.Path))
		}
	}
	// A long lock file could use up all that Diff returns, but a command line holds only so many paths.
	var diff string
	switch {
	case len(locks) == 0 || len(paths) > 2*filesShown:
		diff, err = repo.Diffs.Diff(ctx, from, to)
	case len(paths) > 0:
		diff, err = repo.Diffs.Diff(ctx, from, to, paths...)
	}
	change := Change{Diff: fit(diff) + strings.Join(locks[:min(len(locks), filesShown)], "")}
	if len(diff) <= diffShown {
		return change, err
	}
	for _, c := range changes[:min(len(changes), filesShown)] {
		change.Files = append(change.Files, c.Path+" ("+string(c.Status)+")")
	}
	if more := len(changes) - filesShown; more > 0 {
		change.Files = append(change.Files, "and "+text.Count(more, "more file"))
	}
	return change, err
}

// byFile cuts a patch into the part of each file.
func byFile(patch string) []string {
	const head = "diff --git "
	parts := strings.Split(strings.TrimRight(patch, "\n"), "\n"+head)
	for i := range parts {
		if parts[i] = strings.TrimRight(parts[i], "\n") + "\n"; i > 0 {
			parts[i] = head + parts[i]
		}
	}
	return parts
}

// fit shortens the longest files' parts of a patch, so that one generated file cannot crowd out the work.
func fit(patch string) string {
	if len(patch) <= diffShown {
		return patch
	}
	parts := byFile(patch)
	room, share := diffShown, 0
	for i, part := range slices.SortedFunc(slices.Values(parts), func(a, b string) int { return cmp.Compare(len(a), len(b)) }) {
		share = room / (len(parts) - i)
		room -= min(share, len(part))
	}
	for i := range parts {
		parts[i] = text.Clip(parts[i], max(share, leastShown))
	}
	return text.Clip(strings.Join(parts, ""), diffShown+diffShown/8)
}

// Unseen returns the parts of a patch that the shown text lacks.
func Unseen(patch, shown string) string {
	return strings.Join(slices.DeleteFunc(byFile(patch), func(part string) bool { return strings.Contains(shown, strings.TrimSpace(part)) }), "")
}
