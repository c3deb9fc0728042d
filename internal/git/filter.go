package git

import (
	"context"
	"crypto/sha256"
	"io"
	"slices"
	"strings"
)

// Filter is a clean and smudge filter that an attribute names, other than that of LFS.
type Filter struct {
	repo *Repo
	Name string
}

// Filters returns the filter that the attributes, as g reads them, give to each of the paths that has one.
func (r *Repo) Filters(ctx context.Context, g Command, paths []string) (map[string]Filter, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	fields, err := g.InputList(paths).List(ctx, "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return nil, err
	}
	filters := map[string]Filter{}
	for answer := range slices.Chunk(fields, 3) {
		if !slices.Contains([]string{"unspecified", "unset", "set", "lfs"}, answer[2]) {
			filters[answer[0]] = Filter{r, answer[2]}
		}
	}
	return filters, nil
}

// Encrypts guesses from the name, which is all there is to go by while a clone is locked.
func (f Filter) Encrypts() bool {
	return slices.ContainsFunc([]string{"crypt", "secret", "sops", "strongbox", "vault", "gpg"}, func(word string) bool {
		return strings.Contains(strings.ToLower(f.Name), word)
	})
}

// Defined reports whether the user's config says how to run the filter.
func (f Filter) Defined(ctx context.Context) (bool, error) {
	s, err := f.repo.userSettings(ctx)
	return slices.Contains(s.filters, f.Name), err
}

// run is git in the user's checkout, so a script that the filter names is theirs.
// Unless a filter is required, git stores the file as it is when the filter fails.
func (f Filter) run() Command {
	return f.repo.User().Set("filter."+f.Name+".required=true", "core.autocrlf=false", "core.safecrlf=false")
}

// Store writes what the filter makes of a file that is to be committed as name, and returns the blob.
func (f Filter) Store(ctx context.Context, name, file string) (string, error) {
	return f.run().Run(ctx, "hash-object", "-w", "--path="+name, "--", file)
}

// Hides reports whether the blob, committed as name, is an encoding of the file
// and not the file itself: the filter changes it in both directions.
func (f Filter) Hides(ctx context.Context, name, blob string) (bool, error) {
	if f.Encrypts() {
		return true, nil
	}
	stored, smudged := sha256.New(), sha256.New()
	var content strings.Builder
	if err := f.repo.User().Stream(ctx, io.MultiWriter(stored, &content), "cat-file", "blob", blob); err != nil {
		return false, err
	}
	if again, err := f.run().Input([]byte(content.String())).Run(ctx, "hash-object", "--path="+name, "--stdin"); err != nil || again == blob {
		return false, err
	}
	err := f.repo.User().Set("core.autocrlf=false").Stream(ctx, smudged, "cat-file", "--filters", "--path="+name, blob)
	return !slices.Equal(stored.Sum(nil), smudged.Sum(nil)), err
}
