// Package gemini runs Google's Gemini CLI.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"lead/internal/agent"
)

const (
	// defaultModel is an alias. With no model at all, Gemini CLI would make a
	// request to a routing model before each of the agent's.
	defaultModel = "pro"

	readingTools = `"read_file", "list_directory", "glob", "grep_search"`
	writingTools = readingTools + `, "write_file", "replace", "run_shell_command"`
	// policy takes every other tool out of the request, which no setting does.
	policy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = [%s]
decision = "allow"
priority = 950
`
)

// object is a JSON object of settings.json.
type object = map[string]any

// Agent is Gemini CLI.
type Agent struct {
	info    agent.Info
	program string
	user    user
}

// New returns Gemini CLI with the user's own login.
func New(model string) (*Agent, error) {
	program, err := agent.Locate("gemini", "@google/gemini-cli")
	if err != nil {
		return nil, err
	}
	u, err := readUser()
	if err != nil {
		return nil, err
	}
	return &Agent{program: program, user: u, info: agent.Info{
		Name:       "gemini",
		Model:      cmp.Or(model, u.env["GEMINI_MODEL"], u.model, defaultModel),
		Account:    agent.Account("gemini", u.auth, u.env["GEMINI_API_KEY"], u.env["GOOGLE_API_KEY"]),
		Login:      u.auth,
		Guarantees: agent.Guarantees{Seal: true, LiveUsage: true, ResetTime: true},
	}}, nil
}

// Info describes the agent. Gemini CLI reports no cost.
func (a *Agent) Info() agent.Info { return a.info }

// Ready reports a missing login.
func (a *Agent) Ready(context.Context) error {
	_, err := a.user.loginFiles()
	return err
}

// Run runs one headless session.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	files, err := a.user.loginFiles()
	if err != nil {
		return agent.Result{Stop: agent.LoggedOut, Detail: err.Error()}, nil
	}
	tools := readingTools
	if task.Role.Writes() {
		tools = writingTools
	}
	files["policy.toml"], files["rules.md"] = fmt.Appendf(nil, policy, tools), []byte(task.Rules)
	if files[".gemini/settings.json"], err = json.Marshal(a.settings()); err != nil {
		return agent.Result{}, err
	}
	state, err := agent.NewState(task, files)
	if err != nil {
		return agent.Result{}, err
	}
	defer state.Close()
	env := maps.Clone(a.user.env)
	maps.Copy(env, agent.Environ{
		"GEMINI_CLI_HOME": state.Path("."), "GEMINI_SYSTEM_MD": state.Path("rules.md"),
		"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_SANDBOX": "false", "NO_BROWSER": "true",
		// This variable, unlike --skip-trust, would load the repository's settings.
		"GEMINI_CLI_TRUST_WORKSPACE": "",
	})
	call := agent.NewCall(task)
	s := newStream(call)
	exit, err := call.Run(ctx, agent.Process{
		Args: []string{
			a.program, "--skip-trust", "--output-format=stream-json", "--approval-mode=yolo",
			"--policy=" + state.Path("policy.toml"), "--model=" + a.info.Model,
		},
		Env:    env.List(),
		Read:   a.user.read,
		Stdin:  strings.NewReader(task.Prompt),
		Stdout: agent.Events(s.handle),
		Log:    agent.Lines(s.logged),
		Poll:   state.Follow(".gemini/tmp/*/chats/session-*.jsonl", agent.Events(newChat(call).handle)),
	})
	if err != nil {
		return agent.Result{}, err
	}
	return call.Conclude("gemini", exit, s.judge(exit))
}

func (a *Agent) settings() object {
	off := object{"enabled": false}
	return object{
		"security": object{"auth": object{"selectedType": a.user.auth}},
		// Ten attempts would take minutes, unseen; the supervisor waits in the open.
		"general":      object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": cmp.Or(a.user.maxAttempts, 4)},
		"privacy":      object{"usageStatisticsEnabled": false},
		"hooksConfig":  off,
		"skills":       off,
		"experimental": object{"enableAgents": false},
		"advanced":     object{"ignoreLocalEnv": true},
		"context":      object{"includeDirectoryTree": false},
		// A full context is handed to a fresh agent instead of being compressed.
		"model": object{"compressionThreshold": 1},
		// A quiet test suite may run for long, and the agent's time limit still holds.
		"tools": object{"shell": object{"enableInteractiveShell": false, "inactivityTimeout": 3600}},
	}
}
