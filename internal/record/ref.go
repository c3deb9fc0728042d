package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"lead/internal/git"
	"lead/internal/problem"
	v1 "lead/internal/record/v1"
	"lead/internal/text"
)

// refresh brings r.known up to date. It costs one git call unless the ref moved.
func (r *Record) refresh(ctx context.Context) error {
	tip, _, err := r.repo.Refs.Resolve(ctx, EvidenceRef(r.spec.ID))
	if err != nil || r.known != nil && r.known.tip == tip {
		return err
	}
	h := newHistory(r.spec.ID)
	if h.tip = tip; tip != "" {
		files, err := r.repo.Files.ReadFiles(ctx, tip, "ledger")
		if err != nil {
			return fmt.Errorf("read %s: %w", EvidenceRef(r.spec.ID), err)
		}
		if err := h.load(files); err != nil {
			return err
		}
		if err := r.migrate(ctx, h); err != nil {
			return err
		}
	}
	r.known = h
	return nil
}

// load reads the ledger's files. The ref may have been fetched from anyone.
func (h *history) load(files []git.File) error {
	if len(files) == 0 {
		return errAltered(h.specID, "it holds no ledger")
	}
	entries := make([]entry, len(files))
	for i, f := range files {
		err := json.Unmarshal(f.Data, &entries[i])
		if entries[i].Version > formatVersion {
			return problem.Failure("%s is in format %d, and this lead reads format %d", EvidenceRef(h.specID), entries[i].Version, formatVersion).
				Fix("install the newer lead that wrote it")
		} else if err != nil {
			return errAltered(h.specID, "%s: %v", f.Path, err)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.Seq - b.Seq })
	for seq, e := range entries {
		if e.Seq != seq || seq == 0 && e.Start == nil {
			return errAltered(h.specID, "entry %d of its ledger is missing", seq)
		}
		for _, f := range e.Files {
			if !filepath.IsLocal(f.Name) {
				return errAltered(h.specID, "entry %d names the file %q, outside the evidence folder", seq, f.Name)
			}
		}
		h.add(e)
	}
	return nil
}

// migrate brings the results of entries in format 1 up to date, in memory only.
func (r *Record) migrate(ctx context.Context, h *history) error {
	if h.entries[0].Version != v1.Format {
		return nil
	}
	migration, err := v1.Load(ctx, r.repo, EvidenceRef(h.specID))
	for _, e := range h.entries {
		switch {
		case e.Fold != nil:
			migration.Results(e.Fold.Results)
		case e.Final != nil:
			migration.Results(e.Final.Results)
		case e.Rejected != nil:
			migration.Results(e.Rejected.Results)
		case e.Amended != nil:
			migration.Result(&e.Amended.Result)
		}
	}
	return err
}

func errAltered(specID, format string, args ...any) error {
	return problem.Blocked("GAP: %s was altered: %s", EvidenceRef(specID), fmt.Sprintf(format, args...)).
		Fix("see what changed it: git log --first-parent --stat %s", text.ShellWord(EvidenceRef(specID)))
}

// addition is one commit on the evidence ref.
type addition struct {
	message string
	files   []git.File
	// checked becomes a second parent, so that it outlives a squash or a rebase
	// of the branch and travels with the ref.
	checked string
	// branch moves in the same transaction.
	branch []git.RefUpdate
}

// commit adds to the ref what build makes of the history. It uses the cached
// history without reading the ref again. That is safe: if another process has
// moved the ref, the transaction fails and is built again from the new tip.
func (r *Record) commit(ctx context.Context, build func(*history) (addition, error)) error {
	if r.known == nil || r.known.tip == "" {
		if err := r.refresh(ctx); err != nil {
			return err
		}
	}
	for {
		h := r.known
		a, err := build(h)
		if err != nil {
			return err
		}
		var parents []string
		if a.checked != "" {
			parents = append(parents, a.checked)
		}
		tip, err := r.repo.Commits.CommitFiles(ctx, h.tip, r.spec.ID+": "+a.message, a.files, parents...)
		if err != nil {
			return fmt.Errorf("store the evidence: %w", err)
		}
		err = r.repo.Refs.Update(ctx, append(a.branch, git.RefUpdate{Name: EvidenceRef(r.spec.ID), Old: h.tip, New: tip})...)
		if err == nil {
			h.tip = tip
			return nil
		}
		if !errors.Is(err, git.ErrRefMoved) || r.refresh(ctx) != nil || r.known == h {
			return err
		}
	}
}

// draft is an entry that is not on the ref yet.
type draft struct {
	addition
	entry    entry
	contents []file
}

// append commits an entry, then writes its files and its line into the checkout.
func (r *Record) append(ctx context.Context, build func(*history) (draft, error)) error {
	if err := r.checkout().ignoreState(); err != nil {
		return err
	}
	var d draft
	err := r.commit(ctx, func(h *history) (_ addition, err error) {
		if d, err = build(h); err != nil {
			return addition{}, err
		}
		return d.seal(len(h.entries))
	})
	if err != nil {
		return err
	}
	data := map[string][]byte{}
	for _, f := range d.contents {
		data[f.name] = f.data
	}
	change := r.known.add(d.entry)
	for _, p := range change.placed {
		if err := r.checkout().write(p.path, data[p.Name]); err != nil {
			return err
		}
	}
	for _, name := range change.obsolete {
		if err := r.checkout().remove(name); err != nil {
			return err
		}
	}
	if change.line == nil {
		return nil
	}
	return r.editProgress(func(d *document) { d.putLine(*change.line) })
}

// seal numbers the entry, lists its files in it, and returns the commit to make.
func (d *draft) seal(seq int) (addition, error) {
	a := d.addition
	d.entry.Version, d.entry.Seq = formatVersion, seq
	for _, f := range d.contents {
		d.entry.Files = append(d.entry.Files, fileInfo{f.name, f.criterion, digest(f.data)})
		a.files = append(a.files, git.File{Path: path.Join(filesDir(seq), f.name), Data: f.data})
	}
	data, err := json.MarshalIndent(d.entry, "", " ")
	a.files = append(a.files, git.File{Path: ledgerPath(seq), Data: append(data, '\n')})
	return a, err
}

func (h *history) requireRun() error {
	if h.run.start == nil {
		return problem.Input("%s has no run", h.specID).Fix("lead run %s", text.ShellWord(h.specID))
	}
	return nil
}
