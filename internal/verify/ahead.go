package verify

import (
	"context"
	"slices"

	"lead/internal/check"
	"lead/internal/spec"
)

// runAhead runs on a commit the checks that only read files, in one checkout and one
// sandbox. They are judged later, in order, from what the memo holds.
func (v *verification) runAhead(ctx context.Context, criteria []spec.Criterion, commit string) {
	var jobs []job
	for _, c := range criteria {
		if j := (job{scripts: c.Scripts, commit: commit}); v.onlyReads(c) && v.recall(ctx, j) == nil {
			jobs = append(jobs, j)
		}
	}
	// An error is met again when that check's turn comes.
	if len(jobs) < 2 || v.enter(ctx, commit) != nil {
		return
	}
	v.batch = v.site.Batch()
	defer func() {
		v.batch.Close()
		v.batch = nil
	}()
	for _, j := range jobs {
		if _, err := v.run(ctx, j); err != nil {
			return
		}
	}
}

func (v *verification) onlyReads(c spec.Criterion) bool {
	return len(c.Scripts) > 0 && !c.HeldOut && !v.markedSlow(c) && !slices.ContainsFunc(commandsOf(c.Scripts), check.Command.MayWrite)
}

// readOrigin runs on the origin all of the SPEC's checks that only read files. One that
// fails there has shown what it can of the work, and needs no run on a later base.
func (v *verification) readOrigin(ctx context.Context) {
	v.readingOrigin.Lock()
	defer v.readingOrigin.Unlock()
	if v.Spec != nil && v.Commit == v.Origin {
		v.runAhead(ctx, v.Spec.Criteria, v.Origin)
	}
}

// failedOnOrigin reports whether a check that only reads files is known to have failed when the run began, and has not held since.
func (v *verification) failedOnOrigin(ctx context.Context, c spec.Criterion) bool {
	if v.Work == nil || !v.onlyReads(c) {
		return false
	}
	held, _ := v.lastHeld(c)
	before := v.recall(ctx, job{scripts: c.Scripts, commit: v.Origin})
	return held == v.Origin && before != nil && before.verdict == check.Fail
}
