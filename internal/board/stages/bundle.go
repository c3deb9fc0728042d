package stages

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/spec"
)

// bundle is all that another clone needs to carry on with a card. It is sent
// as one commit, whose parents keep the refs' commits reachable.
type bundle struct {
	// refs maps full names to commits.
	refs map[string]string
	// files are the SPEC's, by their paths from the project's root.
	files map[string][]byte
}

const (
	bundleRefs  = "refs.json"
	bundleFiles = "files/"
)

// refsOf returns the branch of a SPEC, its evidence and its unfolded work.
func refsOf(ctx context.Context, repo *git.Repo, id string) (map[string]string, error) {
	refs := map[string]string{}
	for _, prefix := range []string{record.BranchRef(id), record.Refs(id)} {
		found, err := repo.Refs.List(ctx, prefix)
		if err != nil {
			return nil, err
		}
		for _, ref := range found {
			refs[ref.Name] = ref.Commit
		}
	}
	return refs, nil
}

// filesOf reads a SPEC's files, with its checks and its progress.
func filesOf(s *spec.Spec) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range append(slices.Clone(s.Files), relative(s, s.ChecksPath), relative(s, s.ProgressPath)) {
		data, err := os.ReadFile(filepath.Join(s.Root, name))
		if err == nil {
			files[name] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

func relative(s *spec.Spec, file string) string {
	return strings.TrimPrefix(file, s.Root+string(filepath.Separator))
}

// commit writes the bundle as a commit, from which base is reachable too.
func (p bundle) commit(ctx context.Context, repo *git.Repo, message, base string) (string, error) {
	refs, err := json.Marshal(p.refs)
	if err != nil {
		return "", err
	}
	files := []git.File{{Path: bundleRefs, Data: refs}}
	for name, data := range p.files {
		files = append(files, git.File{Path: bundleFiles + name, Data: data})
	}
	parents := append(slices.Collect(maps.Values(p.refs)), base)
	slices.Sort(parents)
	return repo.Commits.CommitFiles(ctx, "", message, files, slices.Compact(parents)...)
}

// readBundle refuses a bundle whose paths lead out of the checkout.
func readBundle(ctx context.Context, repo *git.Repo, commit string) (bundle, error) {
	files, err := repo.Files.ReadFiles(ctx, commit, "")
	if err != nil {
		return bundle{}, err
	}
	p := bundle{files: map[string][]byte{}}
	for _, f := range files {
		name, isFile := strings.CutPrefix(f.Path, bundleFiles)
		inGit := slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
		switch {
		case f.Path == bundleRefs && json.Unmarshal(f.Data, &p.refs) == nil:
		case isFile && filepath.IsLocal(name) && filepath.Clean(name) == name && !inGit:
			p.files[name] = f.Data
		default:
			return bundle{}, problem.Blocked("what came through the remote (%.7s) holds %q, which no session sends", commit, f.Path)
		}
	}
	return p, nil
}
