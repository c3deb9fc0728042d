// Package codex runs OpenAI's Codex CLI.
package codex

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/agent"
)

// table is a table of config.toml.
type table = map[string]any

// Agent is Codex.
type Agent struct {
	info    agent.Info
	program string
	// settings are those of the user's that choose the model and the way to it.
	settings table
	env      agent.Environ
	shared   *agent.SharedLogin
}

// New returns Codex with the user's own provider and login.
func New(model string) (*Agent, error) {
	program, err := agent.Locate("codex", "@openai/codex")
	if err != nil {
		return nil, err
	}
	home := agent.UserDir("CODEX_HOME", ".codex")
	settings := table{}
	if err := agent.ReadSettings(filepath.Join(home, "config.toml"), toml.Unmarshal, &settings); err != nil {
		return nil, err
	}
	maps.DeleteFunc(settings, func(key string, _ any) bool {
		return !agent.Matches(key, []string{
			"model", "model_provider", "model_providers", "model_reasoning_*", "model_verbosity", "model_context_window",
			"service_tier", "openai_base_url", "chatgpt_base_url",
		})
	})
	if model != "" {
		settings["model"] = model
	}
	model, _ = settings["model"].(string)
	p := providerOf(settings)
	a := &Agent{program: program, settings: settings, env: agent.Inherit(p.variables()...)}
	a.shared = &agent.SharedLogin{File: authFile, Fetch: login{program: program, home: home, provider: p, env: a.env}.fetch}
	key := cmp.Or(p.EnvKey, "CODEX_API_KEY")
	a.info = agent.Info{
		Name: "codex", Model: model,
		Account:    agent.Account("codex", p.BaseURL, a.env[key]),
		Guarantees: agent.Guarantees{Seal: true, LiveUsage: true, ResetTime: true},
	}
	if a.env[key] != "" {
		a.info.Login = key
	}
	return a, nil
}

// Info describes the agent. Codex reports no cost.
func (a *Agent) Info() agent.Info { return a.info }

// leastVersion is the first whose settings can take away the tool that starts agents.
const leastVersion = "0.145.0"

// Ready reports a program that is too old, or a missing login.
func (a *Agent) Ready(ctx context.Context) error {
	if err := agent.NeedVersion(ctx, a.program, leastVersion, "@openai/codex"); err != nil {
		return err
	}
	_, err := a.shared.Current(ctx)
	return err
}

// Run runs `codex exec` once.
func (a *Agent) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	config, err := toml.Marshal(a.config(task))
	if err != nil {
		return agent.Result{}, err
	}
	state, err := agent.NewState(task, map[string][]byte{"config.toml": config})
	if err != nil {
		return agent.Result{}, err
	}
	defer state.Close()
	keepLogin, err := a.shared.Install(ctx, state)
	if err != nil {
		return agent.Result{Stop: agent.LoggedOut, Detail: err.Error()}, nil
	}
	call := agent.NewCall(task)
	s, r := &stream{call: call, running: map[string]bool{}}, &rollout{call: call}
	follow := state.Follow("sessions/*/*/*/rollout-*.jsonl", agent.Events(r.handle))
	exit, err := call.Run(ctx, agent.Process{
		// Codex's own sandbox fails inside Landlock, and exits with 0 all the same.
		Args:   []string{a.program, "exec", "--json", "--skip-git-repo-check", "--sandbox=danger-full-access", "-"},
		Env:    append(a.env.List(), "CODEX_HOME="+state.Path("."), "CODEX_SQLITE_HOME="+state.Path(".")),
		Stdin:  strings.NewReader(task.Prompt),
		Stdout: agent.Events(s.handle),
		Poll:   func() { follow(); keepLogin(false) },
	})
	if err != nil {
		return agent.Result{}, err
	}
	if s.verdict.Stop == agent.Crashed {
		s.verdict.Stop, s.verdict.ResetAt = r.failure(s.verdict.Detail)
	}
	return call.Conclude("codex", exit, s.verdict)
}

func (a *Agent) config(task agent.Task) table {
	off := table{"enabled": false}
	// A trusted project's own config would outrank this one.
	untrusted := table{"trust_level": "untrusted"}
	config := maps.Clone(a.settings)
	maps.Copy(config, table{
		"developer_instructions": task.Rules,
		"project_doc_max_bytes":  0, // Rules already hold AGENTS.md
		"projects":               table{task.Site.Dir: untrusted, task.Site.Tree.Top: untrusted},
		"approval_policy":        "never",
		"web_search":             "disabled",
		// A login shell would reset PATH, and with it the guard.
		"allow_login_shell":           false,
		"check_for_update_on_startup": false,
		"cli_auth_credentials_store":  "file",
		"agents":                      off,
		"analytics":                   off,
		"feedback":                    off,
		"skills":                      table{"include_instructions": false, "bundled": off},
		"tools":                       table{"experimental_request_user_input": off},
		"features": table{
			"apps": false, "goals": false, "hooks": false, "plugins": false, "multi_agent": false,
			"image_generation": false, "shell_snapshot": false, "unbounded_connection_retries": false,
		},
	})
	return config
}
