// Package command makes an agent of any program: the prompt goes to its stdin,
// and the tail of its stdout is the reply.
package command

import (
	"context"
	"io"
	"strings"

	"lead/internal/agent"
	"lead/internal/text"
)

// Agent is the shell line of --agent-command.
type Agent struct {
	root    string
	line    agent.ShellLine
	model   string
	account string
}

// New returns the agent of a shell line. The model reaches it in LEAD_MODEL.
func New(root, line, model string) (*Agent, error) {
	parsed, err := agent.ParseShellLine(root, line)
	if err != nil {
		return nil, err
	}
	return &Agent{root: root, line: parsed, model: model, account: agent.Account("command", line)}, nil
}

// Info promises nothing: the lead sees only what the program prints.
func (a *Agent) Info() agent.Info {
	return agent.Info{Name: "command", Model: a.model, Account: a.account}
}

// Ready reports a program that cannot be found.
func (a *Agent) Ready(context.Context) error { return a.line.Find(a.root) }

// Run runs the line once. Its exit status decides between Finished and Crashed.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	call := agent.NewCall(task)
	// Many programs print nothing until they end, so only the time limit applies.
	call.SetBusy(true)
	stdout := text.NewTail(agent.MaxReply)
	process := a.line.Process()
	process.Stdin, process.Stdout = strings.NewReader(task.WholePrompt()), io.MultiWriter(stdout, call)
	process.SameNetwork = true // it is not known to need a model
	if a.model != "" {
		process.Env = append(process.Env, "LEAD_MODEL="+a.model)
	}
	exit, err := call.Run(ctx, process)
	if err != nil {
		return agent.Result{}, err
	}
	result := agent.Result{Reply: stdout.String(), Stop: agent.Finished}
	if err := a.line.NotStarted(exit); err != nil && result.Reply == "" {
		return agent.Result{}, err
	}
	switch {
	case exit.Cancelled:
		result.Stop, result.Detail = agent.Interrupted, "interrupted"
	case exit.Status != 0:
		result.Stop, result.Detail = agent.Crashed, exit.String()
	}
	return result, nil
}
