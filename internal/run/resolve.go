package run

import (
	"context"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/spec"
	"lead/internal/text"
)

// Answer is the user's word on a run that has stopped.
type Answer struct {
	Action    event.Action
	Criterion string
	Note      string
}

// Resolve records an answer, after which Run goes on. Only a recheck runs
// anything, and it calls no author.
func Resolve(ctx context.Context, p *project.Project, s *spec.Spec, a Answer, o Options) (*State, error) {
	a.Note = strings.TrimSpace(a.Note)
	if err := a.validate(s); err != nil {
		return nil, err
	}
	return hold(ctx, p, s, o, func(e *engine) error {
		switch {
		case !e.state.started():
			return notStarted(s)
		case e.state.complete() && e.state.Status == event.StatusDone:
			return problem.Input("%s is done, and has no blocker", s.ID).Fix("lead land %s", Arg(s))
		}
		switch a.Action {
		case event.Retry:
			return e.retry(ctx, a)
		case event.Accept, event.Signoff:
			return e.vouch(ctx, a)
		case event.Recheck:
			return e.recheck(ctx)
		default:
			return e.emit(ctx, "", event.Resolved{Action: event.Halt, Note: a.Note})
		}
	})
}

func notStarted(s *spec.Spec) error {
	return problem.Input("%s has not been run", s.ID).Fix("lead run %s", Arg(s))
}

func (a Answer) validate(s *spec.Spec) error {
	command := "lead resolve " + Arg(s)
	switch {
	case !slices.Contains([]event.Action{event.Retry, event.Accept, event.Halt, event.Recheck, event.Signoff}, a.Action):
		return problem.Input("%q is no answer to a blocker", a.Action).Fix("%s retry|accept|halt|recheck|signoff", command)
	case a.Action == event.Accept && (a.Criterion == "" || a.Note == ""):
		return problem.Input("accepting debt needs the criterion and your reason").Fix(`%s accept --criterion ID --note "why"`, command)
	case a.Action == event.Signoff && a.Criterion == "":
		return problem.Input("a sign-off needs the criterion").Fix("%s signoff --criterion ID", command)
	default:
		return nil
	}
}

func (e *engine) retry(ctx context.Context, a Answer) error {
	s := e.state
	if !slices.ContainsFunc(s.Milestones, (*Milestone).retriable) && s.Status != event.StatusHalted && (s.blocker == nil || s.blocker.Cause == event.CauseSignoff) {
		return problem.Input("%s has nothing to retry", s.Spec).Fix("lead status %s", s.Plan.Arg)
	}
	return e.emit(ctx, "", event.Resolved{Action: event.Retry, Note: a.Note})
}

// vouch records a debt or a sign-off.
func (e *engine) vouch(ctx context.Context, a Answer) error {
	r, err := e.answerable(a)
	if err != nil {
		return err
	}
	word := event.Resolved{Action: a.Action, Criterion: r.Criterion, Fingerprint: r.Fingerprint, Note: a.Note}
	if r.Verdict == check.Partial {
		word.Doubt = r.Reason
	}
	if word.Edits, err = e.suspectEdits(ctx, r); err != nil {
		return err
	}
	if err := e.emit(ctx, "", word); err != nil || r.Verdict != check.Pending {
		return err
	}
	stop, err := e.conclude(ctx, "")
	return e.leave(ctx, stop, err)
}

// answerable returns the result that an answer is about. Debt is for what was
// found wanting, and a sign-off for what only a person can judge.
func (e *engine) answerable(a Answer) (event.Result, error) {
	s := e.state
	open := slices.DeleteFunc(s.objections(), func(r event.Result) bool {
		return a.Action == event.Signoff || !s.withUsersWord(r).Verdict.Blocks()
	})
	if s.folded() && s.finalChecked() {
		for _, r := range s.Final.Results {
			if r.Verdict == check.Pending && r.Method == event.ByUser {
				open = append(open, r)
			}
		}
	}
	if i := slices.IndexFunc(open, func(r event.Result) bool { return strings.EqualFold(r.Criterion, a.Criterion) }); i >= 0 {
		return open[i], nil
	}
	what := "is not blocking the run"
	if a.Action == event.Signoff {
		what = "is not waiting for a sign-off, which is only for what needs a person, once all else holds"
	}
	fault := problem.Input("%s %s", a.Criterion, what)
	if len(open) == 0 {
		return event.Result{}, fault.Fix("lead status %s", s.Plan.Arg)
	}
	return event.Result{}, fault.Fix("name one of: %s", text.Abridge(criterionIDs(open)))
}

// suspectEdits returns the changed judges on which a result depends. Accepting
// the debt accepts them, or they would block every later criterion too.
func (e *engine) suspectEdits(ctx context.Context, r event.Result) ([]event.Edit, error) {
	var suspects []event.Edit
	for _, m := range e.state.Milestones {
		if len(r.Suspects) == 0 || !m.concerns(r.Criterion) || m.work == nil {
			continue
		}
		for _, from := range []string{e.origin(), m.work.Base} {
			edits, err := e.edits(ctx, from, m.work.Commit)
			if err != nil {
				return nil, err
			}
			suspects = append(suspects, slices.DeleteFunc(edits, func(edit event.Edit) bool {
				return !slices.Contains(r.Suspects, edit.Path) && !slices.Contains(r.Suspects, edit.OldPath)
			})...)
		}
	}
	return suspects, nil
}

// recordSignoffs adds the user's words to the final evidence.
func (e *engine) recordSignoffs(ctx context.Context) error {
	for _, r := range e.state.Final.Results {
		c, _ := e.spec.Criterion(r.Criterion)
		ev := unchecked(c, e.tip())
		if ev.Result = e.state.withUsersWord(r); ev.Verdict == r.Verdict {
			continue
		}
		final, err := e.record.Amend(ctx, ev)
		if err != nil {
			return err
		}
		if err := e.emit(ctx, "", final); err != nil {
			return err
		}
	}
	return nil
}
