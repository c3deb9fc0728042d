// Package claude runs Claude Code, on Anthropic's models or on GLM's.
package claude

import (
	"cmp"
	"context"
	"maps"
	"os"
	"strconv"

	"lead/internal/agent"
)

// The lists given to --tools, which is the only flag that takes every other
// tool out of the request. An author searches with its shell: Grep and Glob
// would add 4 KB to each of its requests.
const (
	writingTools = "Read,Write,Edit,Bash"
	readingTools = "Read,Grep,Glob"
)

const rulesFile = "rules.md"

// Agent is Claude Code.
type Agent struct {
	info    agent.Info
	program string
	login   login
}

// New returns Claude Code with the user's own provider and login.
func New(model string) (*Agent, error) {
	program, err := locate()
	if err != nil {
		return nil, err
	}
	user, err := readUser()
	if err != nil {
		return nil, err
	}
	login := user.login(program)
	return &Agent{program: program, login: login, info: agent.Info{
		Name:       "claude",
		Model:      cmp.Or(model, user.env["ANTHROPIC_MODEL"], user.model),
		Account:    login.account(),
		Login:      login.kind,
		Guarantees: agent.Guarantees{Seal: true, LiveUsage: true, ResetTime: login.kind == subscription, Cost: true},
	}}, nil
}

func locate() (string, error) { return agent.Locate("claude", "@anthropic-ai/claude-code") }

// Info describes the agent.
func (a *Agent) Info() agent.Info { return a.info }

// Ready reports a missing login.
func (a *Agent) Ready(ctx context.Context) error {
	if a.login.shared == nil {
		return nil
	}
	_, err := a.login.shared.Current(ctx)
	return err
}

// Run holds one conversation over Claude Code's stream-json protocol.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	state, err := agent.NewState(task, map[string][]byte{rulesFile: []byte(task.Rules)})
	if err != nil {
		return agent.Result{}, err
	}
	defer state.Close()
	keepLogin := func(bool) {}
	if a.login.shared != nil {
		if keepLogin, err = a.login.shared.Install(ctx, state); err != nil {
			return agent.Result{Stop: agent.LoggedOut, Detail: err.Error()}, nil
		}
	}
	stdin, input, err := os.Pipe()
	if err != nil {
		return agent.Result{}, err
	}
	defer stdin.Close()
	defer input.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := agent.NewCall(task)
	s := &session{
		call: call, input: input, priced: a.info.Cost, sandboxed: task.Site.Sandboxed(),
		keepLogin: keepLogin, abort: cancel, running: map[string]bool{},
	}
	go s.prompt(task.Prompt)
	exit, err := call.Run(ctx, agent.Process{
		Args:   a.args(task, state),
		Env:    a.env(state).List(),
		Read:   a.login.read,
		Stdin:  stdin,
		Stdout: agent.Events(s.handle),
		Poll:   func() { keepLogin(false) },
	})
	if err != nil {
		return agent.Result{}, err
	}
	return call.Conclude(a.info.Name, exit, s.verdict)
}

func (a *Agent) args(task agent.Task, state *agent.State) []string {
	tools := readingTools
	if task.Role.Writes() {
		tools = writingTools
	}
	args := []string{
		a.program, "--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		// Deltas are the sign of life in a long reply, and hold the true output count.
		"--include-partial-messages",
		"--system-prompt-file=" + state.Path(rulesFile),
		"--tools=" + tools, "--allowedTools=" + tools,
		"--permission-mode=acceptEdits", "--permission-prompt-tool=stdio",
		// No settings, hooks, CLAUDE.md, MCP servers or skills, whoever's they are.
		"--setting-sources=", "--strict-mcp-config", "--disable-slash-commands",
		"--no-session-persistence",
	}
	if a.info.Model != "" {
		args = append(args, "--model="+a.info.Model)
	}
	if task.BudgetUSD > 0 && a.info.Cost {
		args = append(args, "--max-budget-usd="+strconv.FormatFloat(task.BudgetUSD, 'f', -1, 64))
	}
	return append(args, a.login.args(state)...)
}

func (a *Agent) env(state *agent.State) agent.Environ {
	// A test suite may run for long, and the agent's own time limit still holds.
	env := agent.Environ{"BASH_DEFAULT_TIMEOUT_MS": "600000", "BASH_MAX_TIMEOUT_MS": "3600000"}
	maps.Copy(env, a.login.env)
	maps.Copy(env, agent.Environ{
		"CLAUDE_CONFIG_DIR":  state.Path("."),
		"CLAUDE_CODE_TMPDIR": state.Path("."),
		// A full context is handed to a fresh agent instead.
		"DISABLE_COMPACT": "1",
		// A background task would keep the process alive after its reply.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		// An @name in a SPEC is text, not a file to attach.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
		// These keep requests small, few, and alike from one agent to the next.
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY":           "1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS":            "1",
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS":      "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC":  "1",
		"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
		"ENABLE_TOOL_SEARCH":                        "false",
	})
	return env
}
