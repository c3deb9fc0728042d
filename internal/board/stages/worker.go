package stages

import (
	"cmp"
	"context"
	"fmt"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/stage"
	"lead/internal/store"
)

// worker does a lane's stages. Each starts from the SPEC and the refs alone.
type worker struct{ project *project.Project }

// Work implements board.Worker.
func (w worker) Work(ctx context.Context, t board.Task, fence board.Fence, watch func(event.Event)) error {
	if t.Checkout != "" && t.Checkout != w.project.Root {
		home, err := project.Open(ctx, t.Checkout, w.project.Config)
		if err != nil {
			return err
		}
		defer home.Close()
		w.project = home
	}
	if t.Stage == board.Plan {
		return w.plan(ctx, t, watch)
	}
	return w.runOrSync(ctx, t, run.Options{Base: t.Base, Card: t.ID, Fence: fence, Watch: watch})
}

func (w worker) plan(ctx context.Context, t board.Task, watch func(event.Event)) error {
	if undrafted(w.project, t) {
		briefs := map[board.Class]stage.Brief{board.Trivial: stage.Trivial, board.Defect: stage.Defect, board.Design: stage.Full}
		o := stage.PlanOptions{Goal: t.Text, Issue: t.Issue, ID: t.Spec, Base: t.Base, Card: t.ID, Brief: briefs[t.Class], Check: t.Check, Watch: watch}
		if t.Untrusted {
			o.Goal, o.From = "", stage.IssueDocument(t.Issue, t.Text, true)
		}
		_, err := stage.Plan(ctx, w.project, o)
		return err
	}
	s, err := loadSpec(w.project, t)
	if err != nil {
		return err
	}
	return stage.Validate(w.project, s)
}

// runOrSync does the run or the sync. The sync begins with the run too, which
// checks whatever has changed since.
func (w worker) runOrSync(ctx context.Context, t board.Task, o run.Options) error {
	s, err := loadSpec(w.project, t)
	if err != nil {
		return err
	}
	if byHand, err := runByHand(ctx, w.project, s.ID); err != nil {
		return err
	} else if byHand {
		return problem.Blocked("%s is being run outside the board; the card goes on when that run stops", s.ID)
	}
	state, err := w.runRevised(ctx, t, s, o)
	if err := cmp.Or(err, ctx.Err(), unfinished(t, state)); err != nil || t.Stage == board.Run {
		return err
	}
	if delivered, err := run.Delivered(ctx, w.project.Repo, s, state.Start.Base, state.Tip); delivered || err != nil {
		return err
	}
	if err := w.resolveConflicts(ctx, t, s, o); err != nil {
		return err
	}
	result, err := stage.Sync(ctx, w.project, s, o)
	if err := cmp.Or(err, ctx.Err(), unfinished(t, result.State)); err != nil {
		return err
	}
	return failedAudit(s, result.Audit)
}

func failedAudit(s *spec.Spec, audit *event.Audited) error {
	if !audit.Blocks() {
		return nil
	}
	return problem.Blocked("%s", audit.Line()).Fix(`read %s, then: lead revise %[2]s "what to change", or: lead resolve %[2]s accept --criterion audit --note "why"`, audit.Report, run.Arg(s))
}

// resolveConflicts has an author reconcile the card with those that were merged
// since it began, if git cannot.
func (w worker) resolveConflicts(ctx context.Context, t board.Task, s *spec.Spec, o run.Options) (err error) {
	repo := w.project.Repo
	other, name := t.Base, fmt.Sprintf("%.7s", t.Base)
	if !byPullRequest(w.project, t) {
		if other, err = integrationTip(ctx, repo); err != nil {
			return err
		}
		name = record.IntegrationBranch
	}
	tip, _, err := repo.Refs.Resolve(ctx, record.BranchRef(s.ID))
	if err != nil {
		return err
	}
	message := "Merge " + name + " into " + record.Branch(s.ID)
	merged, err := join(ctx, repo, tip, other, message)
	if err == nil && len(merged.Conflicts) == 0 && byPullRequest(w.project, t) {
		return w.keepBothChangelogs(ctx, t, s, tip, merged.Commit, o)
	}
	if err != nil || len(merged.Conflicts) == 0 {
		return err
	}
	state, err := run.Reconcile(ctx, w.project, s, merged, o)
	return cmp.Or(err, ctx.Err(), unfinished(t, state))
}

// unfinished says why a run is not done, and how it goes on.
func unfinished(t board.Task, state *state.Run) error {
	if state == nil || state.Status == event.StatusDone {
		return nil
	}
	if blockers := state.Blockers(); len(blockers) > 0 {
		return problem.Blocked("%s is blocked: %s", state.Spec, blockers[0].Reason).
			Fix("see `lead status %[1]s`, then edit the SPEC or answer with `lead resolve %[1]s`", state.Plan.Arg)
	}
	if state.Status == event.StatusHalted {
		return problem.Blocked("%s is halted", state.Spec).Fix("lead resolve %s retry", state.Plan.Arg)
	}
	return problem.Blocked("the run of %s is %s", state.Spec, event.Stopped{Status: state.Status, Reason: state.Reason}.Line()).Fix("lead card retry %s", t.ID)
}

// runByHand reports whether a command other than a lane has the SPEC's run.
func runByHand(ctx context.Context, p *project.Project, id string) (bool, error) {
	last, err := p.Store.Events(ctx, store.Filter{Spec: id, Kinds: []event.Kind{event.KindLaunched, event.KindStopped}, Last: 1})
	if err != nil || len(last) == 0 || last[0].Card != "" || last[0].Body.Kind() == event.KindStopped {
		return false, err
	}
	state, err := run.Logged(ctx, p, id)
	return err == nil && state.Status == event.StatusRunning, err
}
