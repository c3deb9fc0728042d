package land

import (
	"cmp"
	"context"

	"lead/internal/git"
	"lead/internal/record"
)

// A pull request holds the run's tip and, on top, a commit that ticks the plan's
// boxes. That commit stays off the run's branch, since the evidence is about the tip.

// ticksRef names the ref that points at the tip on which the lead made a commit of ticks.
func ticksRef(id, commit string) string { return record.Refs(id) + "ticked/" + commit }

// withoutTicks returns the work that a pushed commit stands for, which is the commit itself unless the lead made it to tick boxes.
func withoutTicks(ctx context.Context, repo *git.Repo, id, pushed string) (string, error) {
	if pushed == "" {
		return "", nil
	}
	tip, _, err := repo.Refs.Resolve(ctx, ticksRef(id, pushed))
	return cmp.Or(tip, pushed), err
}

// withTicks returns the commit to push. It descends from the one that was pushed
// before, if there is one, and holds no ticks that would conflict with the target.
func (pub *publishing) withTicks(ctx context.Context, before string) (string, error) {
	tip, merges := pub.state.Tip, pub.repo.Merges
	joined, err := merges.Join(ctx, tip, cmp.Or(before, tip), pub.plan.subject())
	if err != nil {
		return "", err
	}
	if len(joined.Conflicts) > 0 {
		joined.Commit = tip // Only the lead's own ticks are replaced.
	}
	ticked, err := pub.plan.commit(ctx, joined.Commit)
	if err != nil || ticked == tip {
		return tip, err
	}
	if merged, err := merges.Join(ctx, pub.target.Commit, ticked, "Try the merge"); err != nil || len(merged.Conflicts) > 0 {
		return tip, err
	}
	return ticked, pub.repo.Refs.Update(ctx, git.RefUpdate{Name: ticksRef(pub.spec.ID, ticked), Old: git.Any, New: tip})
}
