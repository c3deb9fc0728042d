package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/text"
)

const (
	// keyFile holds an API key in a state folder, where a helper prints it.
	keyFile = "api-key"
	// helperLife is how long Claude Code itself trusts an apiKeyHelper's answer.
	helperLife = 5 * time.Minute
)

// subscription is the kind of login that is told when its limit resets.
const subscription = "subscription"

// login is how agents reach the model.
type login struct {
	// kind names it for the user.
	kind string
	env  agent.Environ
	read []string
	// shared is nil when env is enough.
	shared *agent.SharedLogin
}

func (l login) account() string {
	return agent.Account("claude", l.env["ANTHROPIC_BASE_URL"], l.env["ANTHROPIC_AUTH_TOKEN"], l.env["ANTHROPIC_API_KEY"], l.env["CLAUDE_CODE_OAUTH_TOKEN"])
}

func (l login) args(state *agent.State) []string {
	if l.shared == nil || l.shared.File != keyFile {
		return nil
	}
	settings, _ := json.Marshal(object{"apiKeyHelper": "cat " + text.ShellWord(state.Path(keyFile))})
	return []string{"--settings=" + string(settings)}
}

// user is what agents take over from the user's own Claude Code: the way to the
// model, and nothing that changes what the model is told or can do.
type user struct {
	dir           string
	env           agent.Environ
	model, helper string
}

// tuningVariables are those that suit any provider.
func tuningVariables() []string {
	return []string{
		"API_TIMEOUT_MS", "MAX_THINKING_TOKENS", "DISABLE_PROMPT_CACHING*", "BASH_*_TIMEOUT_MS",
		"CLAUDE_CODE_MAX_RETRIES", "CLAUDE_CODE_MAX_*_TOKENS", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_DISABLE_1M_CONTEXT",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "CLAUDE_CODE_CLIENT_*", "NODE_EXTRA_CA_CERTS", "*_PROXY", "*_proxy",
	}
}

func readUser() (user, error) {
	u := user{dir: agent.UserDir("CLAUDE_CONFIG_DIR", ".claude")}
	var settings struct {
		Env                              map[string]json.RawMessage
		Model, APIKeyHelper, EffortLevel string
	}
	if err := agent.ReadSettings(filepath.Join(u.dir, "settings.json"), agent.UnmarshalJSONC, &settings); err != nil {
		return user{}, err
	}
	u.model, u.helper = settings.Model, settings.APIKeyHelper
	all := agent.Inherit("*")
	if settings.EffortLevel != "" {
		all["CLAUDE_CODE_EFFORT_LEVEL"] = cmp.Or(all["CLAUDE_CODE_EFFORT_LEVEL"], settings.EffortLevel)
	}
	for name, raw := range settings.Env {
		value := string(raw) // people also write numbers and booleans here
		_ = json.Unmarshal(raw, &value)
		all[name] = value
	}
	wanted := append(tuningVariables(), "ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_SKIP_*_AUTH")
	for _, c := range clouds() {
		if c.chosen(all) {
			wanted = slices.Concat(wanted, c.variables, []string{c.switchedBy})
		}
	}
	maps.DeleteFunc(all, func(name, value string) bool { return value == "" || !agent.Matches(name, wanted) })
	u.env = all
	return u, nil
}

// login follows Claude Code's own order of precedence.
func (u user) login(program string) login {
	l := login{env: maps.Clone(u.env)}
	for _, c := range clouds() {
		if c.chosen(u.env) {
			l.kind = c.switchedBy
			c.addCredentials(&l)
			return l
		}
	}
	switch {
	case u.env["ANTHROPIC_AUTH_TOKEN"] != "":
		l.kind = "ANTHROPIC_AUTH_TOKEN"
	case u.env["ANTHROPIC_API_KEY"] != "":
		l.kind = "ANTHROPIC_API_KEY"
	case u.helper != "":
		l.kind, l.shared = "apiKeyHelper", &agent.SharedLogin{File: keyFile, Fetch: u.runHelper}
	case u.env["CLAUDE_CODE_OAUTH_TOKEN"] != "":
		l.kind = subscription
	default:
		stored := storedLogin{program: program, dir: u.dir}
		if key := stored.consoleKey(); key != "" {
			l.kind, l.env["ANTHROPIC_API_KEY"] = "Console login", key
			break
		}
		l.kind, l.shared = subscription, &agent.SharedLogin{File: credentialsFile, Fetch: stored.fetch}
	}
	return l
}

// runHelper runs the user's apiKeyHelper outside the sandbox, where its vault is.
func (u user) runHelper(ctx context.Context) (agent.Credential, error) {
	var stderr strings.Builder
	helper := sandbox.Trusted(ctx, "sh", "-c", u.helper)
	helper.Dir, helper.Env, helper.Stderr = u.dir, append(os.Environ(), u.env.List()...), &stderr
	key, err := helper.Output()
	if key = bytes.TrimSpace(key); err != nil || len(key) == 0 {
		return agent.Credential{}, problem.Input("Claude Code is not logged in: the apiKeyHelper in %s gave no key: %s",
			filepath.Join(u.dir, "settings.json"), text.Line(stderr.String(), 300)).Fix("mend it, or set ANTHROPIC_API_KEY")
	}
	return agent.Credential{Data: key, Expires: time.Now().Add(helperLife + agent.RenewWithin)}, nil
}

// cloud is a provider that has credentials of its own kind.
type cloud struct {
	switchedBy string
	variables  []string
	// files maps a variable that names a credentials file to its default under
	// the user's home.
	files map[string]string
}

func clouds() []cloud {
	return []cloud{
		{"CLAUDE_CODE_USE_BEDROCK", []string{"AWS_*"}, map[string]string{"AWS_CONFIG_FILE": ".aws/config", "AWS_SHARED_CREDENTIALS_FILE": ".aws/credentials"}},
		{
			"CLAUDE_CODE_USE_VERTEX",
			[]string{"CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT"},
			map[string]string{"GOOGLE_APPLICATION_CREDENTIALS": agent.GoogleCredentials},
		},
		{"CLAUDE_CODE_USE_FOUNDRY", []string{"AZURE_*"}, nil},
	}
}

func (c cloud) chosen(env agent.Environ) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(env[c.switchedBy]))
}

func (c cloud) addCredentials(l *login) {
	for variable, fallback := range c.files {
		l.read = append(l.read, l.env.File(variable, fallback)...)
	}
}
