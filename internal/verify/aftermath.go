package verify

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/record"
	"lead/internal/verify/judges"
)

// What a check leaves behind is untrusted: it is read only through a root, and
// only if it is a regular file. What cannot be read is simply not evidence.

const (
	maxArtifacts     = 100
	maxArtifactBytes = 16 << 20
)

// collectArtifacts reads what a check left in $LEAD_ARTIFACTS, as far as the limits allow.
func (v *verification) collectArtifacts(dir string) []record.Artifact {
	var artifacts []record.Artifact
	room := int64(maxArtifactBytes)
	walkInside(v.site.Temp, path.Base(dir), func(files fs.FS, name string, entry fs.DirEntry) {
		if info, err := entry.Info(); err != nil || info.Size() > room || len(artifacts) == maxArtifacts {
			return
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return
		}
		if room -= int64(len(data)); utf8.Valid(data) {
			data = v.sites.Redact(data)
		}
		artifacts = append(artifacts, record.Artifact{Name: strings.TrimPrefix(name, path.Base(dir)+"/"), Data: data})
	})
	return artifacts
}

// inspectAftermath finds what a run that may have run tests wrote into its
// checkout: JUnit reports, and changes to the files that judge it.
func (v *verification) inspectAftermath(ctx context.Context, commit string, since time.Time, commands []check.Command, r *execution) {
	last := -1
	var words []string
	for i, c := range commands {
		if c.AboutTests() || c.Compares() {
			last = i
		}
		words = append(words, slices.Concat(c.Calls...)...)
	}
	if last < 0 {
		return
	}
	regenerates := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(strings.Fields("u update update-snapshots updateSnapshot generate gen fmt format w write fix cp mv sed"), strings.TrimLeft(word, "-"))
	})
	var reports [][]byte
	for _, artifact := range r.artifacts {
		if path.Ext(artifact.Name) == ".xml" {
			reports = append(reports, artifact.Data)
		}
	}
	walkInside(v.site.Dir, ".", func(files fs.FS, name string, entry fs.DirEntry) {
		isReport := path.Ext(name) == ".xml"
		if !isReport && (regenerates || !judges.IsVerdictFile(name)) {
			return
		}
		info, err := entry.Info()
		if err != nil || info.ModTime().Before(since) || info.Size() > maxArtifactBytes {
			return
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return
		}
		if isReport {
			reports = append(reports, data)
		} else if committed, err := v.repo.Files.ReadFile(ctx, commit, name); err == nil && !bytes.Equal(committed, data) {
			r.rewritten = append(r.rewritten, name)
		}
	})
	if r.tests().Seen() {
		return
	}
	for _, data := range reports {
		if report, err := testrun.ParseJUnit(data); err == nil {
			r.reports[last].Add(report)
		}
	}
}

// walkInside visits the regular files at or below start in dir, apart from dependencies and caches.
func walkInside(dir, start string, visit func(files fs.FS, name string, entry fs.DirEntry)) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	files := root.FS()
	_ = fs.WalkDir(files, start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv", "vendor", "__pycache__", "incremental", ".fingerprint"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			visit(files, name, entry)
		}
		return nil
	})
}
