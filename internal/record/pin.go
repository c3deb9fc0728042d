package record

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"lead/internal/check"
	"lead/internal/git"
	"lead/internal/spec"
)

const pinPath = "checks.json"

// pin is the SPEC as the evidence ref stores it. It has its own types so that
// a change to the model cannot change the stored format unnoticed.
type pin struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Format spec.Format `json:"format"`
	Tier   spec.Tier   `json:"tier"`
	// Project is the project's folder, from the top of the repository.
	Project string `json:"project,omitempty"`
	// Progress is the path of progress.md, if it is within the project.
	Progress   string            `json:"progress,omitempty"`
	Milestones []pinnedMilestone `json:"milestones"`
	Criteria   []pinnedCriterion `json:"criteria"`
}

type pinnedMilestone struct {
	ID    string   `json:"id"`
	Title string   `json:"title"`
	Files []string `json:"files,omitempty"`
}

type pinnedCriterion struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Text      string         `json:"text,omitempty"`
	Milestone string         `json:"milestone"`
	Scripts   []check.Script `json:"scripts,omitempty"`
	CheckText []string       `json:"check_text,omitempty"`
	Unread    []string       `json:"unread,omitempty"`
	Origin    string         `json:"origin"`
	Timing    string         `json:"timing"`
	Manual    bool           `json:"manual,omitempty"`
}

// Pin stores the SPEC's criteria and checks on the evidence ref, unless they
// are there already, so that an audit on another machine can repeat them.
func (r *Record) Pin(ctx context.Context) error {
	file, err := r.pinFile()
	if err != nil {
		return err
	}
	return r.locked(func() error {
		if err := r.refresh(ctx); err != nil {
			return err
		}
		if err := r.known.requireRun(); err != nil {
			return err
		}
		stored, err := r.repo.Files.ReadFiles(ctx, r.known.tip, pinPath)
		if err != nil || len(stored) == 1 && bytes.Equal(stored[0].Data, file.Data) {
			return err
		}
		return r.commit(ctx, func(*history) (addition, error) {
			return addition{message: "pin the checks", files: []git.File{file}}, nil
		})
	})
}

func (r *Record) pinFile() (git.File, error) {
	s := r.spec
	p := pin{ID: s.ID, Title: s.Title, Format: s.Format, Tier: s.Tier, Project: ProjectOf(r.repo)}
	if home, name := r.userFile(s.ProgressPath); home == r.checkout() {
		p.Progress = name
	}
	for _, m := range s.Work() {
		p.Milestones = append(p.Milestones, pinnedMilestone{m.ID, m.Title, m.Files})
	}
	for _, c := range s.Criteria {
		p.Criteria = append(p.Criteria, pinnedCriterion{c.ID, c.Title, c.Text, c.Milestone, c.Scripts, c.CheckText, c.Unread, c.Origin.String(), c.Timing.String(), c.Manual})
	}
	data, err := json.MarshalIndent(p, "", " ")
	return git.File{Path: pinPath, Data: append(data, '\n')}, err
}

// Pinned returns the SPEC with this id as its evidence ref holds it, or nil if
// there is no such ref. It has no files of its own.
func Pinned(ctx context.Context, repo *git.Repo, id string) (*spec.Spec, error) {
	tip, ok, err := repo.Refs.Resolve(ctx, EvidenceRef(id))
	if err != nil || !ok {
		return nil, err
	}
	files, err := repo.Files.ReadFiles(ctx, tip, pinPath)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", EvidenceRef(id), err)
	}
	var p pin
	if len(files) != 1 || json.Unmarshal(files[0].Data, &p) != nil {
		return nil, errAltered(id, "it holds no readable %s", pinPath)
	}
	if !filepath.IsLocal(p.Progress) {
		p.Progress = filepath.Join(spec.Home, safeName(id), "progress.md")
	}
	s := &spec.Spec{ID: id, Title: p.Title, Format: p.Format, Tier: p.Tier, Root: repo.Root, ProgressPath: filepath.Join(repo.Root, p.Progress)}
	s.Path = filepath.Dir(s.ProgressPath)
	for _, m := range p.Milestones {
		s.Milestones = append(s.Milestones, spec.Milestone{ID: m.ID, Title: m.Title, Files: m.Files})
	}
	for _, c := range p.Criteria {
		s.Criteria = append(s.Criteria, spec.Criterion{
			ID: c.ID, Title: c.Title, Text: c.Text, Milestone: c.Milestone, Scripts: c.Scripts, CheckText: c.CheckText, Unread: c.Unread, Manual: c.Manual,
			Origin: named(c.Origin, spec.Proposed, spec.FromUser),
			Timing: named(c.Timing, spec.Once, spec.Always),
		})
	}
	return s, nil
}

// named returns the value with this name, or else the zero value.
func named[T fmt.Stringer](name string, values ...T) (found T) {
	for _, value := range values {
		if value.String() == name {
			found = value
		}
	}
	return found
}
