// Package source opens the Markdown files of a SPEC, within limits that keep
// any input quick to read or to refuse.
package source

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

const (
	// maxBytes is some forty times the largest real file of a SPEC.
	maxBytes = 4 << 20
	// maxIndent bounds the nesting of lists and quotes, whose cost is quadratic.
	maxIndent = 200
)

// Open reads a file of s and adds it to s.Files. Its name may be in another
// case. An absent file reads as an empty one.
func Open(s *spec.Spec, path string) (*md.Doc, error) {
	path, found := Find(path)
	name := Relative(s.Root, path)
	if !found {
		return md.Parse(name, ""), nil
	}
	content, err := Read(s.Root, path)
	if err != nil {
		return nil, err
	}
	s.Files = append(s.Files, name)
	doc := md.Parse(name, content)
	if doc.Unclosed > 0 {
		s.Warn(spec.Pos{File: name, Line: doc.Unclosed}, "this code fence is never closed, so the rest of the file is read as code")
	}
	return doc, nil
}

// OpenAll opens several files of the SPEC's folder.
func OpenAll(s *spec.Spec, names ...string) ([]*md.Doc, error) {
	docs := make([]*md.Doc, len(names))
	for i, name := range names {
		var err error
		if docs[i], err = Open(s, filepath.Join(s.Path, name)); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

// Find returns path as its folder spells it.
func Find(path string) (string, bool) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, true
	}
	// A folder that cannot be listed has no other spelling to offer.
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), entry.Name()), true
		}
	}
	return path, false
}

// Relative returns path as seen from root.
func Relative(root, path string) string {
	// Rel fails only for a relative path, which is then fit to show as it is.
	name, _ := filepath.Rel(root, path)
	return filepath.ToSlash(cmp.Or(name, path))
}

// Read returns the text of a Markdown file of the project at root.
func Read(root, path string) (string, error) {
	name := Relative(root, path)
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", problem.Input("%s cannot be read: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", problem.Input("%s is not a regular file", name)
	case info.Size() > maxBytes:
		return "", problem.Input("%s is larger than %d MiB", name, maxBytes>>20).Fix("Move logs and data out of it, or split the SPEC.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", problem.Input("%s cannot be read: %w", name, errors.Unwrap(err))
	}
	// A no-break space from a web page would join a command's words, so that a
	// search finds nothing and seems to pass.
	content := strings.ReplaceAll(text.Decode(data), "\u00a0", " ")
	return content, checkText(name, content)
}

func checkText(name, content string) error {
	at := spec.Pos{File: name}
	for line := range strings.Lines(content) {
		at.Line++
		switch {
		case strings.IndexByte(line, 0) >= 0:
			return problem.Input("%s: the file is not text", at).Fix("Save it as UTF-8.")
		case strings.HasPrefix(line, "<<<<<<< "):
			return problem.Input("%s: the file holds an unresolved merge conflict", at).Fix("Resolve it, and remove the markers.")
		case len(line) > maxIndent && nestsDeeply(line):
			return problem.Input("%s: lists or quotes are nested too deeply", at).Fix("Use at most %d list or quote marks on a line.", maxIndent/2)
		}
	}
	return nil
}

// nestsDeeply tells a run of list and quote marks from a long rule or table rule.
func nestsDeeply(line string) bool {
	marks := line[:len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789"))]
	depth := strings.Count(marks, ">")
	for _, mark := range []string{"- ", "* ", "+ ", ". ", ") "} {
		depth += strings.Count(marks, mark)
	}
	return depth > maxIndent/2
}
