// Package opencode runs OpenCode.
package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"lead/internal/agent"
)

// object is a JSON object of opencode.json.
type object = map[string]any

// Agent is OpenCode.
type Agent struct {
	info    agent.Info
	program string
	user    *user
}

// New returns OpenCode with the user's own providers and logins.
func New(model string) (*Agent, error) {
	program, err := agent.Locate("opencode", "opencode-ai")
	if err != nil {
		return nil, err
	}
	u, err := readUser()
	if err != nil {
		return nil, err
	}
	model = cmp.Or(model, u.config.Model)
	return &Agent{program: program, user: u, info: agent.Info{
		Name: "opencode", Model: model, Account: agent.Account("opencode", providerOf(model)),
		Guarantees: agent.Guarantees{Seal: true, LiveUsage: true, Cost: true},
	}}, nil
}

func providerOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}

// Info describes the agent. OpenCode keeps the time of a reset to itself.
func (a *Agent) Info() agent.Info { return a.info }

// leastVersion is the oldest that is known to have the flag --auto.
const leastVersion = "1.17.18"

// Ready reports a program that is too old, or a missing login.
func (a *Agent) Ready(ctx context.Context) error {
	if err := agent.NeedVersion(ctx, a.program, leastVersion, "opencode-ai"); err != nil {
		return err
	}
	_, err := a.user.logins(providerOf(a.info.Model))
	return err
}

// Run runs `opencode run` once.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	logins, err := a.user.logins(providerOf(a.info.Model))
	if err != nil {
		return agent.Result{Stop: agent.LoggedOut, Detail: err.Error()}, nil
	}
	config, err := json.Marshal(a.config(task))
	if err != nil {
		return agent.Result{}, err
	}
	state, err := agent.NewState(task, map[string][]byte{
		"config/opencode/opencode.json": config,
		"config/opencode/rules.md":      []byte(task.Rules),
		"data/opencode/auth.json":       logins,
		// Unless it finds these, each process downloads the library for plugins.
		"config/opencode/node_modules/.keep": nil,
		"config/opencode/package-lock.json":  []byte(`{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`),
	})
	if err != nil {
		return agent.Result{}, err
	}
	defer state.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := agent.NewCall(task)
	s := &session{call: call, window: a.user.window, abort: cancel}
	exit, err := call.Run(ctx, agent.Process{
		// Without a title, it would make a request for one.
		Args:   []string{a.program, "run", "--pure", "--auto", "--agent=lead", "--title=lead", "--format=json", "--print-logs", "--log-level=INFO"},
		Env:    a.env(state).List(),
		Read:   a.user.read,
		Stdin:  strings.NewReader(task.Prompt),
		Stdout: agent.Events(s.handle),
		Log:    agent.Lines(s.logged),
		Poll:   s.checkRetry,
	})
	if err != nil {
		return agent.Result{}, err
	}
	return call.Conclude("opencode", exit, s.judge(exit))
}

func (a *Agent) config(task agent.Task) object {
	// A tool that is denied is left out of the request. The first key sorts
	// first, which matters: the last rule to match wins.
	permission := object{"*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "external_directory": "allow"}
	if task.Role.Writes() {
		permission["edit"], permission["bash"] = "allow", "allow"
	}
	config := object{
		"autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
		// It can compact for ever without getting anywhere. A fresh agent goes on instead.
		"compaction": object{"auto": false},
		// In a file of their own, the rules' {env:…} and {file:…} stay text.
		"agent": object{"lead": object{"mode": "primary", "prompt": "{file:./rules.md}", "permission": permission}},
	}
	if a.info.Model != "" {
		config["model"] = a.info.Model
	}
	if len(a.user.config.Provider) > 0 {
		config["provider"] = a.user.config.Provider
	}
	if enabled := a.user.config.Enabled; enabled != nil {
		config["enabled_providers"] = enabled
	}
	return config
}

func (a *Agent) env(state *agent.State) agent.Environ {
	env := maps.Clone(a.user.env)
	maps.Copy(env, agent.Environ{
		"XDG_CONFIG_HOME": state.Path("config"), "XDG_DATA_HOME": state.Path("data"),
		"XDG_STATE_HOME": state.Path("state"), "XDG_CACHE_HOME": state.Path("cache"),
		"OPENCODE_DISABLE_PROJECT_CONFIG":  "1",
		"OPENCODE_DISABLE_CLAUDE_CODE":     "1",
		"OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
		"OPENCODE_DISABLE_AUTOUPDATE":      "1",
		"OPENCODE_DISABLE_MODELS_FETCH":    "1",
		// A test suite may run for long, and the agent's own time limit still holds.
		"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": "600000",
	})
	return env
}
