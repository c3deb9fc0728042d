package verify

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// runAhead runs the checks that only read files side by side in one checkout.
// They are judged later, in order, from what the memo holds.
func (q *inquiry) runAhead(ctx context.Context) {
	var jobs []job
	for _, c := range q.Criteria {
		looks := len(c.Scripts) > 0 && !slices.ContainsFunc(commandsOf(c.Scripts), command.mayWrite)
		if looks && !q.slow(c) && q.recall(ctx, c.Scripts, q.Commit) == nil {
			jobs = append(jobs, job{scripts: c.Scripts, commit: q.Commit})
		}
	}
	// The first goes alone: it makes the checkout that the others find ready.
	if len(jobs) < 2 {
		return
	}
	if _, err := q.run(ctx, jobs[0]); err != nil || q.site == nil {
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, j := range jobs[1:] {
		group.Go(func() error {
			_, err := q.run(ctx, j)
			return err
		})
	}
	_ = group.Wait() // An error is met again when that check's turn comes.
}
