// Package agent is what the lead knows of a coding agent: one small interface,
// and a supervisor that holds every agent to the same limits. Each agent program
// has an adapter in a package below this one.
package agent

import (
	"context"
	"io"
	"time"

	"lead/internal/event"
	"lead/internal/site"
)

// Agent is an agent program. Its methods are safe for concurrent use.
type Agent interface {
	Info() Info
	// Ready reports a missing program or login. It spends no tokens.
	Ready(ctx context.Context) error
	// Run starts a fresh process and returns once all that it started is dead.
	// An error means that the agent could not be started: it did no work, and
	// calling it again would not help. Any other ending is a Result.
	Run(ctx context.Context, task Task) (Result, error)
}

// Info describes an agent without starting it.
type Info struct {
	Name string `json:"name"`
	// Model is empty when the choice is the program's.
	Model string `json:"model,omitempty"`
	// Account is equal for agents that share a rate limit. It holds no secret.
	Account string `json:"account"`
	// Login says which of the user's ways to pay is used, where the adapter knows.
	Login      string `json:"login,omitempty"`
	Guarantees `json:"guarantees"`
}

// Guarantees are what an adapter promises, and the conformance suite holds it to.
type Guarantees struct {
	// Seal: no request offers a tool that starts an agent or waits for the user.
	Seal bool `json:"seal"`
	// LiveUsage: tokens and the fill of the context window are known while the
	// agent works, so that it can be stopped in time.
	LiveUsage bool `json:"live_usage"`
	// ResetTime: a rate limit comes with the time at which it ends.
	ResetTime bool `json:"reset_time"`
	// Cost: usage includes dollars.
	Cost bool `json:"cost"`
}

// Task is one call of an agent.
type Task struct {
	Role event.Role
	Site *site.Site
	// Rules never change within a run. They are the system prompt where the
	// program has one, and otherwise stand before Prompt.
	Rules  string
	Prompt string
	// Env holds the LEAD_* variables.
	Env []string
	// BudgetUSD is what is left to spend. Zero means no limit.
	BudgetUSD float64
	// Transcript, if set, gets a readable account of the work, capped in size.
	Transcript io.Writer
	// Watch, if set, is told of every sign of life, one call at a time. It may
	// cancel the context: the Result still carries the usage.
	Watch func(Progress)
	// Yield, if set, is asked before each wait for the provider. If it says that
	// another agent can take the task, the call ends as it was turned away.
	Yield func() bool
}

// WholePrompt is the task for a program that takes no system prompt.
func (t Task) WholePrompt() string {
	if t.Rules == "" {
		return t.Prompt
	}
	return t.Rules + "\n\n" + t.Prompt
}

// Progress is how an agent stands. Action, WaitUntil and Refused are news, and
// are set only in the call that tells of them.
type Progress struct {
	// Action is one plain line on what the agent has just begun, or why it waits.
	Action string
	// Usage is the total so far.
	Usage event.Usage
	// Context is the number of tokens in the model's Window, as of the last step
	// after which the agent went on. Either is zero while unknown.
	Context, Window int64
	// Busy means that silence is no sign of a stall: a tool is running, or the
	// program never tells what it does.
	Busy bool
	// WaitUntil is the end of a wait for the provider that has just begun, be it
	// the supervisor's or a short one that the program makes by itself.
	WaitUntil time.Time
	// Refused is the command line of an agent that this one tried to start.
	Refused string
}

// Result is how a call ended.
type Result struct {
	// Reply is the final message, or the tail of stdout.
	Reply string
	Usage event.Usage
	Stop  Stop
	// Detail says in words why the agent stopped, unless it Finished.
	Detail string
	// ResetAt is when a rate limit ends, if the provider said.
	ResetAt time.Time
}
