package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
)

// Run carries a SPEC as far as it can go, from wherever it stands. A run that
// is blocked, paused or interrupted is a State, not an error.
func Run(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (*State, error) {
	if err := needCriteria(s); err != nil {
		return nil, err
	}
	return hold(ctx, p, s, o, func(e *engine) error {
		if o.Restart && e.state.started() {
			e.replaced = e.state.Start.Session
			e.state.forget()
			e.use(s)
		}
		return e.run(ctx)
	})
}

func (e *engine) run(ctx context.Context) error {
	wanted, err := e.wanted()
	if err != nil {
		return err
	}
	if idle, err := e.idle(ctx, wanted); idle || err != nil {
		return err
	}
	if err := e.launch(ctx); err != nil {
		return err
	}
	// An event that cannot be logged here is missed by no one, and the next one reports the fault.
	stop, err := e.carry(site.WithProgress(ctx, func(line string) { _ = e.notice(ctx, "", "%s", line) }), wanted)
	return e.leave(ctx, stop, err)
}

func needCriteria(s *spec.Spec) error {
	if len(s.Criteria) == 0 {
		return problem.Input("found no criteria in %s, so nothing could show that it is done", s.Path).
			Fix("add some (docs/specs.md has the form), then check with: lead show %s", Arg(s))
	}
	return nil
}

// idle reports whether the run must stay as it is, so that no agent is even looked for.
func (e *engine) idle(ctx context.Context, wanted []spec.Milestone) (bool, error) {
	s := e.state
	if !s.started() || s.Status == event.StatusHalted {
		return s.started(), nil
	}
	if damaged, err := e.restoreRecord(ctx); damaged || err != nil {
		return true, err
	}
	if s.blocker == nil {
		stuck := s.Status == event.StatusBlocked && len(e.schedule(wanted).ready(nil)) == 0
		return stuck || s.Status == event.StatusDone && s.complete(), nil
	}
	switch s.blocker.Cause {
	case event.CauseBudget:
		// Leaving the flag out does not lift a limit that was set with it.
		raised := e.cfg.Budget > 0 || e.cfg.TokenBudget > 0
		return !raised || s.Spent().Exceeds(crew.Limit(e.cfg)) != nil, nil
	case event.CauseSignoff:
		return s.folded() && s.finalChecked() && !s.complete(), nil
	case event.CauseEvidence:
		return false, nil // The record is whole again.
	default:
		return true, nil
	}
}

// carry does the run's work and says where that leaves it.
func (e *engine) carry(ctx context.Context, wanted []spec.Milestone) (event.Stopped, error) {
	if err := e.prepare(ctx); err != nil {
		return event.Stopped{}, err
	}
	plan := e.schedule(wanted)
	blocked := func(m spec.Milestone) bool { return e.state.milestone(m.ID).Blocker != nil }
	for {
		if err := e.carryMilestones(ctx, plan); err != nil {
			return event.Stopped{}, err
		}
		if slices.ContainsFunc(wanted, blocked) {
			break
		}
		if err := e.checkBranch(ctx); err != nil {
			return event.Stopped{}, err
		}
		if len(plan.ready(nil)) == 0 { // Nothing was reopened that this call may carry.
			break
		}
	}
	return e.conclude(ctx, e.pauseReason(wanted))
}

// conclude says where a run stands for which this process can do no more.
func (e *engine) conclude(ctx context.Context, pauseReason string) (event.Stopped, error) {
	switch blockers := e.state.Blockers(); {
	case len(blockers) > 0:
		return event.Stopped{Status: event.StatusBlocked, Reason: blockers[0].Reason}, nil
	case e.state.folded() && e.state.finalChecked():
		return e.finish(ctx)
	default:
		return event.Stopped{Status: event.StatusPaused, Reason: pauseReason}, nil
	}
}

func (e *engine) pauseReason(wanted []spec.Milestone) string {
	unfinished := func(m spec.Milestone) bool { return !e.state.milestone(m.ID).settled() }
	if checkpoint := e.schedule(wanted).checkpoint(); checkpoint != "" && slices.ContainsFunc(wanted, unfinished) {
		return fmt.Sprintf("the plan asks for your approval after %s; look with `lead diff %s`, and run again to give it", checkpoint, Arg(e.spec))
	}
	var left []string
	for _, m := range e.state.Milestones {
		if !m.settled() {
			left = append(left, m.ID)
		}
	}
	return "stopped as asked; still to do: " + text.Abridge(left)
}

// leave logs how the process lets go of the run. Limits and interruptions are
// ways to stop, not errors.
func (e *engine) leave(ctx context.Context, stop event.Stopped, err error) error {
	interrupted := ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	limit, rateLimited := errors.AsType[crew.RateLimit](err)
	switch {
	case err == nil:
	case !e.state.started():
		stop = event.Stopped{Status: event.StatusNew}
	case interrupted:
		stop, err = event.Stopped{Status: event.StatusInterrupted}, nil
	case rateLimited:
		stop, err = event.Stopped{Status: event.StatusPaused, Reason: limit.Error()}, nil
	case errors.Is(err, crew.ErrOverBudget):
		stop = event.Stopped{Status: event.StatusBlocked, Reason: err.Error()}
		err = e.block(ctx, event.Blocked{Cause: event.CauseBudget, Reason: stop.Reason})
	default:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		stop = event.Stopped{Status: event.StatusInterrupted, Reason: reason}
	}
	if logErr := e.emit(ctx, "", stop); err == nil {
		err = logErr
	}
	if !interrupted && e.state.started() {
		e.notify(ctx)
	}
	return problem.ExplainFullDisk(err)
}

// Reached reports whether all that the options ask for has folded, and still holds.
func (s *State) Reached(o Options) bool {
	standing := s.Status == event.StatusPaused || s.Status == event.StatusBlocked && s.blocker == nil
	if !standing || o.Until == "" && len(o.Skip) == 0 {
		return s.Status == event.StatusDone
	}
	asked, err := askedFor(s.Plan.Milestones, o)
	broken := map[string]bool{}
	for _, m := range s.Milestones {
		for _, id := range m.owes {
			broken[id] = true
		}
	}
	return err == nil && !s.folded() &&
		!slices.ContainsFunc(s.Milestones, func(m *Milestone) bool { return asked[m.ID] && !m.settled() }) &&
		!slices.ContainsFunc(s.Plan.Criteria, func(c event.PinnedCriterion) bool { return asked[c.Milestone] && broken[c.ID] })
}
