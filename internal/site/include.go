package site

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/site/deps"
	"lead/internal/site/secret"
	"lead/internal/text"
)

// Included files are copied for every agent and check, so they have to be few.
const (
	maxIncludedFiles = 2000
	maxIncludedBytes = 256 << 20
	// A larger file is data and not settings: its content is not treated as secret.
	maxSecretsFile = 64 << 10
)

// includedFiles lists what .worktreeinclude names, and learns the secrets in it.
func (s *Sites) includedFiles(ctx context.Context) ([]string, error) {
	s.includeMu.Lock()
	defer s.includeMu.Unlock()
	if s.included != nil {
		return s.included, nil
	}
	names, err := s.repo.Checkout.Included(ctx)
	if err != nil {
		return nil, err
	}
	included, size := []string{}, int64(0)
	for _, name := range names {
		path := filepath.Join(s.repo.Root, name)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || inDependencies(name) {
			continue
		}
		included = append(included, name)
		if size += info.Size(); size > maxIncludedBytes || len(included) > maxIncludedFiles {
			return nil, problem.Input("%s names more than %d files or %d MB, among them %s", git.IncludeFile, maxIncludedFiles, maxIncludedBytes>>20, name).
				Fix("name fewer, and let setup in lead.yaml make the rest")
		}
		learnFiles(&s.redactor, path)
	}
	s.included = included
	return included, nil
}

// learnFiles tells the redactor of a private file, or of the files directly in a folder.
func learnFiles(redactor *secret.Redactor, path string) {
	paths := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(path, entry.Name()))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxSecretsFile {
			data, _ := os.ReadFile(path)
			redactor.LearnFile(text.Decode(data))
		}
	}
}

// inDependencies reports whether a pattern such as ".env" has matched inside an installed package.
func inDependencies(name string) bool {
	parts := strings.Split(name, "/")
	return slices.Contains(parts, "node_modules") || slices.Contains(parts, deps.Venv)
}

// copyIn lays files and folders of the user's checkout over the worktree, where
// no snapshot takes them. Those that the user no longer has are passed over.
func (s *Site) copyIn(names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := s.Tree.Omit(names...); err != nil {
		return err
	}
	// The commit may hold links, and none of them may lead a copy out of the tree.
	tree, err := os.OpenRoot(s.Tree.Top)
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, name := range names {
		err := fs.WalkDir(os.DirFS(s.sites.repo.Top), s.sites.fromTop(name), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return copyFile(tree, name, filepath.Join(s.sites.repo.Top, name))
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("copying %s to the worktree: %w", name, err)
		}
	}
	return nil
}

func copyFile(tree *os.Root, name, source string) error {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if sameContent(tree, name, source, info) {
		// Left untouched, a tracked file costs the next reset nothing.
		return nil
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := errors.Join(tree.MkdirAll(filepath.Dir(name), 0o777), tree.RemoveAll(name)); err != nil {
		return err
	}
	to, err := tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

func sameContent(tree *os.Root, name, source string, info fs.FileInfo) bool {
	there, err := tree.Lstat(name)
	if err != nil || !there.Mode().IsRegular() || there.Size() != info.Size() {
		return false
	}
	have, err1 := tree.ReadFile(name)
	want, err2 := os.ReadFile(source)
	return err1 == nil && err2 == nil && slices.Equal(have, want)
}
