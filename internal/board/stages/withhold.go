package stages

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/disk"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
)

// refsToSend returns the card's refs, less those of discarded runs and of attempts
// that hold a secret. The SPEC s is nil until it is drafted.
func (tr *transport) refsToSend(ctx context.Context, t board.Task, s *spec.Spec) (map[string]string, error) {
	if err := tr.pruneDiscardedRuns(ctx, t); err != nil {
		return nil, err
	}
	refs, err := refsOf(ctx, tr.project.Repo, t.Spec)
	if err != nil {
		return nil, err
	}
	sent, err := tr.lastSent(ctx, t)
	if err != nil {
		return nil, err
	}
	for name, commit := range refs {
		withhold := strings.HasPrefix(name, record.Past(t.Spec))
		if strings.HasPrefix(name, record.WorkRefs(t.Spec)) && sent.refs[name] != commit {
			if withhold, err = tr.addsSecret(ctx, s, commit); err != nil {
				return nil, err
			}
		}
		if withhold {
			delete(refs, name)
		}
	}
	return refs, nil
}

// pruneDiscardedRuns keeps every commit of the latest run, as the other clone goes on with it.
func (tr *transport) pruneDiscardedRuns(ctx context.Context, t board.Task) error {
	rec := record.New(tr.project.Repo, &spec.Spec{ID: t.Spec})
	ledger, err := rec.Read(ctx)
	if err != nil || ledger.Start == nil {
		return ctx.Err() // The review reports a damaged ref.
	}
	checked := []string{ledger.Start.Base, record.BranchRef(t.Spec)}
	for _, fold := range ledger.Folds {
		checked = append(checked, fold.Commit)
	}
	_, err = rec.Prune(ctx, tr.project.Config.Remote, checked...)
	return err
}

func (tr *transport) addsSecret(ctx context.Context, s *spec.Spec, attempt string) (bool, error) {
	parents, err := tr.project.Repo.Commits.Parents(ctx, attempt)
	if err != nil || len(parents) == 0 {
		return false, err
	}
	leaks, err := tr.project.Leaks(ctx, s, parents[0], attempt)
	return len(leaks) > 0, err
}

// saveEdits copies aside each of the named files that holds what neither the bundles
// nor HEAD do, which is an edit by hand, before it is replaced or removed.
func (r receiver) saveEdits(ctx context.Context, names []string) error {
	repo := r.project.Repo
	folder := repo.SavedDir(time.Now().UTC().Format("20060102-150405.000-") + r.task.ID)
	var saved []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		present, err := os.ReadFile(filepath.Join(r.project.Root, name))
		if errors.Is(err, fs.ErrNotExist) || err == nil && (slices.Equal(present, r.incoming.files[name]) || slices.Equal(present, r.sent.files[name])) {
			continue
		} else if err != nil {
			return err
		}
		if committed, err := repo.Files.ReadFile(ctx, "HEAD", name); err == nil && slices.Equal(present, committed) {
			continue
		}
		if err := disk.ReplaceFile(filepath.Join(folder, name), present); err != nil {
			return err
		}
		saved = append(saved, name)
	}
	if len(saved) == 0 {
		return nil
	}
	return r.project.Logger("", r.task.ID, nil)(ctx, "", event.CardChanged{
		Action: "replaced uncommitted changes", Detail: "your " + strings.Join(saved, ", ") + " can be found in " + folder,
	})
}
