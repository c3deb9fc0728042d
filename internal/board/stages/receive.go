package stages

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/renameio/v2"

	"lead/internal/bind"
	"lead/internal/board"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
)

// receiver applies an incoming bundle, given the last one that this clone sent for the card.
type receiver struct {
	project        *project.Project
	task           board.Task
	incoming, sent bundle
}

// applyInLane makes a lane's clone agree with the lead's.
func (r receiver) applyInLane(ctx context.Context) error {
	if err := r.saveEdits(ctx, slices.AppendSeq(slices.Collect(maps.Keys(r.incoming.files)), maps.Keys(r.sent.files))); err != nil {
		return err
	}
	for name := range r.sent.files {
		if _, kept := r.incoming.files[name]; !kept {
			if err := r.remove(name); err != nil {
				return err
			}
		}
	}
	if err := r.write(r.incoming.files); err != nil {
		return err
	}
	ours, err := refsOf(ctx, r.project.Repo, r.task.Spec)
	if err != nil {
		return err
	}
	refs := r.refsOfCard()
	branch, evidence := record.BranchRef(r.task.Spec), record.EvidenceRef(r.task.Spec)
	switch ahead, err := r.ahead(ctx, ours, branch, evidence); {
	case err != nil:
		return err
	case ahead:
		// This clone has folds that it could not send last time, so its refs stay.
		clear(refs)
	case ours[evidence] != "":
		if err := r.forgetEvidenceFiles(ctx); err != nil {
			return err
		}
		refs[branch], refs[evidence] = r.incoming.refs[branch], r.incoming.refs[evidence]
	}
	refs[integrationRef] = r.incoming.refs[integrationRef]
	return r.move(ctx, refs)
}

// ahead reports whether this clone has all of the bundle's run, and more.
func (r receiver) ahead(ctx context.Context, ours map[string]string, branch, evidence string) (bool, error) {
	if ours[evidence] == r.incoming.refs[evidence] || r.incoming.refs[evidence] == "" {
		return false, nil
	}
	for _, name := range []string{branch, evidence} {
		if ok, err := descends(ctx, r.project.Repo, ours[name], r.incoming.refs[name]); !ok || err != nil {
			return false, err
		}
	}
	return true, nil
}

// forgetEvidenceFiles removes files that may be of a fold which another lane has
// since made again. The run restores the right ones from the evidence ref.
func (r receiver) forgetEvidenceFiles(ctx context.Context) error {
	ledger, err := record.New(r.project.Repo, &spec.Spec{ID: r.task.Spec}).Read(ctx)
	if err != nil || ledger.Start == nil {
		return err
	}
	return r.remove(record.SessionDir(ledger.Start.Session))
}

// applyInLead takes a lane's work into the lead's clone. The lane may have drafted
// the SPEC; it may not have changed what one that existed demands.
func (r receiver) applyInLead(ctx context.Context) error {
	reports := maps.Clone(r.incoming.files)
	maps.DeleteFunc(reports, func(name string, _ []byte) bool { return !doublestar.MatchUnvalidated(reportsOf(r.task.Spec), name) })
	if err := errors.Join(r.write(reports), r.acceptSpec(ctx)); err != nil {
		return err
	}
	if err := r.acceptRefs(ctx); err != nil || undrafted(r.project, r.task) {
		return err
	}
	s, err := loadSpec(r.project, r.task)
	if err != nil {
		return err
	}
	// The operator gets the evidence files, also of a card that is held. The review deals with damage.
	_, err = record.New(r.project.Repo, s).Replay(ctx)
	return err
}

func (r receiver) acceptRefs(ctx context.Context) error {
	refs, branch := r.refsOfCard(), record.BranchRef(r.task.Spec)
	ours, _, err := r.project.Repo.Refs.Resolve(ctx, branch)
	if err != nil {
		return err
	}
	forward, err := descends(ctx, r.project.Repo, refs[branch], ours)
	if err != nil {
		return err
	}
	if !forward {
		// The operator has committed to the branch meanwhile, or has merged the lane's work.
		if merged, err := descends(ctx, r.project.Repo, ours, refs[branch]); err != nil {
			return err
		} else if !merged {
			return problem.Blocked("%s has commits here that the lane's work lacks", record.Branch(r.task.Spec)).
				Fix("merge the lane's work into that branch: git merge %s", refs[branch])
		}
		delete(refs, branch)
	}
	return r.move(ctx, refs)
}

func (r receiver) acceptSpec(ctx context.Context) error {
	files := maps.Clone(r.incoming.files)
	if undrafted(r.project, r.task) {
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return filepath.Dir(name) != draftFolder(r.task.Spec) })
		if err := r.saveEdits(ctx, slices.Collect(maps.Keys(files))); err != nil {
			return err
		}
		return r.write(files)
	}
	before, err := loadSpec(r.project, r.task)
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
			// Adding a proposal also normalizes the file's encoding and outer white space.
			return !strings.HasPrefix(strings.TrimSpace(text.Decode(theirs)), strings.TrimSpace(text.Decode(own)))
		case relative(before, before.ProgressPath):
			return !bytes.Equal(own, r.sent.files[name])
		default:
			return !have || spec.WithoutStatus(own) != spec.WithoutStatus(theirs)
		}
	})
	if err := r.write(files); err != nil {
		return err
	}
	if after, err := loadSpec(r.project, r.task); err == nil && keepsChecks(before, after) {
		return nil
	}
	// The lane changed a check, so the lead's files are put back. The run's evidence is then
	// about other checks than the SPEC's, and the review holds the card.
	if _, had := ours[checks]; !had {
		err = r.remove(checks)
	}
	return errors.Join(err, r.write(ours))
}

// keepsChecks reports whether after differs from before only by proposed checks for
// criteria that a binder is asked about.
func keepsChecks(before, after *spec.Spec) bool {
	for _, was := range before.Criteria {
		now, ok := after.Criterion(was.ID)
		if !ok || now.Fingerprint() != was.Fingerprint() && (!bind.Wants(was) || now.Origin != spec.Proposed) {
			return false
		}
	}
	return true
}

// refsOfCard returns the bundle's refs that belong to the card.
func (r receiver) refsOfCard() map[string]string {
	refs := map[string]string{}
	for name, commit := range r.incoming.refs {
		if name == record.BranchRef(r.task.Spec) || strings.HasPrefix(name, record.Refs(r.task.Spec)) {
			refs[name] = commit
		}
	}
	return refs
}

func (r receiver) move(ctx context.Context, refs map[string]string) error {
	var updates []git.RefUpdate
	for name, commit := range refs {
		updates = append(updates, git.RefUpdate{Name: name, Old: git.Any, New: commit})
	}
	return r.project.Repo.Refs.Update(ctx, updates...)
}

// write puts files into the checkout, and follows no link out of it. A SPEC
// counts as drafted once it has its spec.md, so that comes last.
func (r receiver) write(files map[string][]byte) error {
	root, err := os.OpenRoot(r.project.Root)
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

func (r receiver) remove(name string) error {
	root, err := os.OpenRoot(r.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(name)
}
