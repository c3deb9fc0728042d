package recon

import (
	"context"
	"slices"
	"strings"

	"lead/internal/git"
)

// filesPerScout is about what one scout can look through on its own.
const filesPerScout = 60

// Scouts returns how many scouts a commit is worth. Settings, SPECs and other hidden files do not count.
func Scouts(ctx context.Context, repo *git.Repo, commit string) (int, error) {
	files, err := repo.Files.ListFiles(ctx, commit)
	visible := len(slices.DeleteFunc(slices.Clone(files), func(name string) bool { return strings.HasPrefix(name, ".") }))
	return 1 + visible/filesPerScout, err
}

// Among shares lenses out among at most that many scouts. Each is named after its first.
func Among(lenses []Lens, scouts int) (shared []Lens) {
	for group := range slices.Chunk(lenses, (len(lenses)+scouts-1)/scouts) {
		lens := group[0]
		for _, other := range group[1:] {
			lens.Focus += "\n" + other.Focus
		}
		shared = append(shared, lens)
	}
	return shared
}
