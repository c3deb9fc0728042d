package stages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
)

// provideNeeds makes sure that a card's new base has the work of the cards that it
// needs. A card that began before it needed them gets the base merged into its branch.
func (rv *reviewer) provideNeeds(ctx context.Context, t board.Task) error {
	needs, err := rv.board.Needed(ctx, t)
	if err != nil || len(needs) == 0 {
		return err
	}
	if missing, err := rv.missingFrom(ctx, t.Base, needs); err != nil {
		return err
	} else if missing != nil {
		return problem.Blocked("it needs %s, which is done, but its base %.7s lacks that work", missing.ID, t.Base).
			Fix("bring %s into the branch that cards start from, then: lead card retry %[2]s\n  or: lead card edit %[2]s --needs none && lead card retry %[2]s", record.Branch(missing.Spec), t.ID)
	}
	if t.Spec == "" {
		return nil
	}
	repo, branch := rv.project.Repo, record.Branch(t.Spec)
	tip, begun, err := repo.Refs.Resolve(ctx, record.BranchRef(t.Spec))
	if !begun {
		return err
	}
	missing, err := rv.missingFrom(ctx, tip, needs)
	if missing == nil {
		return err
	}
	merged, err := join(ctx, repo, tip, t.Base, fmt.Sprintf("Merge %s into %s", missing.ID, branch))
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		dir := text.ShellWord(repo.Top + "-merge")
		return problem.Blocked("it needs %s, and its own work conflicts with that in %s", missing.ID, strings.Join(merged.Conflicts, ", ")).
			Fix("git worktree add %[1]s %[2]s\n  git -C %[1]s merge %.12[3]s   # fix it there, and commit\n  git worktree remove %[1]s", dir, branch, t.Base)
	}
	return repo.Refs.Update(ctx, git.RefUpdate{Name: record.BranchRef(t.Spec), Old: tip, New: merged.Commit})
}

// missingFrom returns the first of some finished cards whose work a commit lacks, or nil.
func (rv *reviewer) missingFrom(ctx context.Context, commit string, done []board.Task) (*board.Task, error) {
	for _, t := range done {
		if held, err := rv.holdsWork(ctx, commit, t); err != nil {
			return nil, err
		} else if !held {
			return &t, nil
		}
	}
	return nil, nil
}

func (rv *reviewer) holdsWork(ctx context.Context, commit string, t board.Task) (bool, error) {
	repo := rv.project.Repo
	if t.Delivered != "" {
		// A merge commit that was never fetched is not in the history of one that was.
		if _, fetched, err := repo.Refs.Resolve(ctx, t.Delivered); !fetched {
			return false, err
		}
		return repo.History.IsAncestor(ctx, t.Delivered, commit)
	}
	ledger, err := record.New(repo, &spec.Spec{ID: t.Spec}).Read(ctx)
	// The card was merged after its sync. Later folds are revisions by hand.
	synced := slices.IndexFunc(ledger.Folds, func(f event.Folded) bool { return f.Milestone == string(board.Sync) })
	if err != nil || synced < 0 {
		return err == nil, err // Its record was cleaned away, which happens once it has landed.
	}
	return repo.History.Reached(ctx, ledger.Start.Base, ledger.Folds[synced].Commit, commit)
}
