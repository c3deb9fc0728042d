package run

import (
	"context"
	"fmt"
	"strings"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// Reconcile puts a merge that has conflicts on the branch of a finished run,
// and has an author mend it as one more milestone. The merge's first parent is
// the branch's tip, and its second the other work.
func Reconcile(ctx context.Context, p *project.Project, s *spec.Spec, merged git.Merged, o Options) (*state.Run, error) {
	parents, err := p.Repo.Commits.Parents(ctx, merged.Commit)
	if err != nil {
		return nil, err
	}
	x := reconciliation(parents[1], merged.Conflicts)
	return withRunner(ctx, p, s, o, func(r *runner) error {
		// The milestone is logged first, so that no crash leaves markers in a run that counts as done.
		if !r.state.HasExtension(x.ID) {
			if err := r.addMilestone(ctx, x); err != nil {
				return err
			}
		}
		if o.Fence != nil {
			if err := o.Fence(ctx); err != nil {
				return err
			}
		}
		if err := r.repo.Refs.Update(ctx, git.RefUpdate{Name: r.branchRef(), Old: parents[0], New: merged.Commit}); err != nil {
			return err
		}
		if err := r.adopt(ctx); err != nil {
			return err
		}
		return r.run(ctx)
	})
}

const mergePrefix = "merge-"

// Reconciling reports whether m is the mending of a merge, and has yet to fold.
func Reconciling(m *state.Milestone) bool {
	return strings.HasPrefix(m.ID, mergePrefix) && !m.Settled()
}

func reconciliation(other string, conflicts []string) event.Extended {
	id := fmt.Sprintf("%s%.7s", mergePrefix, other)
	return event.Extended{
		ID: id, Title: "Resolve the merge conflicts", Criterion: strings.ToUpper(id),
		Text: "Other finished work was merged into this branch, and git could not combine these files:\n\n" +
			text.Fence("", strings.Join(conflicts, "\n")) +
			"\n\nResolve each conflict so that both sides keep their intent, and remove its markers. Change nothing else.",
		Check: fmt.Sprintf("git grep -n '^>>>>>>> %s' -- :/\n# expect: no matches", other),
	}
}
