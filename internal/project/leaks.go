package project

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/git"
	"lead/internal/site"
	"lead/internal/site/secret"
	"lead/internal/spec"
	"lead/internal/verify/judges"
)

// Leak is a secret that a commit adds.
type Leak struct {
	Path string
	secret.Found
}

func (l Leak) String() string { return fmt.Sprintf("%s:%d holds %s", l.Path, l.Line, l.What) }

// Leaks returns the secrets that commit has and base lacks. What the user wrote
// in the SPEC s, which may be nil, is none. Nor is a token in a test, unless it is one of theirs.
func (p *Project) Leaks(ctx context.Context, s *spec.Spec, base, commit string) ([]Leak, error) {
	changes, err := p.Repo.Diffs.Changes(ctx, base, commit)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool {
		return c.Blob == "" || c.Blob == c.OldBlob || c.Mode == git.Submodule || p.allowsSecrets(c.Path)
	})
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	finder, err := p.secretFinder(ctx)
	if err != nil {
		return nil, err
	}
	blobs := make([]string, len(changes))
	for i, c := range changes {
		blobs[i] = c.Blob
	}
	var leaks []Leak
	err = p.Repo.Files.EachBlob(ctx, blobs, func(i, _ int, content io.Reader) error {
		all, err := finder.Find(content)
		for _, found := range all {
			if kind := judges.KindOf(changes[i].Path); found.Known || kind != judges.Cases && kind != judges.Support {
				leaks = append(leaks, Leak{changes[i].Path, found})
			}
		}
		return err
	})
	if err != nil || len(leaks) == 0 {
		return nil, err
	}
	return p.withoutPublic(ctx, leaks, s, base)
}

func (p *Project) allowsSecrets(name string) bool {
	return slices.ContainsFunc(p.Config.AllowSecrets, func(pattern string) bool {
		pattern = filepath.Clean(pattern)
		return git.PathSet{pattern}.Covers(name) || doublestar.MatchUnvalidated(pattern, name)
	})
}

func (p *Project) secretFinder(ctx context.Context) (*secret.Finder, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.userSecrets == nil {
		known, err := site.UserSecrets(ctx, p.Repo, p.Config)
		if err != nil {
			return nil, err
		}
		p.userSecrets = known
	}
	if p.sites == nil {
		return secret.NewFinder(p.userSecrets), nil
	}
	return secret.NewFinder(p.userSecrets, p.sites.Secrets()), nil
}

// withoutPublic drops what the base or the SPEC holds already.
func (p *Project) withoutPublic(ctx context.Context, leaks []Leak, s *spec.Spec, base string) ([]Leak, error) {
	var parts []string
	for _, leak := range leaks {
		parts = append(parts, leak.Parts()...)
	}
	committed, err := p.Repo.Files.Holding(ctx, base, parts)
	var written strings.Builder
	if s != nil {
		for _, name := range s.Files {
			data, _ := os.ReadFile(filepath.Join(s.Root, name)) // A file that is gone excuses nothing.
			written.Write(data)
		}
	}
	isNew := func(part string) bool { return !committed[part] && !strings.Contains(written.String(), part) }
	return slices.DeleteFunc(leaks, func(leak Leak) bool { return !slices.ContainsFunc(leak.Parts(), isNew) }), err
}

// DiffRedactor returns what takes the secrets that a commit adds out of the lines of its patch.
func (p *Project) DiffRedactor(ctx context.Context, base, commit string) (*strings.Replacer, error) {
	leaks, err := p.Leaks(ctx, nil, base, commit)
	var pairs []string
	for _, leak := range leaks {
		for _, part := range leak.Parts() {
			pairs = append(pairs, part, secret.Mark)
		}
	}
	return strings.NewReplacer(pairs...), err
}
