package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"lead/internal/spec"
	"lead/internal/spec/load"
)

// errEdited stops a milestone between two steps, so that the run can take up an edit to the SPEC.
var errEdited = errors.New("the SPEC was edited")

// unreadableError is a SPEC that an edit during the run left unfit to carry.
type unreadableError struct{ error }

func (e unreadableError) Error() string {
	reason, _, _ := strings.Cut(e.error.Error(), "\n")
	return "the SPEC was edited, and the run cannot go on with it: " + reason
}

// watcher tells whether the SPEC in the user's checkout still says what a plan
// holds to. It is safe for concurrent use.
type watcher struct {
	mu sync.Mutex
	// same is the digest of files that were found to say the same, and so need no parsing.
	same string
}

// edited returns the SPEC as it now reads, or nil if it asks for nothing else
// than p does. A SPEC that is gone, as when the user has switched branches, was not edited.
func (w *watcher) edited(p plan) (*spec.Spec, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	files := p.words + sourceDigest(p.written)
	if files == w.same {
		return nil, nil
	}
	s, err := load.Again(p.written)
	if err == nil {
		err = needCriteria(s)
	}
	switch {
	case err != nil && !present(p.written):
	case err != nil:
		return nil, unreadableError{err}
	case wordsOf(p.cfg, s) != p.words:
		return s, nil
	}
	w.same = files
	return nil, nil
}

// present reports whether any file that the user wrote for s is still there.
func present(s *spec.Spec) bool {
	for _, name := range s.Files {
		path := filepath.Join(s.Root, name)
		if _, err := os.Stat(path); err == nil && path != s.ProgressPath && path != s.ChecksPath {
			return true
		}
	}
	return false
}

// sourceDigest changes with any file that reading s again could open.
func sourceDigest(s *spec.Spec) string {
	parts := readSources(s)
	checks, _ := os.ReadFile(s.ChecksPath) // It may be absent.
	parts = append(parts, checks)
	var names []string
	_ = filepath.WalkDir(s.Path, func(path string, _ fs.DirEntry, _ error) error {
		names = append(names, path)
		return nil
	})
	return spec.Digest(fmt.Sprintf("%x %q", parts, names))
}

// readSources returns the contents of the SPEC's files, apart from its progress
// file. One that cannot be read counts as empty: that is an edit too.
func readSources(s *spec.Spec) [][]byte {
	var contents [][]byte
	for _, name := range s.Files {
		if path := filepath.Join(s.Root, name); path != s.ProgressPath {
			data, _ := os.ReadFile(path)
			contents = append(contents, data)
		}
	}
	return contents
}
