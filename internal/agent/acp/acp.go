// Package acp runs any agent that serves the Agent Client Protocol on stdio.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/problem"
)

// authRequired is the protocol's error code for a missing login.
const authRequired = -32000

// Agent is an ACP server, given as a shell line.
type Agent struct {
	root string
	line agent.ShellLine
	info agent.Info
}

// New returns the agent that the shell line serves.
func New(root, line, model string) (*Agent, error) {
	if line == "" {
		return nil, problem.Input("the acp agent needs the command that starts its server").Fix("--agent acp --agent-command 'gemini --acp'")
	}
	parsed, err := agent.ParseShellLine(root, line)
	if err != nil {
		return nil, err
	}
	return &Agent{root: root, line: parsed, info: agent.Info{Name: "acp", Model: model, Account: agent.Account("acp", line)}}, nil
}

// Info promises nothing: the protocol cannot remove a tool, and leaves usage,
// cost and the wording of errors to each server.
func (a *Agent) Info() agent.Info { return a.info }

// Ready reports a server that cannot be found. Its login shows only in use.
func (a *Agent) Ready(context.Context) error { return a.line.Find(a.root) }

// Run starts the server, holds one turn with it and ends it.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	stdin, toServer, err := os.Pipe()
	if err != nil {
		return agent.Result{}, err
	}
	defer stdin.Close()
	defer toServer.Close()
	fromServer, stdout := io.Pipe()

	call := agent.NewCall(task)
	c := newClient(call, task.Role)
	conn := sdk.NewConnection(c.handle, toServer, fromServer)
	conn.SetLogger(slog.New(slog.DiscardHandler))

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var verdict agent.Result
	var turn sync.WaitGroup
	turn.Go(func() {
		verdict = a.converse(ctx, conn, c, task)
		_ = fromServer.Close()
		if verdict.Stop != "" {
			stop()
		}
	})
	process := a.line.Process()
	// Passing on whole lines only keeps an endless one from filling memory. A
	// write fails only once the turn is over.
	process.Stdin, process.Stdout = stdin, agent.Lines(func(line []byte) { _, _ = stdout.Write(line) })
	exit, err := call.Run(ctx, process)
	_ = stdout.Close()
	_ = toServer.SetWriteDeadline(time.Now())
	turn.Wait()
	if err == nil && verdict.Stop == "" {
		err = a.line.NotStarted(exit)
	}
	if err != nil {
		return agent.Result{}, err
	}
	exit.Cancelled = exit.Cancelled && verdict.Stop == "" // a server is always ended once it has answered
	return call.Conclude("the ACP server", exit, verdict)
}

// converse returns the verdict of the turn, or none if the server went away.
func (a *Agent) converse(ctx context.Context, conn *sdk.Connection, c *client, task agent.Task) agent.Result {
	response, err := a.prompt(ctx, conn, task)
	if err != nil {
		select {
		case <-conn.Done():
			return agent.Result{}
		case <-ctx.Done():
			return agent.Result{}
		default:
			return failure(err)
		}
	}
	if u := response.Usage; u != nil {
		c.call.Update(func(p *agent.Progress) { p.Usage = tokens(u).Plus(event.Usage{USD: p.Usage.USD}) })
	}
	switch reply := c.endMessage(); response.StopReason {
	case sdk.StopReasonEndTurn:
		return agent.Result{Stop: agent.Finished, Reply: reply}
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		return agent.Result{Stop: agent.ContextFull, Detail: "the server ended the turn with " + string(response.StopReason)}
	default:
		return agent.Result{Stop: agent.Crashed, Detail: "the server ended the turn with " + string(response.StopReason)}
	}
}

func (a *Agent) prompt(ctx context.Context, conn *sdk.Connection, task agent.Task) (sdk.PromptResponse, error) {
	_, err := sdk.SendRequest[sdk.InitializeResponse](conn, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	session, err := sdk.SendRequest[sdk.NewSessionResponse](conn, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: task.Site.Dir, McpServers: []sdk.McpServer{}})
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	if a.info.Model != "" {
		if err := chooseModel(ctx, conn, session, a.info.Model); err != nil {
			return sdk.PromptResponse{}, err
		}
	}
	return sdk.SendRequest[sdk.PromptResponse](conn, ctx, sdk.AgentMethodSessionPrompt,
		sdk.PromptRequest{SessionId: session.SessionId, Prompt: []sdk.ContentBlock{sdk.TextBlock(task.WholePrompt())}})
}

func chooseModel(ctx context.Context, conn *sdk.Connection, session sdk.NewSessionResponse, model string) error {
	for _, option := range session.ConfigOptions {
		if s := option.Select; s != nil && s.Category != nil && *s.Category == sdk.SessionConfigOptionCategoryModel {
			choice := sdk.SetSessionConfigOptionValueId{SessionId: session.SessionId, ConfigId: s.Id, Value: sdk.SessionConfigValueId(model)}
			return conn.SendRequestNoResult(ctx, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{ValueId: &choice})
		}
	}
	return fmt.Errorf("it offers no choice of model: name %s in --agent-command instead of --model", model)
}

// failure reads an error's code, for which some servers use the HTTP status.
func failure(err error) agent.Result {
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return agent.Result{Stop: agent.Crashed, Detail: err.Error()}
	}
	result := agent.Result{Stop: agent.StopFor(refusal.Code), Detail: fmt.Sprintf("%s %s", refusal.Message, refusal.Data)}
	if refusal.Code == authRequired {
		result.Stop = agent.LoggedOut
	}
	return result
}

func tokens(u *sdk.Usage) event.Usage {
	count := func(n *int64) int64 {
		if n == nil {
			return 0
		}
		return *n
	}
	usage := event.Usage{Input: u.InputTokens, CacheRead: count(u.CachedReadTokens), CacheWrite: count(u.CachedWriteTokens), Output: u.OutputTokens + count(u.ThoughtTokens)}
	// Servers differ on whether input includes cached tokens. Their total tells.
	if cached := usage.CacheRead + usage.CacheWrite; usage.Tokens()-cached >= u.TotalTokens && usage.Input >= cached {
		usage.Input -= cached
	}
	return usage
}
