package stages

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/naming"
	"lead/internal/text"
)

const integrationRef = git.BranchPrefix + record.IntegrationBranch

// integrationTip starts the branch at HEAD if it does not exist.
func integrationTip(ctx context.Context, repo *git.Repo) (string, error) {
	tip, ok, err := repo.Refs.Resolve(ctx, integrationRef)
	if ok || err != nil {
		return tip, err
	}
	if tip, err = repo.Refs.Head(ctx); err != nil {
		return "", err
	}
	if err = repo.Refs.Update(ctx, git.RefUpdate{Name: integrationRef, New: tip}); errors.Is(err, git.ErrRefMoved) {
		return integrationTip(ctx, repo)
	}
	return tip, err
}

// integrate merges the card, if its checks and those of the cards that were
// merged beside it hold on the merged tree.
func (r *review) integrate(ctx context.Context, fence board.Fence) error {
	r.merging.Lock()
	defer r.merging.Unlock()
	repo := r.project.Repo
	onto, err := integrationTip(ctx, repo)
	if err != nil {
		return err
	}
	subject := fmt.Sprintf("Merge %s: %s", r.task.ID, text.Line(r.task.Text, 60))
	if form := r.project.Config.CommitMessage; form != "" {
		fields := naming.Of(r.spec)
		fields.Card = r.task.ID
		subject, _ = form.Fill(fields)
	}
	merged, err := join(ctx, repo, onto, r.tip, subject+"\n\nSPEC: "+r.spec.ID)
	switch {
	case err != nil:
		return err
	case len(merged.Conflicts) > 0:
		return board.Redo{Why: fmt.Sprintf("it conflicts with %s in %s", record.IntegrationBranch, strings.Join(merged.Conflicts, ", "))}
	case merged.Commit == onto:
		r.note("%s holds it, at %.7s", record.IntegrationBranch, onto)
		return nil
	}
	if err := r.recheck(ctx, merged.Commit, "on the merge with "+record.IntegrationBranch); err != nil {
		return err
	}
	if err := r.keepsPassing(ctx, onto, merged.Commit); err != nil {
		return err
	}
	if err := fence(ctx); err != nil {
		return err
	}
	return repo.Refs.Update(ctx, git.RefUpdate{Name: integrationRef, Old: onto, New: merged.Commit})
}

// keepsPassing refuses a merge that breaks a card which this one's authors never saw.
func (r *review) keepsPassing(ctx context.Context, onto, merged string) error {
	others, err := r.mergedSince(ctx, onto)
	if err != nil {
		return err
	}
	for _, other := range others {
		results, broken, err := r.brokenBy(ctx, other, onto, merged)
		if err != nil {
			return err
		}
		r.note("reran the checks of %s there: %s", other.ID, verdicts(results))
		if broken != "" {
			return problem.Blocked("merging it would break %s: %s", other.ID, broken).
				Fix(`lead revise %s "what to change"`, run.Arg(r.spec))
		}
	}
	return nil
}

// brokenBy runs a SPEC's checks on merged, and describes those that hold on onto and not there.
func (rv *reviewer) brokenBy(ctx context.Context, s *spec.Spec, onto, merged string) (results []event.Result, broken string, err error) {
	if results, err = run.Recheck(ctx, rv.project, s, merged); err != nil || unsettled(results) == "" {
		return results, "", err
	}
	before, err := run.Recheck(ctx, rv.project, s, onto)
	heldBefore := slices.DeleteFunc(slices.Clone(results), func(now event.Result) bool {
		return !slices.ContainsFunc(before, func(was event.Result) bool { return was.Criterion == now.Criterion && was.Verdict.Settled() })
	})
	return results, unsettled(heldBefore), err
}

// mergedSince returns the SPECs of the cards that reached the integration branch after this one left it.
func (r *review) mergedSince(ctx context.Context, onto string) ([]*spec.Spec, error) {
	if onto == r.base {
		return nil, nil
	}
	tasks, err := r.board.Overlapping(ctx, r.task.ID)
	if err != nil {
		return nil, err
	}
	var specs []*spec.Spec
	for _, t := range tasks {
		tip, ok, err := r.project.Repo.Refs.Resolve(ctx, record.BranchRef(t.Spec))
		if err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		seen, err := r.project.Repo.History.IsAncestor(ctx, tip, r.base)
		if err != nil {
			return nil, err
		}
		merged, err := r.project.Repo.History.IsAncestor(ctx, tip, onto)
		if err != nil {
			return nil, err
		}
		if seen || !merged {
			continue
		}
		// The operator may have tidied away the SPEC of a card that is done.
		if s, err := loadSpec(r.project, t); err == nil {
			specs = append(specs, s)
		}
	}
	return specs, nil
}

// join merges two lines of history. Nearly every sync adds to the top of the
// changelog, so there both sides' lines are kept instead of conflicting.
func join(ctx context.Context, repo *git.Repo, onto, other, message string) (git.Merged, error) {
	return repo.Merges.JoinKeepingBoth(ctx, onto, other, message, isChangelog)
}

func isChangelog(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{"changelog", "changes", "history", "news"}, strings.TrimSuffix(name, path.Ext(name))) &&
		slices.Contains([]string{"", ".md", ".txt", ".rst"}, path.Ext(name))
}
