package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/site"
	"lead/internal/spec"
)

// inquiry is the work on one request. It is not safe for concurrent use.
type inquiry struct {
	*Verifier
	Request

	// site is the checkout of the last run, kept for as long as no check can have changed it.
	site *site.Site
	// baselines are studied when the first check succeeds.
	baselines []*baseline
}

func (v *Verifier) inquire(req Request) *inquiry {
	req.Base = cmp.Or(req.Base, req.Origin, req.Commit)
	req.Origin = cmp.Or(req.Origin, req.Base)
	req.Commit = cmp.Or(req.Commit, req.Base)
	return &inquiry{Verifier: v, Request: req}
}

// finding is a criterion's evidence in the making.
type finding struct {
	record.Evidence
	scripts []check.Script
	// head is the run on the commit in question.
	head *run
	// onBase says how the same check went on the base.
	onBase string
	// needsPeer is set when only a reader can tell an honest edit to a judge from a weakening.
	needsPeer bool
}

// lower records an objection, unless there is one already.
func (f *finding) lower(verdict check.Verdict, reason string) {
	if f.Verdict.Settled() && reason != "" {
		f.Verdict, f.Reason = verdict, reason
	}
}

func (q *inquiry) decide(ctx context.Context, c spec.Criterion) (record.Evidence, error) {
	f := &finding{scripts: c.Scripts, Evidence: record.Evidence{
		Result: event.Result{
			Criterion: c.ID, Milestone: c.Milestone, Verdict: check.Pass, Method: methodOf(c, false), Fingerprint: c.Fingerprint(),
			Gate: c.ScriptFile == config.FileName && strings.HasPrefix(c.ID, gatePrefix),
		},
		Commit: q.Commit, Sandbox: q.sites.Sandbox(), Started: time.Now(),
	}}
	switch {
	case len(c.Scripts) == 0:
	case q.slow(c) && !q.Final && c.Timing != spec.Once:
		f.Verdict, f.Reason = check.Pending, "it is marked slow, and runs on the final commit"
		return f.Evidence, nil
	default:
		for _, test := range []func(context.Context, *finding) error{q.reproduce, q.requireTests, q.compare} {
			if err := test(ctx, f); err != nil {
				return record.Evidence{}, err
			}
			if !f.Verdict.Settled() {
				break
			}
		}
		f.Method = methodOf(c, f.head.needsReading || f.needsPeer)
		q.recallBase(ctx, f)
	}
	q.weighClaim(f)
	return q.finish(f), nil
}

// reproduce runs the check, and once more if it fails.
func (q *inquiry) reproduce(ctx context.Context, f *finding) (err error) {
	j := job{scripts: f.scripts, commit: q.Commit}
	if f.head, err = q.run(ctx, j); err != nil || f.head.verdict == check.Pass {
		return err
	}
	f.Verdict, f.Reason = f.head.verdict, f.head.reason
	if f.head.verdict != check.Fail || f.head.timedOut || f.head.readOnly {
		return nil
	}
	if excused, err := q.excuseKnownFailures(ctx, f); excused || err != nil {
		return err
	}
	j.again = true
	second, err := q.run(ctx, j)
	if err == nil && second.verdict == check.Pass {
		f.Verdict, f.Reason = check.Partial, "flaky: it failed, then passed on the same commit ("+f.head.reason+")"
	}
	return err
}

// recallBase records how the check went on the base, if it has run there.
func (q *inquiry) recallBase(ctx context.Context, f *finding) {
	base := q.recall(ctx, f.scripts, q.Base)
	if base == nil || q.Base == q.Commit {
		return
	}
	f.onBase = fmt.Sprintf("On the base %.12s: %s", q.Base, base.verdict)
	if report := base.tests(); report.Seen() {
		f.onBase += fmt.Sprintf(" (%s)", report.Counts())
	}
}
