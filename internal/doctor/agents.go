package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"lead/internal/agent/pick"
	"lead/internal/config"
	"lead/internal/text"
)

// loginTimeout keeps one agent program that hangs from holding up the report.
const loginTimeout = 30 * time.Second

// candidate is an agent to examine.
type candidate struct {
	choice config.Agent
	// use says what a run would call it for, and is empty if it would not.
	use string
}

// examineAgents looks at the agents that a run would call, and at any others
// that are installed.
func examineAgents(ctx context.Context, root string, cfg config.Config) []Finding {
	installed := pick.Installed()
	var candidates []candidate
	add := func(choice config.Agent, use string) {
		if choice.Name == "" && choice.Command == "" && len(installed) > 0 {
			choice.Name = installed[0]
		}
		if !slices.ContainsFunc(candidates, func(c candidate) bool { return c.choice.Name == choice.Name && c.choice.Command == choice.Command }) {
			candidates = append(candidates, candidate{choice, use})
		}
	}
	add(cfg.Agent, "the default")
	for _, role := range slices.Sorted(maps.Keys(cfg.Roles)) {
		add(cfg.AgentFor(role), "the "+string(role))
	}
	for _, choice := range cfg.Fallback {
		add(choice, "a fallback")
	}
	for _, name := range installed {
		add(config.Agent{Name: name}, "")
	}

	findings := make([]Finding, len(candidates))
	var group sync.WaitGroup
	for i, c := range candidates {
		group.Go(func() { findings[i] = c.examine(ctx, root) })
	}
	group.Wait()
	return findings
}

func (c candidate) examine(ctx context.Context, root string) Finding {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	program, err := pick.Agent(root, c.choice)
	f := finding(strings.TrimSpace("agent "+c.choice.Name), "", err)
	if err == nil {
		info := program.Info()
		f = finding("agent "+info.Name, text.WithDetail("ready ("+cmp.Or(c.use, "not in use")+")", info.Login), program.Ready(ctx))
		f.Guarantees = []Guarantee{
			{"has no tool that starts an agent or asks you", info.Seal},
			{"reports tokens while it works", info.LiveUsage},
			{"says when a rate limit ends", info.ResetTime},
			{"reports dollars", info.Cost},
		}
	}
	if f.Status == Failed && c.use == "" {
		f.Status = Warning
	}
	return f
}
