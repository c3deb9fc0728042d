package config

import (
	"slices"

	"lead/internal/event"
)

// AuthorFor returns the agent of one attempt at a milestone, counted from 1. own is
// the model that the milestone names, if any: Escalate goes on after it if it is listed.
func (c Config) AuthorFor(own string, attempt int) Agent {
	author := c.AgentFor(event.Author)
	later := c.Escalate
	if own != "" {
		author.Model, later = own, later[slices.Index(later, own)+1:]
	}
	if attempt > 1 && len(later) > 0 {
		author.Model = later[min(attempt-2, len(later)-1)]
	}
	return author
}

func fallbackFault(agents []Agent) *fault {
	for i, a := range agents {
		key := itemKey("fallback", i)
		if a.Name == "" && a.Command == "" {
			return &fault{key, "names no agent", "name another program, as in `fallback: codex`; the models of one account share its limit"}
		}
		if f := oneOf(key, a.Name, AgentNames()); f != nil {
			return f
		}
	}
	return nil
}
