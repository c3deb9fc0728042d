// Package stages joins the board to the repository: a lane's work, the lead's
// review of it, the integration branch, and the transport between clones.
package stages

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"lead/internal/board"
	"lead/internal/project"
	"lead/internal/spec"
	"lead/internal/spec/load"
)

// draftFolder is where the plan stage writes a card's SPEC, from the project's root.
func draftFolder(id string) string { return filepath.Join(spec.Home, id) }

func loadSpec(p *project.Project, t board.Task) (*spec.Spec, error) {
	s, err := load.Spec(p.Root, cmp.Or(t.Source, draftFolder(t.Spec)))
	if err == nil {
		s.ID = t.Spec // The card has the id of the SPEC's own run, which may be a longer one.
	}
	return s, err
}

// undrafted reports whether the card's SPEC has yet to be written.
func undrafted(p *project.Project, t board.Task) bool {
	_, err := os.Stat(filepath.Join(p.Root, draftFolder(t.Spec), "spec.md"))
	return t.Source == "" && errors.Is(err, fs.ErrNotExist)
}
