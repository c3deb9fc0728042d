package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// Answer is the user's word on a run that has stopped.
type Answer struct {
	Action    event.Action
	Criterion string
	// Milestone keeps a retry to one milestone. Without it all that are blocked get the note.
	Milestone string
	Note      string
}

// Resolve records an answer, after which Run goes on. Only a recheck runs
// anything, and it calls no author.
func Resolve(ctx context.Context, p *project.Project, s *spec.Spec, a Answer, o Options) (*state.Run, error) {
	a.Note = strings.TrimSpace(a.Note)
	if err := a.validate(s); err != nil {
		return nil, err
	}
	return withRunner(ctx, p, s, o, func(r *runner) error {
		if answered, err := r.acceptAudit(ctx, a); answered || err != nil {
			return err
		}
		switch {
		case !r.state.Started():
			return notStarted(s)
		case r.state.Complete() && r.state.Status == event.StatusDone:
			return problem.Input("%s is done, and has no blocker", s.ID).Fix("lead land %s", Arg(s))
		}
		switch a.Action {
		case event.Retry:
			return resolver{r}.retry(ctx, a)
		case event.Accept, event.Signoff:
			return resolver{r}.decide(ctx, a)
		case event.Reject:
			return resolver{r}.reject(ctx, a)
		case event.Recheck:
			return handFixes{r}.recheck(ctx)
		default:
			return resolver{r}.log(ctx, event.Resolved{Action: event.Halt, Note: a.Note})
		}
	})
}

func notStarted(s *spec.Spec) error {
	return problem.Input("%s has not been run", s.ID).Fix("lead run %s", Arg(s))
}

func (a Answer) validate(s *spec.Spec) error {
	command := "lead resolve " + Arg(s)
	switch {
	case !slices.Contains([]event.Action{event.Retry, event.Accept, event.Halt, event.Recheck, event.Signoff, event.Reject}, a.Action):
		return problem.Input("%q is no answer to a blocker", a.Action).Fix("%s retry|accept|halt|recheck|signoff|reject", command)
	case a.Action == event.Accept && (a.Criterion == "" || a.Note == ""):
		return problem.Input("accepting debt needs the criterion and your reason").Fix(`%s accept --criterion ID --note "why"`, command)
	case a.Action == event.Signoff && a.Criterion == "":
		return problem.Input("a sign-off needs the criterion").Fix("%s signoff --criterion ID", command)
	case a.Action == event.Reject && (a.Criterion == "" || a.Note == ""):
		return problem.Input("a rejection needs the criterion and what is wrong with it").Fix(`%s reject --criterion ID --note "what is wrong"`, command)
	case a.Action != event.Retry && a.Milestone != "":
		return problem.Input("only a retry names a milestone").Fix("leave out --milestone")
	default:
		return nil
	}
}

// resolver records the user's answers to a blocker.
type resolver struct{ *runner }

func (rs resolver) retry(ctx context.Context, a Answer) error {
	s := rs.state
	if !slices.ContainsFunc(s.Milestones, (*state.Milestone).Retriable) && s.Status != event.StatusHalted && (s.Blocker == nil || s.Blocker.Cause == event.CauseSignoff) {
		return problem.Input("%s has nothing to retry", s.Spec).Fix("lead status %s", s.Plan.Arg)
	}
	retry := event.Resolved{Action: event.Retry, Note: a.Note}
	for _, m := range s.Milestones {
		if m.Retriable() {
			retry.Milestones = append(retry.Milestones, m.ID)
		}
	}
	if a.Milestone == "" {
		return rs.log(ctx, retry)
	}
	i := slices.IndexFunc(retry.Milestones, func(id string) bool { return strings.EqualFold(id, a.Milestone) })
	switch {
	case len(retry.Milestones) == 0:
		return problem.Input("no milestone of %s is blocked", s.Spec).Fix("leave out --milestone")
	case i < 0:
		return problem.Input("%s has no blocked milestone %s", s.Spec, a.Milestone).Fix("name one of: %s", text.Abridge(retry.Milestones))
	}
	retry.Milestones, retry.Only = retry.Milestones[i:i+1], true
	return rs.log(ctx, retry)
}

// reject turns a criterion that the user will not sign off into a revision.
// The sign-off is asked for again once that has folded.
func (rs resolver) reject(ctx context.Context, a Answer) error {
	r, err := rs.answerable(Answer{Action: event.Signoff, Criterion: a.Criterion})
	if err != nil {
		return err
	}
	c, _ := rs.spec.Criterion(r.Criterion)
	feedback := fmt.Sprintf("%s does not hold yet: %s\n\nThe criterion reads:\n\n%s\n\n%s", c.ID, a.Note, c.Title, c.Text)
	return rs.addRevision(ctx, feedback, event.Resolved{Action: event.Reject, Criterion: c.ID, Note: a.Note})
}

// RequestChanges is Revise that only records the feedback, so that none is lost
// if no agent can start. Run carries it out.
func RequestChanges(ctx context.Context, p *project.Project, s *spec.Spec, feedback string, o Options) (*state.Run, error) {
	if feedback = strings.TrimSpace(feedback); feedback == "" {
		return nil, problem.Input("there is no feedback to act on").Fix(`lead revise %s "what to change"`, Arg(s))
	}
	return withRunner(ctx, p, s, o, func(r *runner) error {
		if !r.state.Started() {
			return notStarted(s)
		}
		if !r.state.Revisable() {
			return problem.Blocked("the run of %s is not finished", s.ID).Fix("%s", r.state.Command())
		}
		return resolver{r}.addRevision(ctx, feedback, event.Resolved{Action: event.Revise})
	})
}

// addRevision also logs the answer, by which the board knows that a held card can go on.
func (rs resolver) addRevision(ctx context.Context, feedback string, answer event.Resolved) error {
	if err := rs.addMilestone(ctx, revision(rs.written, rs.state, strings.TrimSpace(feedback))); err != nil {
		return err
	}
	return rs.log(ctx, answer)
}

// answersFile is where the user's answers are kept on the evidence ref.
const answersFile = "answers.json"

// log keeps an answer in git before it logs it, so that losing the database
// takes none back. A sign-off is kept with the final check instead.
func (rs resolver) log(ctx context.Context, answer event.Resolved) error {
	if answer.Action != event.Signoff {
		if err := rs.keepAnswers(ctx, append(slices.Clone(rs.state.Answers), answer)); err != nil {
			return err
		}
	}
	return rs.emit(ctx, "", answer)
}

func (s *session) keepAnswers(ctx context.Context, answers []event.Resolved) error {
	data, err := json.Marshal(answers)
	if err != nil {
		return err
	}
	return s.record.Keep(ctx, answersFile, data)
}

// decide records a debt or a sign-off.
func (rs resolver) decide(ctx context.Context, a Answer) error {
	r, err := rs.answerable(a)
	if err != nil {
		return err
	}
	word := event.Resolved{Action: a.Action, Criterion: r.Criterion, Fingerprint: r.Fingerprint, Note: a.Note}
	if r.Verdict == check.Partial {
		word.Doubt = r.Reason
	}
	if word.Edits, err = rs.suspectEdits(ctx, r); err != nil {
		return err
	}
	if err := rs.log(ctx, word); err != nil || r.Verdict != check.Pending {
		return err
	}
	stop, err := rs.conclude(ctx, paused(""))
	return rs.leave(ctx, stop, err)
}

// answerable returns the result that an answer is about. Debt is for what was
// found wanting, and a sign-off for what only a person can judge.
func (rs resolver) answerable(a Answer) (event.Result, error) {
	s := rs.state
	open := slices.DeleteFunc(s.Objections(), func(r event.Result) bool {
		return a.Action == event.Signoff || !s.WithDecision(r).Verdict.Blocks()
	})
	if s.AllFolded() && s.FinalChecked() {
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
	return event.Result{}, fault.Fix("name one of: %s", text.Abridge(state.CriterionIDs(open)))
}

// suspectEdits returns the changed judges on which a result depends. Accepting
// the debt accepts them, or they would block every later criterion too.
func (rs resolver) suspectEdits(ctx context.Context, r event.Result) ([]event.Edit, error) {
	var suspects []event.Edit
	for _, m := range rs.state.Milestones {
		if len(r.Suspects) == 0 || !m.Concerns(r.Criterion) || m.Work == nil {
			continue
		}
		for _, from := range []string{rs.origin(), m.Work.Base} {
			edits, err := rs.edits(ctx, from, m.Work.Commit)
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
