package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lead/internal/agent"
	"lead/internal/config"
	"lead/internal/event"
)

const (
	// maxSwitches caps how often one call passes from agent to agent.
	maxSwitches = 20
	// longWait is the wait from which an agent that was turned away already is worth
	// another try. With less, agents that all get nowhere would take turns without a pause.
	longWait = 10 * time.Minute
)

// lineup is the agents that may take one call: its own, and then the fallbacks.
type lineup struct {
	supervisor *agent.Supervisor
	agents     []agent.Agent
	// started are the agents that have had the call, in order.
	started []agent.Agent
}

func (c *Crew) lineupFor(ctx context.Context, call Call) (*lineup, error) {
	cfg := c.project.Config
	own := cfg.AgentFor(call.Brief.Role())
	if call.Brief.Role() == event.Author {
		own = cfg.AuthorFor(call.Model, call.Attempt)
	}
	l := &lineup{supervisor: c.project.Supervisor}
	for _, choice := range append([]config.Agent{own}, cfg.Fallback...) {
		a, err := c.agentFor(ctx, choice)
		if err != nil {
			return nil, err
		}
		l.agents = append(l.agents, a)
	}
	return l, nil
}

// instead returns the agent that is to take the call rather than wait for
// current: the first that is free, or else the one that is free soonest. It may be nil.
func (l *lineup) instead(current agent.Agent) (best agent.Agent) {
	until, now := l.supervisor.FreeAt(current), time.Now()
	if len(l.started) > maxSwitches {
		return nil
	}
	retry := until.Sub(now) > longWait
	for _, a := range l.agents {
		if free := l.supervisor.FreeAt(a); until.After(now) && free.Before(until) && (retry || !slices.Contains(l.started, a)) {
			best, until = a, free
		}
	}
	return best
}

// startAny is start with the call's own agent, or with a fallback while that one is turned away.
func (c *Crew) startAny(ctx context.Context, call Call, prompt string) (agent.Result, []string, error) {
	l, err := c.lineupFor(ctx, call)
	if err != nil {
		return agent.Result{}, nil, err
	}
	own, note := l.agents[0], ""
	for current := own; ; {
		if next := l.instead(current); next != nil {
			notice := fmt.Sprintf("%s has to wait until %s, so %s carries on, which uses no attempt",
				current.Info().Name, l.supervisor.FreeAt(current).Local().Format("15:04:05 MST"), describe(next.Info()))
			if err := c.options.Emit(ctx, call.Milestone, event.Notice{Text: notice}); err != nil {
				return agent.Result{}, nil, err
			}
			current = next
		}
		l.started = append(l.started, current)
		yielded := false
		result, actions, err := c.start(ctx, current, call, prompt+note, func() bool {
			yielded = l.instead(current) != nil
			return yielded
		})
		if call.Brief.Role().Writes() && len(actions) > 0 {
			note = agent.RestartNote
		}
		_, limited := errors.AsType[RateLimit](err)
		switch {
		case limited && yielded:
		case result.Stop == agent.LoggedOut && current != own:
			// A fallback that has run out of credit must not end a run that could wait.
			l.agents = slices.DeleteFunc(l.agents, func(a agent.Agent) bool { return a == current })
			current = own
		default:
			return result, actions, err
		}
	}
}
