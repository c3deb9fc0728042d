package crew

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/role"
	"lead/internal/text"
)

// start runs one fresh agent, and returns its result and its last actions.
func (c *Crew) start(ctx context.Context, a agent.Agent, call Call, prompt string, yield func() bool) (agent.Result, []string, error) {
	r := call.Brief.Role()
	id := string(r) + "-" + strings.ToLower(rand.Text()[:8])
	left, err := c.budget.charge(id, event.Usage{})
	if err != nil {
		return agent.Result{}, nil, err
	}
	sites, err := c.project.Sites(ctx)
	if err != nil {
		return agent.Result{}, nil, err
	}
	rules := role.Rules(r, c.guidance())
	log, err := newTranscript(c.project.Repo.StateDir, id, sites.Redact, rules+"\n"+prompt)
	if err != nil {
		return agent.Result{}, nil, err
	}
	defer log.Close()
	info := a.Info()
	if err := c.options.Emit(ctx, call.Milestone, event.AgentStarted{
		Call: id, Role: r, Agent: info.Name, Model: info.Model, Attempt: call.Attempt,
		PromptBytes: len(rules) + len(prompt), Transcript: log.name,
	}); err != nil {
		return agent.Result{}, nil, err
	}

	began := time.Now()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &watcher{crew: c, milestone: call.Milestone, redact: sites.Redact, last: event.AgentWorked{Call: id}}
	result, err := c.project.Supervisor.Run(running, a, agent.Task{
		Role: r, Site: call.Site, Rules: rules, Prompt: prompt, Env: c.environment(call), BudgetUSD: left, Transcript: log, Yield: yield,
		Watch: func(p agent.Progress) {
			if err := w.see(running, p); err != nil {
				stop(err)
			}
		},
	})
	result.Reply, result.Detail = string(sites.Redact([]byte(result.Reply))), string(sites.Redact([]byte(result.Detail)))
	_, overBudget := c.budget.charge(id, result.Usage)
	finished := event.AgentFinished{
		Call: id, Role: r, Usage: result.Usage, Took: time.Since(began), Outcome: outcome(result),
		Context: w.last.Context, Window: w.last.Window,
	}
	if err != nil && running.Err() == nil {
		finished.Outcome = "could not start"
	}
	// What was spent is logged even when the run is being interrupted.
	logErr := c.options.Emit(context.WithoutCancel(ctx), call.Milestone, finished)
	if result.Stop != agent.Finished && running.Err() != nil {
		err = context.Cause(running)
	}
	return result, w.actions, errors.Join(cmp.Or(err, fatalError(info, result, overBudget)), logErr)
}

// fatalError returns an error if the result means that no other agent could work either.
func fatalError(info agent.Info, result agent.Result, overBudget error) error {
	switch result.Stop {
	case agent.OverBudget:
		return cmp.Or(overBudget, ErrOverBudget)
	case agent.RateLimited, agent.Overloaded:
		return RateLimit{result.ResetAt}
	case agent.LoggedOut:
		return problem.Failure("%s was refused by its model service: %s", info.Name, text.Line(result.Detail, 300)).
			Fix("log in with that program or add credit, check with `lead doctor`, then repeat this command")
	default:
		return nil
	}
}

// outcome completes the sentence "the author …".
func outcome(result agent.Result) string {
	switch result.Stop {
	case agent.Finished:
		return "finished"
	case agent.TimedOut:
		return "timed out (--agent-timeout)"
	case agent.Stalled:
		return "stalled (stall_timeout)"
	case agent.ContextFull:
		return "filled its context"
	case agent.RateLimited, agent.Overloaded:
		return "was turned away (" + string(result.Stop) + ")"
	case agent.Crashed:
		return fmt.Sprintf("failed (%s)", text.Line(result.Detail, 300))
	default:
		return "was stopped"
	}
}

func (c *Crew) environment(call Call) []string {
	return []string{
		"LEAD_ROLE=" + string(call.Brief.Role()),
		"LEAD_SPEC=" + c.options.SpecID,
		"LEAD_MILESTONE=" + call.Milestone,
		"LEAD_ATTEMPT=" + strconv.Itoa(max(call.Attempt, 1)),
		"LEAD_CRITERIA=" + strings.Join(call.Criteria, ","),
		"LEAD_QUESTIONS=" + strings.Join(call.Questions, ","),
		"LEAD_LENS=" + call.Lens,
	}
}
