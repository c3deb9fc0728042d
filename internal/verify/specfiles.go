package verify

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/spec"
)

// specFolder is what lies beside a SPEC in the user's checkout, where it may be uncommitted.
type specFolder struct {
	files []string
	// stamp changes when one of the files does.
	stamp string
}

func readSpecFolder(s *spec.Spec) (folder specFolder) {
	if s == nil {
		return folder
	}
	dir, err := filepath.Rel(s.Root, s.Path)
	if err != nil || dir == "." || !filepath.IsLocal(dir) {
		return folder
	}
	var stamps strings.Builder
	walkInside(s.Root, filepath.ToSlash(dir), func(_ fs.FS, name string, _ fs.DirEntry) {
		if file := filepath.Join(s.Root, name); !slices.Contains(s.Files, name) && file != s.ProgressPath {
			folder.files = append(folder.files, name)
			stamps.WriteString(stampOf(file) + "\n")
		}
	})
	folder.stamp = stamps.String()
	return folder
}

// specFiles returns what is laid over a commit from the user's checkout: the
// SPEC itself, and whatever else in its folder the run has not changed.
func (v *verification) specFiles(ctx context.Context, commit string) ([]string, error) {
	if v.Spec == nil {
		return nil, nil
	}
	others := slices.Clone(v.folder().files)
	if len(others) == 0 {
		return v.Spec.Files, nil
	}
	changes, err := v.repo.Diffs.Changes(ctx, v.Origin, commit)
	for _, c := range changes {
		others = slices.DeleteFunc(others, func(name string) bool { return name == c.Path || name == c.OldPath })
	}
	return slices.Concat(v.Spec.Files, others), err
}
