package stages

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/renameio/v2"

	"lead/internal/board"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/workspace"
)

// delivery is a parcel that has arrived, and the last one that this clone sent for the card.
type delivery struct {
	project        *project.Project
	task           board.Task
	incoming, sent parcel
}

// adopt makes a lane's clone agree with the lead's.
func (d delivery) adopt(ctx context.Context) error {
	for name := range d.sent.files {
		if _, kept := d.incoming.files[name]; !kept {
			if err := d.remove(name); err != nil {
				return err
			}
		}
	}
	if err := d.write(d.incoming.files); err != nil {
		return err
	}
	ours, err := refsOf(ctx, d.project.Repo, d.task.Spec)
	if err != nil {
		return err
	}
	refs := d.refsOfCard()
	branch, evidence := record.BranchRef(d.task.Spec), record.EvidenceRef(d.task.Spec)
	switch ahead, err := d.ahead(ctx, ours, branch, evidence); {
	case err != nil:
		return err
	case ahead:
		// These are folds that could not be sent last time.
		clear(refs)
	case ours[evidence] != "":
		if err := d.forgetEvidenceFiles(ctx); err != nil {
			return err
		}
		refs[branch], refs[evidence] = d.incoming.refs[branch], d.incoming.refs[evidence]
	}
	refs[integrationRef] = d.incoming.refs[integrationRef]
	return d.move(ctx, refs)
}

// ahead reports whether this clone has all of the parcel's run, and more.
func (d delivery) ahead(ctx context.Context, ours map[string]string, branch, evidence string) (bool, error) {
	if ours[evidence] == d.incoming.refs[evidence] || d.incoming.refs[evidence] == "" {
		return false, nil
	}
	for _, name := range []string{branch, evidence} {
		if ok, err := descends(ctx, d.project.Repo, ours[name], d.incoming.refs[name]); !ok || err != nil {
			return false, err
		}
	}
	return true, nil
}

// forgetEvidenceFiles removes files that may be of a fold which another lane has
// since made again. The run restores the right ones from the evidence ref.
func (d delivery) forgetEvidenceFiles(ctx context.Context) error {
	ledger, err := record.New(d.project.Repo, &spec.Spec{ID: d.task.Spec}).Read(ctx)
	if err != nil || ledger.Start == nil {
		return err
	}
	return d.remove(record.SessionDir(ledger.Start.Session))
}

// admit takes a lane's work into the lead's clone. The lane may have drafted
// the SPEC; it may not have changed what one that existed demands.
func (d delivery) admit(ctx context.Context) error {
	reports := maps.Clone(d.incoming.files)
	maps.DeleteFunc(reports, func(name string, _ []byte) bool { return !doublestar.MatchUnvalidated(reportsOf(d.task.Spec), name) })
	if err := errors.Join(d.write(reports), d.admitSpec()); err != nil {
		return err
	}
	if err := d.admitRefs(ctx); err != nil || undrafted(d.project, d.task) {
		return err
	}
	s, err := loadSpec(d.project, d.task)
	if err != nil {
		return err
	}
	// The operator gets the evidence files, also of a card that is held. The review deals with damage.
	_, err = record.New(d.project.Repo, s).Replay(ctx)
	return err
}

func (d delivery) admitRefs(ctx context.Context) error {
	refs, branch := d.refsOfCard(), record.BranchRef(d.task.Spec)
	ours, _, err := d.project.Repo.Resolve(ctx, branch)
	if err != nil {
		return err
	}
	forward, err := descends(ctx, d.project.Repo, refs[branch], ours)
	if err != nil {
		return err
	}
	if !forward {
		// The operator has committed to the branch meanwhile, or has merged the lane's work.
		if merged, err := descends(ctx, d.project.Repo, ours, refs[branch]); err != nil {
			return err
		} else if !merged {
			return problem.Blocked("%s has commits here that the lane's work lacks", record.Branch(d.task.Spec)).
				Fix("merge the lane's work into that branch: git merge %s", refs[branch])
		}
		delete(refs, branch)
	}
	return d.move(ctx, refs)
}

func (d delivery) admitSpec() error {
	files := maps.Clone(d.incoming.files)
	if undrafted(d.project, d.task) {
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return filepath.Dir(name) != draftFolder(d.task.Spec) })
		return d.write(files)
	}
	before, err := loadSpec(d.project, d.task)
	if err != nil {
		return err
	}
	ours, err := filesOf(before)
	if err != nil {
		return err
	}
	checks := relative(before, before.ChecksPath)
	maps.DeleteFunc(files, func(name string, theirs []byte) bool {
		switch own, have := ours[name]; name {
		case checks:
			return !bytes.HasPrefix(theirs, own)
		case relative(before, before.ProgressPath):
			return !bytes.Equal(own, d.sent.files[name])
		default:
			return !have || spec.WithoutStatus(own) != spec.WithoutStatus(theirs)
		}
	})
	if err := d.write(files); err != nil {
		return err
	}
	if after, err := loadSpec(d.project, d.task); err == nil && keepsChecks(before, after) {
		return nil
	}
	// The run's evidence is then about other checks than the SPEC's, which holds the card.
	if _, had := ours[checks]; !had {
		err = d.remove(checks)
	}
	return errors.Join(err, d.write(ours))
}

// keepsChecks reports whether after differs from before only by checks for criteria that had none.
func keepsChecks(before, after *spec.Spec) bool {
	for _, was := range before.Criteria {
		now, ok := after.Criterion(was.ID)
		if !ok || now.Fingerprint() != was.Fingerprint() && (was.Kind() != spec.Unbound || now.Origin != spec.Proposed) {
			return false
		}
	}
	return true
}

// refsOfCard returns the parcel's refs that are the card's to move.
func (d delivery) refsOfCard() map[string]string {
	refs := map[string]string{}
	for name, commit := range d.incoming.refs {
		if name == record.BranchRef(d.task.Spec) || strings.HasPrefix(name, record.Refs(d.task.Spec)) {
			refs[name] = commit
		}
	}
	return refs
}

func (d delivery) move(ctx context.Context, refs map[string]string) error {
	var updates []workspace.RefUpdate
	for name, commit := range refs {
		updates = append(updates, workspace.RefUpdate{Name: name, Old: workspace.Any, New: commit})
	}
	return d.project.Repo.UpdateRefs(ctx, updates...)
}

// write puts files into the checkout, and follows no link out of it. A SPEC
// counts as drafted once it has its spec.md, so that comes last.
func (d delivery) write(files map[string][]byte) error {
	root, err := os.OpenRoot(d.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, last := range []bool{false, true} {
		for name, data := range files {
			if last != (filepath.Base(name) == "spec.md") {
				continue
			}
			if present, err := root.ReadFile(name); err == nil && bytes.Equal(present, data) {
				continue
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
				return err
			}
			if err := renameio.WriteFile(filepath.Join(root.Name(), name), data, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d delivery) remove(name string) error {
	root, err := os.OpenRoot(d.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(name)
}
