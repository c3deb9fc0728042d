// Package crew puts a brief to an agent and returns its typed reply. It keeps
// the budget, the transcripts and the agents' part of the event log.
package crew

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"lead/internal/agent"
	"lead/internal/agent/pick"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/role"
	"lead/internal/spec"
)

// Options say what a crew works on.
type Options struct {
	// SpecID is given to agents as LEAD_SPEC, and may be empty.
	SpecID string
	// Spec is nil for work that has none yet.
	Spec *spec.Spec
	// Spent is what counts against the budget already.
	Spent Spend
	Emit  project.Emit
}

// Crew is the agents of one piece of work. It is safe for concurrent use.
type Crew struct {
	project *project.Project
	options Options
	budget  *budget
	// guidance is read once, so that every agent of a role gets the same rules.
	guidance func() role.Project

	mu     sync.Mutex
	agents map[config.Agent]agent.Agent
}

// New returns a crew that has started no agent yet.
func New(p *project.Project, o Options) *Crew {
	return &Crew{
		project:  p,
		options:  o,
		budget:   newBudget(p.Config, o.Spent),
		guidance: sync.OnceValue(func() role.Project { return readGuidance(p.Root, o.Spec) }),
		agents:   map[config.Agent]agent.Agent{},
	}
}

// readGuidance follows no link out of the project: what it reads goes to a model.
func readGuidance(dir string, s *spec.Spec) role.Project {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return role.Project{Spec: s}
	}
	defer root.Close()
	return role.ReadProject(root.FS(), s)
}

// Ready makes sure, at no cost in tokens, that the roles' agents are installed
// and logged in, and says who they are.
func (c *Crew) Ready(ctx context.Context, roles ...event.Role) (string, error) {
	var names, said []string
	for _, r := range roles {
		a, err := c.agentFor(ctx, c.project.Config.AgentFor(r))
		if err != nil {
			return "", err
		}
		if name := describe(a.Info()); !slices.Contains(names, name) {
			names, said = append(names, name), append(said, fmt.Sprintf("%s: %s", r, name))
		}
	}
	if len(names) == 1 {
		said = []string{"agent: " + names[0]}
	}
	// A fallback that cannot work is to be found now, and not in the night.
	for _, choice := range c.project.Config.Fallback {
		a, err := c.agentFor(ctx, choice)
		if err != nil {
			return "", fmt.Errorf("the fallback in %s: %w", config.FileName, err)
		}
		said = append(said, "fallback: "+describe(a.Info()))
	}
	return strings.Join(said, "; "), nil
}

func describe(info agent.Info) string {
	details := slices.DeleteFunc([]string{info.Model, info.Login}, func(s string) bool { return s == "" })
	if len(details) == 0 {
		return info.Name
	}
	return fmt.Sprintf("%s (%s)", info.Name, strings.Join(details, ", "))
}

func (c *Crew) agentFor(ctx context.Context, choice config.Agent) (agent.Agent, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a, ok := c.agents[choice]; ok {
		return a, nil
	}
	a, err := pick.Agent(c.project.Root, choice)
	if err != nil {
		return nil, err
	}
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	c.agents[choice] = a
	return a, nil
}
