// Package openspec reads an OpenSpec change. Each numbered group of tasks.md is
// a milestone; the scenarios of its delta specs are the criteria.
package openspec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// Read fills s from the folder s.Path.
func Read(s *spec.Spec) error {
	docs, err := source.OpenAll(s, "proposal.md", "tasks.md", "design.md")
	if err != nil {
		return err
	}
	proposal, tasks := docs[0], docs[1]
	s.Title = strings.TrimPrefix(proposal.Title(), "Change: ")
	s.Summary = source.Summary(proposal)
	outline.Milestones(s, tasks, outline.Groups(tasks))
	outline.NeedTasks(s)

	deltas, err := doublestar.Glob(os.DirFS(s.Path), "specs/**/spec.md", doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.Input("the delta specs of %s cannot be listed: %w", s.ID, err)
	}
	for _, delta := range deltas {
		doc, err := source.Open(s, filepath.Join(s.Path, delta))
		if err != nil {
			return err
		}
		capability := strings.TrimPrefix(path.Dir(delta), "specs/")
		readDelta(s, doc, spec.SafeID(strings.ReplaceAll(capability, "/", "-")))
	}
	return nil
}

// readDelta numbers criteria by capability, requirement and scenario: cart-2.1.
func readDelta(s *spec.Spec, doc *md.Doc, capability string) {
	removed, count := false, 0
	for i, b := range doc.Blocks {
		if b.Kind != md.Heading {
			continue
		}
		label, name, _ := md.Label(b.Text)
		if label != "requirement" {
			if b.Level <= 2 {
				removed = md.Says(b.Text, "removed")
			}
			continue
		}
		count++
		id, section := fmt.Sprintf("%s-%d", capability, count), md.Extent(doc.Blocks, i)
		if removed {
			s.Criteria = append(s.Criteria, criterion.Of(doc, id, "Removed: "+name, section).Read(nil))
		} else {
			readRequirement(s, doc, id, name, section)
		}
	}
}

// readRequirement makes each scenario a criterion that carries the requirement's
// statement with it. A requirement without scenarios is a criterion itself.
func readRequirement(s *spec.Spec, doc *md.Doc, id, name string, section []md.Block) {
	statement, count := "", 0
	for i, b := range section {
		label, scenario, _ := md.Label(b.Text)
		if b.Kind != md.Heading || label != "scenario" {
			continue
		}
		if count++; count == 1 {
			statement = doc.Source(section[:i])
		}
		draft := criterion.Of(doc, fmt.Sprintf("%s.%d", id, count), name+": "+scenario, md.Extent(section, i))
		draft.Pieces[0].Text = statement + "\n\n" + draft.Pieces[0].Text
		s.Criteria = append(s.Criteria, draft.Read(nil))
	}
	if count == 0 {
		s.Criteria = append(s.Criteria, criterion.Of(doc, id, name, section).Read(nil))
	}
}
