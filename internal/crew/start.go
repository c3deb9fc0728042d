package crew

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/role"
	"lead/internal/text"
)

// RateLimit is the error of an account that may not go on within max_wait.
type RateLimit struct {
	ResetAt time.Time
}

func (r RateLimit) Error() string {
	if r.ResetAt.IsZero() {
		return "the model service is refusing requests and does not say for how long; resume later"
	}
	return "the account is rate limited for longer than --max-wait; resume after " + r.ResetAt.Local().Format("2006-01-02 15:04 MST")
}

// start runs one fresh agent, and returns its result and its last actions.
func (c *Crew) start(ctx context.Context, call Call, prompt string) (agent.Result, []string, error) {
	r := call.Brief.Role()
	id := string(r) + "-" + strings.ToLower(rand.Text()[:8])
	left, err := c.budget.charge(id, event.Usage{})
	if err != nil {
		return agent.Result{}, nil, err
	}
	a, err := c.agentFor(ctx, r)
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
		Role: r, Site: call.Site, Rules: rules, Prompt: prompt, Env: c.environment(call), BudgetUSD: left, Transcript: log,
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
	return result, w.actions, errors.Join(cmp.Or(err, standstill(info, result, overBudget)), logErr)
}

// standstill returns the error of a result after which no agent could go on.
func standstill(info agent.Info, result agent.Result, overBudget error) error {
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
		"LEAD_LENS=" + call.Lens,
	}
}

// watcher turns one agent's progress into events.
type watcher struct {
	crew      *Crew
	milestone string
	redact    func([]byte) []byte

	mu      sync.Mutex
	last    event.AgentWorked
	actions []string
}

// see logs p, and returns an error when the agent has to stop.
func (w *watcher) see(ctx context.Context, p agent.Progress) error {
	const actionsKept = 12
	w.mu.Lock()
	defer w.mu.Unlock()
	emit := w.crew.options.Emit
	switch {
	case !p.WaitUntil.IsZero():
		return emit(ctx, w.milestone, event.AgentWaiting{Call: w.last.Call, Until: p.WaitUntil})
	case p.Refused != "":
		return emit(ctx, w.milestone, event.Notice{Text: "refused an agent's attempt to start " + text.Line(string(w.redact([]byte(p.Refused))), 200)})
	}
	now := event.AgentWorked{
		Call: w.last.Call, Usage: cmp.Or(p.Usage, w.last.Usage),
		Action:  cmp.Or(text.Line(string(w.redact([]byte(p.Action))), 200), w.last.Action),
		Context: cmp.Or(p.Context, w.last.Context), Window: cmp.Or(p.Window, w.last.Window),
	}
	if p.Action != "" {
		w.actions = append(w.actions[max(0, len(w.actions)-actionsKept+1):], now.Action)
	}
	// Usage grows with every token, but the log needs it only once for each request.
	news := p.Action != "" || now.Usage.Input != w.last.Usage.Input || now.Usage.CacheRead != w.last.Usage.CacheRead
	if w.last = now; news {
		if err := emit(ctx, w.milestone, now); err != nil {
			return err
		}
	}
	_, err := w.crew.budget.charge(now.Call, now.Usage)
	return err
}
