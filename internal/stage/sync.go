package stage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lead/internal/check"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

const docsPass = `All other milestones are done. Bring the project's documentation in line with them: the README, the pages under docs/, help texts, and the CHANGELOG if the project keeps one.
See what changed with ` + "`git diff %s HEAD`" + `. Say what a user can now do, in the voice of the existing docs, and rewrite what the work has outdated.
Change no behaviour and no test. If the docs are right as they are, change nothing.`

// SyncOptions are the choices of one call of Sync.
type SyncOptions = run.Options

// SyncResult is how far a sync got.
type SyncResult struct {
	// State is the run's, after the docs pass.
	State *state.Run
	// Audit is nil unless the docs pass folded and every criterion held after it.
	Audit *event.Audited
}

// Passed reports whether the audit passed, or the user accepted it.
func (r SyncResult) Passed() bool { return r.Audit != nil && !r.Audit.Blocks() }

// Sync has an author update the docs of a finished run, checks every criterion
// again, and has an auditor score the whole. What a failed audit finds goes to an
// author, and is audited again, within the attempts. A passed or accepted audit is not repeated.
func Sync(ctx context.Context, p *project.Project, s *spec.Spec, o SyncOptions) (SyncResult, error) {
	state, err := run.Extend(ctx, p, s, o, func(state *state.Run) event.Extended {
		return event.Extended{ID: "sync", Title: "Update the docs", Text: fmt.Sprintf(docsPass, state.Start.Base)}
	})
	result := SyncResult{State: state}
	if err != nil || state.Status != event.StatusDone {
		return result, err
	}
	rec := record.New(p.Repo, s)
	if result.Audit, err = rec.Audited(ctx); err != nil {
		return result, err
	}
	if !result.Passed() || result.Audit.Commit != state.Tip {
		if err := rec.SetStatus(record.Implemented); err != nil {
			return result, err
		}
		if result.Audit, err = audit(ctx, p, s, state, o); err != nil {
			return result, crew.AsProblem(err)
		}
	}
	for run.CanMend(state, result.Audit, p.Config.Attempts) {
		failed := result.Audit
		if state, err = run.Mend(ctx, p, s, failed, o); err != nil || state.Status != event.StatusDone {
			return SyncResult{State: state}, err
		}
		if err := rec.SetStatus(record.Implemented); err != nil {
			return result, err
		}
		// Another audit of the same work would only be a second throw of the dice.
		if result.State = state; state.Tip == failed.Commit {
			break
		}
		if result.Audit, err = audit(ctx, p, s, state, o); err != nil {
			return result, crew.AsProblem(err)
		}
	}
	state.Audit = result.Audit
	status := "failed"
	if result.Passed() {
		status, err = "complete", rec.SetStatus(record.Completed)
	}
	if err != nil {
		return result, err
	}
	fields := []record.Field{{Key: "sync_status", Value: status}, {Key: "sync_score", Value: fmt.Sprintf("%.2f", result.Audit.Score)}}
	if result.Passed() {
		// MoAI takes a commit here as the sign that the SPEC can be closed.
		fields = append(fields,
			record.Field{Key: "sync_complete_at", Value: result.Audit.At.Format(time.RFC3339)},
			record.Field{Key: "sync_commit_sha", Value: state.Tip})
	}
	return result, rec.WriteSignal(record.Signal{Stage: record.Sync, Fields: fields})
}

func audit(ctx context.Context, p *project.Project, s *spec.Spec, state *state.Run, o SyncOptions) (*event.Audited, error) {
	var (
		brief role.AuditorBrief
		err   error
	)
	brief.Revisions = state.Revisions()
	for _, c := range slices.Concat(state.Criteria(), state.Gates()) {
		line := fmt.Sprintf("%s is %s: %s", c.ID, c.Verdict, text.Line(c.Title, 200))
		if c.Verdict == check.Debt {
			line += " (" + text.Line(c.Reason, 600) + ")"
		}
		brief.Criteria = append(brief.Criteria, line)
	}
	if brief.Change, err = role.ReadChange(ctx, p.Repo, state.Start.Base, state.Tip); err != nil {
		return nil, err
	}
	emit := p.Logger(s.ID, o.Card, o.Watch)
	ctx, stopLogging := emit.LogWaits(ctx)
	defer stopLogging()
	auditors := crew.New(p, crew.Options{SpecID: s.ID, Spec: s, Spent: run.Spent(state), Emit: emit})
	call := crew.Call{Brief: brief, Milestone: "sync", Criteria: spec.IDs(s.Criteria)}
	answer, err := crew.ReadOnly[role.AuditorReply](ctx, auditors, state.Tip, call, nil)
	if err != nil {
		return nil, err
	}
	if answer.Fault != "" {
		return nil, problem.Blocked("the audit is INCOMPLETE: the auditor %s", answer.Fault).Fix("lead sync %s", run.Arg(s))
	}
	a := weigh(answer.Reply)
	a.Commit, a.At = state.Tip, time.Now().UTC()
	if a.Report, err = record.WriteReport(p.Root, "sync/"+s.ID+".md", auditReport(a)); err != nil {
		return nil, err
	}
	if o.Fence != nil {
		if err := o.Fence(ctx); err != nil {
			return nil, err
		}
	}
	if err := record.New(p.Repo, s).KeepAudited(ctx, a); err != nil {
		return nil, err
	}
	return &a, emit(ctx, "", a)
}
