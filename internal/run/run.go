package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// Run carries a SPEC as far as it can go, from wherever it stands. A run that
// is blocked, paused or interrupted is a state, not an error.
func Run(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (*state.Run, error) {
	if err := needCriteria(s); err != nil {
		return nil, err
	}
	return withRunner(ctx, p, s, o, func(r *runner) error {
		if o.Restart && r.state.Started() {
			r.replaced = r.state.Start.Session
			r.state.Forget()
			r.setSpec(s)
		}
		if len(s.Unclear) > 0 && !r.state.Started() {
			return problem.Input("%s, so the lead does not trust its reading of the plan", s.Unclear[0]).
				Fix("have a planner read it: %s\n  or see how it was read: lead show %s", s.ConvertCommand(), Arg(s))
		}
		return r.run(ctx)
	})
}

// runner takes a run from where it stands to where it must stop, and logs that stop.
type runner struct {
	*session
	setup     *setup
	scheduler *scheduler
	judge     *judge
}

func newRunner(s *session) *runner {
	j := &judge{session: s, exams: &exams{session: s, asked: map[string]bool{}}}
	return &runner{
		session: s, judge: j, setup: &setup{session: s, judge: j},
		scheduler: &scheduler{session: s, judge: j, author: &author{session: s, judge: j}},
	}
}

// withRunner is withSession for work that may carry the run on.
func withRunner(ctx context.Context, p *project.Project, written *spec.Spec, o Options, work func(*runner) error) (*state.Run, error) {
	return withSession(ctx, p, written, o, func(s *session) error { return work(newRunner(s)) })
}

func (r *runner) run(ctx context.Context) error {
	wanted, err := r.scheduler.wanted()
	if err != nil {
		return err
	}
	if idle, err := r.idle(ctx, wanted); idle || err != nil {
		return err
	}
	if err := r.setup.launch(ctx); err != nil {
		return err
	}
	logged, stopLogging := r.emit.LogWaits(ctx)
	stop, err := r.carry(logged)
	stopLogging()
	return r.leave(ctx, stop, err)
}

func needCriteria(s *spec.Spec) error {
	if len(s.Criteria) == 0 {
		return problem.Input("found no criteria in %s, so nothing could show that it is done", s.Path).
			Fix("have a planner write them: %s\n  or add some (docs/specs.md has the form), then check with: lead show %s", s.ConvertCommand(), Arg(s))
	}
	return nil
}

// idle reports whether the run must stay as it is, so that no agent is even looked for.
func (r *runner) idle(ctx context.Context, wanted []spec.Milestone) (bool, error) {
	s := r.state
	if !s.Started() || s.Status == event.StatusHalted {
		return s.Started(), nil
	}
	if damaged, err := r.restoreRecord(ctx); damaged || err != nil {
		return true, err
	}
	if s.Blocker == nil {
		stuck := s.Status == event.StatusBlocked && len(r.scheduler.schedule(wanted).ready(nil)) == 0
		return stuck || s.Status == event.StatusDone && s.Complete(), nil
	}
	switch s.Blocker.Cause {
	case event.CauseBudget:
		// Leaving the flag out does not lift a limit that was set with it.
		raised := r.cfg.Budget > 0 || r.cfg.TokenBudget > 0
		return !raised || Spent(s).Exceeds(crew.Limit(r.cfg)) != nil, nil
	case event.CauseSignoff:
		return s.AllFolded() && s.FinalChecked() && !s.Complete(), nil
	case event.CauseEvidence:
		return false, nil // The record is whole again.
	default:
		return true, nil
	}
}

// mostEdits caps the edits that one process takes up, since each grants the attempts again.
const mostEdits = 20

// carry does the run's work and says where that leaves it. An edit to the SPEC
// is taken up between any two steps, and before the run concludes.
func (r *runner) carry(ctx context.Context) (event.Stopped, error) {
	if err := r.setup.prepare(ctx); err != nil {
		return event.Stopped{}, err
	}
	for range mostEdits {
		wanted, err := r.scheduler.wanted()
		if err != nil {
			return event.Stopped{}, err
		}
		carryErr := r.judge.exams.during(ctx, wanted, func() error { return r.carryWanted(ctx, wanted) })
		if carryErr != nil && !errors.Is(carryErr, errEdited) {
			return event.Stopped{}, carryErr
		}
		edited, err := r.reread(ctx)
		switch {
		case err != nil:
			return event.Stopped{}, err
		case edited:
			if err := r.setup.takeUpSpec(ctx); err != nil {
				return event.Stopped{}, err
			}
		case carryErr == nil:
			return r.conclude(ctx, r.pause(wanted))
		}
	}
	return paused(fmt.Sprintf("the SPEC was edited %d times during the run", mostEdits)), nil
}

// carryWanted carries milestones until none may start, checking the branch whenever they rest.
func (r *runner) carryWanted(ctx context.Context, wanted []spec.Milestone) error {
	order := r.scheduler.schedule(wanted)
	blocked := func(m spec.Milestone) bool { return r.state.Milestone(m.ID).Blocker != nil }
	for {
		if err := r.scheduler.carryMilestones(ctx, order); err != nil || slices.ContainsFunc(wanted, blocked) {
			return err
		}
		if err := r.judge.checkBranch(ctx); err != nil {
			return err
		}
		if len(order.ready(nil)) == 0 { // Nothing was reopened that this call may carry.
			return nil
		}
	}
}

// reread pins the SPEC again if the user has edited it. No milestone may be under way.
func (r *runner) reread(ctx context.Context) (edited bool, err error) {
	written, err := r.watcher.edited(r.plan)
	if written == nil {
		return false, err
	}
	if err := r.notice(ctx, "", "the SPEC was edited; the run goes on with it as it now reads"); err != nil {
		return false, err
	}
	r.setSpec(written)
	r.verifier = nil // What it remembers may rest on the SPEC's old files.
	if err := r.openTools(ctx); err != nil {
		return false, err
	}
	return true, r.pin(ctx)
}

// conclude says where a run stands for which this process can do no more. That
// is the given pause, unless the run is blocked or finished.
func (r *runner) conclude(ctx context.Context, pause event.Stopped) (event.Stopped, error) {
	if err := r.withdrawFailedMend(ctx); err != nil {
		return event.Stopped{}, err
	}
	switch blockers := r.state.Blockers(); {
	case len(blockers) > 0:
		return event.Stopped{Status: event.StatusBlocked, Reason: blockers[0].Reason}, nil
	case r.state.AllFolded() && r.state.FinalChecked():
		return r.finish(ctx)
	default:
		return pause, nil
	}
}

func paused(reason string) event.Stopped {
	return event.Stopped{Status: event.StatusPaused, Reason: reason}
}

// pause says why milestones are left although none is blocked.
func (r *runner) pause(wanted []spec.Milestone) event.Stopped {
	unfinished := func(m spec.Milestone) bool { return !r.state.Milestone(m.ID).Settled() }
	if checkpoints := r.scheduler.schedule(wanted).checkpoints(); len(checkpoints) > 0 && slices.ContainsFunc(wanted, unfinished) {
		stop := paused(fmt.Sprintf("the plan asks for your approval after %s; look with `lead diff %s`, and run again to give it",
			strings.Join(checkpoints, " and "), Arg(r.spec)))
		stop.Checkpoints = checkpoints
		return stop
	}
	var left []string
	for _, m := range r.state.Milestones {
		if !m.Settled() {
			left = append(left, m.ID)
		}
	}
	return paused("stopped as asked; still to do: " + text.Abridge(left))
}

// leave logs how the process lets go of the run. Limits and interruptions are
// ways to stop, not errors.
func (r *runner) leave(ctx context.Context, stop event.Stopped, err error) error {
	interrupted := ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	limit, rateLimited := errors.AsType[crew.RateLimit](err)
	unreadable, misedited := errors.AsType[unreadableError](err)
	switch {
	case err == nil:
	case !r.state.Started():
		stop = event.Stopped{Status: event.StatusNew}
	case interrupted:
		stop, err = event.Stopped{Status: event.StatusInterrupted}, nil
	case rateLimited:
		stop, err = paused(limit.Error()), nil
	case misedited:
		stop, err = paused(unreadable.Error()), nil
	case errors.Is(err, crew.ErrOverBudget):
		stop = event.Stopped{Status: event.StatusBlocked, Reason: err.Error()}
		err = r.block(ctx, event.Blocked{Cause: event.CauseBudget, Reason: stop.Reason})
	default:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		stop = event.Stopped{Status: event.StatusInterrupted, Reason: reason}
	}
	if logErr := r.emit(ctx, "", stop); err == nil {
		err = logErr
	}
	if !interrupted && r.state.Started() {
		r.notify(ctx)
	}
	return problem.ExplainFullDisk(err)
}

// Reached reports whether all that the options ask for has folded, and still holds.
func (o Options) Reached(s *state.Run) bool {
	stopped := s.Status == event.StatusPaused || s.Status == event.StatusBlocked && s.Blocker == nil
	if !stopped || o.Until == "" && len(o.Skip) == 0 {
		return s.Status == event.StatusDone
	}
	asked, err := askedFor(s.Plan.Milestones, o)
	broken := map[string]bool{}
	for _, m := range s.Milestones {
		for _, id := range m.Owes {
			broken[id] = true
		}
	}
	return err == nil && !s.AllFolded() &&
		!slices.ContainsFunc(s.Milestones, func(m *state.Milestone) bool { return asked[m.ID] && !m.Settled() }) &&
		!slices.ContainsFunc(s.Plan.Criteria, func(c event.PinnedCriterion) bool { return asked[c.Milestone] && broken[c.ID] })
}

// finish ends a run whose final check found no fault, unless it still needs a person.
func (r *runner) finish(ctx context.Context) (event.Stopped, error) {
	if damaged, err := r.restoreRecord(ctx); damaged || err != nil {
		return event.Stopped{Status: event.StatusBlocked, Reason: "the evidence was altered"}, err
	}
	if err := r.judge.recordSignoffs(ctx); err != nil {
		return event.Stopped{}, err
	}
	waiting := slices.DeleteFunc(slices.Clone(r.state.Final.Results), func(result event.Result) bool { return result.Verdict.Settled() })
	if len(waiting) > 0 {
		reason := "all else holds; waiting for your sign-off on " + text.Abridge(state.CriterionIDs(waiting))
		return event.Stopped{Status: event.StatusBlocked, Reason: reason}, r.block(ctx, event.Blocked{Cause: event.CauseSignoff, Reason: reason, Results: waiting})
	}
	if err := r.judge.exams.publish(ctx); err != nil {
		return event.Stopped{}, err
	}
	debts := 0
	for _, c := range r.state.Criteria() {
		if c.Verdict == check.Debt {
			debts++
		}
	}
	return event.Stopped{Status: event.StatusDone}, r.record.WriteSignal(record.Signal{Stage: record.Run, Fields: []record.Field{
		{Key: "run_status", Value: "audit-ready"},
		{Key: "run_complete_at", Value: r.state.Final.At.UTC().Format(time.RFC3339)},
		{Key: "run_commit_sha", Value: r.tip()},
		{Key: "ac_pass_count", Value: strconv.Itoa(len(r.spec.Criteria) - debts)},
		{Key: "ac_debt_count", Value: strconv.Itoa(debts)},
		{Key: "ac_fail_count", Value: "0"},
	}})
}
