package record

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"lead/internal/spec"
)

// Damage is a part of the record in the checkout that the evidence ref does not back.
type Damage struct {
	Kind      DamageKind `json:"kind"`
	Milestone string     `json:"milestone,omitempty"`
	Criterion string     `json:"criterion,omitempty"`
	Path      string     `json:"path"`
	Line      int        `json:"line,omitempty"`
	Reason    string     `json:"reason"`
}

// DamageKind says what departs from the ref.
type DamageKind string

// The kinds of damage.
const (
	AlteredFile      DamageKind = "altered-file"
	UnbackedLine     DamageKind = "unbacked-line"
	ChangedCriterion DamageKind = "changed-criterion"
)

func (d Damage) String() string {
	return spec.Pos{File: d.Path, Line: d.Line}.String() + ": " + d.Reason
}

// Replay writes what a crash left unwritten or the user removed: evidence
// files, reports and fold lines. It doubles nothing and overwrites nobody's
// edit. It returns the evidence of folds and of the final check that is empty
// or altered; removing such a file lets the next call restore it.
func (r *Record) Replay(ctx context.Context) ([]Damage, error) {
	var damage []Damage
	err := r.locked(func() error {
		if err := r.refresh(ctx); err != nil || r.known.run.start == nil {
			return err
		}
		state, err := r.reconcile(ctx, r.known.run.files())
		if err != nil {
			return err
		}
		for _, d := range state.damaged {
			if d.purpose == backsVerdict {
				damage = append(damage, d.Damage)
			}
		}
		if len(r.known.run.lineOrder) == 0 {
			return nil
		}
		return r.editProgress(r.known.replayLines)
	})
	return damage, err
}

func (h *history) replayLines(d *document) {
	written, present := d.foldLines(), map[lineKey]bool{}
	for _, w := range written {
		present[w.lineKey] = true
		if latest, ok := h.lines[w.lineKey]; ok && h.backed[w.text] && w.text != latest.text {
			d.lines[w.index].text = latest.text
		}
	}
	var absent []string
	for _, key := range h.run.lineOrder {
		if !present[key] {
			absent = append(absent, h.lines[key].text)
		}
	}
	if len(absent) > 0 {
		d.addFoldLines(written, absent...)
	}
}

// reconciled is how the checkout compared with the ref.
type reconciled struct {
	restored []string
	damaged  []damagedFile
}

type damagedFile struct {
	Damage
	purpose purpose
}

func (s *reconciled) damage(p placement, reason string) {
	if p.purpose != informs {
		s.damaged = append(s.damaged, damagedFile{Damage{Kind: AlteredFile, Milestone: p.milestone, Criterion: p.Criterion, Path: p.path, Reason: reason}, p.purpose})
	}
}

// reconcile compares files, which are in the order of their entries, with the
// checkout. It reads from the ref only what it has to restore.
func (r *Record) reconcile(ctx context.Context, files []placement) (reconciled, error) {
	if err := r.checkout().ignoreState(); err != nil {
		return reconciled{}, err
	}
	state, absent, err := r.compare(files)
	if err != nil {
		return state, err
	}
	err = r.restore(ctx, absent, &state)
	return state, err
}

// compare returns the damage among files, and those that the ref can restore.
func (r *Record) compare(files []placement) (state reconciled, absent []placement, err error) {
	for _, p := range files {
		found, err := r.checkout().digest(p.path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, p)
		case errors.Is(err, errNotRegular):
			state.damage(p, "the evidence was replaced by a link or a folder")
		case err != nil:
			return state, nil, err
		case found == p.SHA256:
		case slices.Contains(r.known.run.versions[p.path], found):
			// The lead's own earlier file, which it died before replacing.
			absent = append(absent, p)
		case found == digest(nil):
			state.damage(p, "the evidence is empty")
		default:
			state.damage(p, "the evidence was altered")
		}
	}
	return state, absent, nil
}

func (r *Record) restore(ctx context.Context, absent []placement, state *reconciled) error {
	var stored map[string][]byte
	for i, p := range absent {
		if i == 0 || p.seq != absent[i-1].seq {
			files, err := r.repo.Files.ReadFiles(ctx, r.known.tip, filesDir(p.seq))
			if err != nil {
				return err
			}
			stored = map[string][]byte{}
			for _, f := range files {
				stored[strings.TrimPrefix(f.Path, filesDir(p.seq)+"/")] = f.Data
			}
		}
		data, ok := stored[p.Name]
		if !ok || digest(data) != p.SHA256 {
			state.damage(p, "the evidence is missing, and its copy on the evidence ref was altered")
			continue
		}
		if err := r.checkout().write(p.path, data); err != nil {
			return err
		}
		state.restored = append(state.restored, p.path)
	}
	return nil
}
