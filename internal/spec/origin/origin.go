// Package origin ties a SPEC that a planner wrote to the document that it was
// written from: which lines it covers, and whether the document has changed.
package origin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// The files that the lead adds to the folder of a SPEC that it had planned.
const (
	// RecordFile holds a Record.
	RecordFile = "source.json"
	// CopyFile is the document as the planner saw it, to which line numbers refer.
	CopyFile = "source.txt"
)

// Record says what a SPEC was planned from.
type Record struct {
	// Request is a digest of the goal and the document, by which `lead do` finds its own SPEC again.
	Request string       `json:"request"`
	Source  *spec.Source `json:"source,omitempty"`
}

// Digest ignores ticks and spacing, so that tracking progress in a document does not count as changing it.
func Digest(document string) string { return spec.Digest(spec.Words(Lined(document))) }

// Lined spreads JSON that is all on one line over many, so that its parts can be cited.
func Lined(document string) string {
	var indented bytes.Buffer
	if strings.Contains(strings.TrimSpace(document), "\n") || json.Indent(&indented, []byte(document), "", "  ") != nil {
		return document
	}
	return indented.String()
}

// Numbered puts its number before each line.
func Numbered(document string) string {
	var numbered strings.Builder
	for i, line := range strings.Split(strings.TrimRight(document, "\n"), "\n") {
		fmt.Fprintf(&numbered, "%d| %s\n", i+1, line)
	}
	return numbered.String()
}

// ReadDocument returns the text of a file, or of the Markdown files in a folder, each below its name.
func ReadDocument(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return source.Read(filepath.Dir(path), path)
	}
	const mostFiles = 200
	var files []string
	err := doublestar.GlobWalk(os.DirFS(path), "**/*.md", func(name string, _ fs.DirEntry) error {
		if len(files) == mostFiles {
			return problem.Input("%s holds more than %d Markdown files", path, mostFiles).Fix("Name the folder of one plan, or one file.")
		}
		content, err := source.Read(path, filepath.Join(path, name))
		files = append(files, "# File "+name+"\n\n"+content)
		return err
	}, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	return strings.Join(files, "\n"), err
}

// ReadRecord returns the record in a SPEC's folder, which is empty if there is none.
func ReadRecord(folder string) (r Record, err error) {
	path := filepath.Join(folder, RecordFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text.Decode(data)), &r)
	}
	if err != nil {
		return r, problem.Input("%s cannot be read: %w", path, err).Fix("Restore it, or delete it to part the SPEC from its source.")
	}
	return r, nil
}

// Read gives s its source, if it has one, and lists what of that s leaves unaccounted for.
func Read(s *spec.Spec, docs []*md.Doc) error {
	r, err := ReadRecord(s.Path)
	if err != nil || r.Source == nil {
		return err
	}
	s.Source = r.Source
	warnIfChanged(s)
	path := filepath.Join(s.Path, CopyFile)
	at := spec.Pos{File: source.Relative(s.Root, path)}
	data, err := os.ReadFile(path)
	if err != nil {
		s.Warn(at, "this copy of %s cannot be read, so the lead cannot confirm that the SPEC covers it", s.Source.Name)
		return nil //nolint:nilerr // The SPEC stands without it.
	}
	cover(s, docs, at.File, text.Decode(data))
	return nil
}

func warnIfChanged(s *spec.Spec) {
	path := s.Source.Path
	if path == "" {
		return
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Root, path)
	}
	// A document that is gone, as in another clone, has not changed.
	if now, err := ReadDocument(path); err == nil && Digest(now) != s.Source.Digest {
		s.Warn(spec.Pos{File: s.Source.Path}, "it has changed since %s was written from it; to follow it: lead plan --amend %[1]s --from %s", s.ID, text.ShellWord(s.Source.Path))
	}
}
