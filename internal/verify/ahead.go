package verify

import (
	"context"
	"runtime"
	"slices"

	"lead/internal/check"

	"golang.org/x/sync/errgroup"
)

// runAhead runs the checks that only read files side by side in one checkout.
// They are judged later, in order, from what the memo holds.
func (v *verification) runAhead(ctx context.Context) {
	var jobs []job
	for _, c := range v.Criteria {
		looks := len(c.Scripts) > 0 && !slices.ContainsFunc(commandsOf(c.Scripts), check.Command.MayWrite)
		if looks && !v.markedSlow(c) && v.recall(ctx, job{scripts: c.Scripts, commit: v.Commit}) == nil {
			jobs = append(jobs, job{scripts: c.Scripts, commit: v.Commit})
		}
	}
	// The first goes alone: it makes the checkout that the others find ready.
	if len(jobs) < 2 {
		return
	}
	if _, err := v.run(ctx, jobs[0]); err != nil || v.site == nil {
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, j := range jobs[1:] {
		group.Go(func() error {
			_, err := v.run(ctx, j)
			return err
		})
	}
	_ = group.Wait() // An error is met again when that check's turn comes.
}
