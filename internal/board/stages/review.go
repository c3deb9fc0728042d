package stages

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/stage"
	"lead/internal/text"
)

// review checks the evidence for one stage of a card.
type review struct {
	*reviewer
	task board.Task
	spec *spec.Spec
	// base and tip are those of the card's branch, once its record has been read.
	base, tip string
	read      []string
}

// Review implements board.Reviewer.
func (rv *reviewer) Review(ctx context.Context, t board.Task, fence board.Fence) ([]string, error) {
	s, err := loadSpec(rv.project, t)
	if err != nil {
		return nil, err
	}
	r := &review{reviewer: rv, task: t, spec: s}
	switch t.Stage {
	case board.Plan:
		err = r.plan(ctx)
	case board.Run:
		err = r.run(ctx)
	default:
		err = r.sync(ctx, fence)
	}
	return r.read, err
}

func (r *review) note(format string, args ...any) {
	r.read = append(r.read, fmt.Sprintf(format, args...))
}

// refuse holds the card.
func (r *review) refuse(format string, args ...any) error {
	return problem.Blocked(format, args...).Fix("see `lead status %s`; once it is mended: lead card retry %s", run.Arg(r.spec), r.task.ID)
}

func (r *review) plan(ctx context.Context) error {
	if err := stage.Validate(r.project, r.spec); err != nil {
		return err
	}
	r.note("%s (%s, %s)", relative(r.spec, r.spec.Path), text.Count(len(r.spec.Work()), "milestone"), text.Count(len(r.spec.Criteria), "criterion"))
	if r.task.Check != "" && !r.hasCheck(r.task.Check) {
		return problem.Blocked("%s lacks the card's own check", r.spec.ID).Fix("put it back, or give the card another: lead card edit %s --check COMMAND", r.task.ID)
	}
	return r.reproduce(ctx, r.task.Base, nil)
}

func (r *review) hasCheck(source string) bool {
	return slices.ContainsFunc(r.spec.Criteria, func(c spec.Criterion) bool {
		return slices.ContainsFunc(c.Scripts, func(s check.Script) bool { return strings.TrimSpace(s.Source) == source })
	})
}

func (r *review) run(ctx context.Context) error {
	if err := r.record(ctx); err != nil {
		return err
	}
	changes, err := r.project.Repo.Diffs.Changes(ctx, r.base, r.tip)
	if err != nil {
		return err
	}
	delivered, err := run.Delivered(ctx, r.project.Repo, r.spec, r.base, r.tip)
	if err != nil {
		return err
	}
	if len(changes) == 0 && r.task.Source == "" && !delivered {
		return problem.Blocked("the checks of %s pass, but nothing was changed", r.spec.ID).
			Fix(`lead revise %s "what to change", or: lead card drop %s`, run.Arg(r.spec), r.task.ID)
	}
	r.note("%s changed in %.7s..%.7s", text.Count(len(changes), "file"), r.base, r.tip)
	if err := r.reproduce(ctx, r.base, changes); err != nil {
		return err
	}
	return r.recheck(ctx, r.tip, "on "+record.Branch(r.spec.ID))
}

// record requires whole and current evidence that every criterion holds on the branch's tip.
func (r *review) record(ctx context.Context) error {
	audit, err := record.New(r.project.Repo, r.spec).Audit(ctx)
	if err != nil {
		return problem.Blocked("%w", err)
	}
	if r.tip, _, err = r.project.Repo.Refs.Resolve(ctx, record.BranchRef(r.spec.ID)); err != nil {
		return err
	}
	r.note("%s (%s, %s)", record.EvidenceRef(r.spec.ID), text.Count(len(audit.Ledger.Folds), "fold"), text.Count(audit.Files, "file"))
	final := audit.Ledger.Final
	switch {
	case len(audit.Damage) > 0:
		d := audit.Damage[0]
		return r.refuse("the evidence is altered or stale: %s: %s", d.Path, d.Reason)
	case final == nil:
		return r.refuse("the evidence is missing: %s has no final check", record.EvidenceRef(r.spec.ID))
	case final.Commit != r.tip:
		return r.refuse("the evidence is stale: it is about %.7s, and %s has moved", final.Commit, record.Branch(r.spec.ID))
	}
	if open := unsettled(audit.Criteria); open != "" {
		return r.refuse("the evidence does not show every criterion to hold: %s", open)
	}
	r.note("%s", path.Join(record.SessionDir(audit.Ledger.Start.Session), "final.*"))
	r.base = audit.Ledger.Start.Base
	return r.checkBase(ctx)
}

// checkBase refuses a run that began at a commit of the lane's own making:
// changes to the tests are only detected from the base on.
func (r *review) checkBase(ctx context.Context) error {
	for _, ref := range []string{r.task.Base, integrationRef, "HEAD"} {
		if known, err := r.project.Repo.History.IsAncestor(ctx, r.base, ref); known || err != nil {
			return err
		}
	}
	return r.refuse("the run began at %.7s, which is neither on %s nor on your branch", r.base, record.IntegrationBranch)
}

// recheck runs the pinned checks again. A lane wrote all the other evidence, so this is the only proof.
func (r *review) recheck(ctx context.Context, commit, where string) error {
	results, err := run.Recheck(ctx, r.project, r.spec, commit)
	if err != nil {
		return err
	}
	r.note("reran the checks %s at %.7s: %s", where, commit, verdicts(results))
	if open := unsettled(results); open != "" {
		return r.refuse("the lead reran the checks %s, and they do not hold: %s", where, open)
	}
	return nil
}

func (r *review) sync(ctx context.Context, fence board.Fence) error {
	if err := r.record(ctx); err != nil {
		return err
	}
	if delivered, err := run.Delivered(ctx, r.project.Repo, r.spec, r.base, r.tip); delivered || err != nil {
		r.note("your branch has its work already")
		return err
	}
	audit, err := record.New(r.project.Repo, r.spec).Audited(ctx)
	switch {
	case err != nil:
		return err
	case audit == nil:
		return r.refuse("the evidence is missing: %s has no audit", record.EvidenceRef(r.spec.ID))
	case audit.Commit != r.tip:
		return r.refuse("the evidence is stale: the audit is about %.7s, and %s has moved", audit.Commit, record.Branch(r.spec.ID))
	}
	r.note("%s at %.7s", audit.Line(), audit.Commit)
	if err := failedAudit(r.spec, audit); err != nil || byPullRequest(r.project, r.task) {
		return err
	}
	return r.integrate(ctx, fence)
}

// unsettled names the first criterion that does not hold and counts the rest, or returns "".
func unsettled(results []event.Result) string {
	open := slices.DeleteFunc(slices.Clone(results), func(r event.Result) bool { return r.Verdict.Settled() })
	if len(open) == 0 {
		return ""
	}
	first := text.WithDetail(open[0].Criterion+" is "+string(open[0].Verdict), text.Line(open[0].Reason, 300))
	if len(open) > 1 {
		return fmt.Sprintf("%s (and %d more)", first, len(open)-1)
	}
	return first
}

func verdicts(results []event.Result) string {
	checked := event.Checked{}
	for _, r := range results {
		checked.Marks = append(checked.Marks, event.Mark{Criterion: r.Criterion, Verdict: r.Verdict})
	}
	return checked.Line()
}
