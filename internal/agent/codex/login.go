package codex

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/agent"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/wait"
)

const authFile = "auth.json"

// provider is the chosen entry of model_providers.
type provider struct {
	BaseURL     string            `toml:"base_url"`
	EnvKey      string            `toml:"env_key"`
	EnvHeaders  map[string]string `toml:"env_http_headers"`
	OpenAILogin bool              `toml:"requires_openai_auth"`
}

func providerOf(settings table) provider {
	name, _ := settings["model_provider"].(string)
	if name == "" || name == "openai" {
		return provider{OpenAILogin: true}
	}
	// An entry of the wrong shape is for Codex to complain of.
	var p provider
	providers, _ := settings["model_providers"].(table)
	if entry, ok := providers[name].(table); ok {
		data, _ := toml.Marshal(entry)
		_ = toml.Unmarshal(data, &p)
	}
	return p
}

// variables names what the provider reads from the environment.
func (p provider) variables() []string {
	names := append(slices.Collect(maps.Values(p.EnvHeaders)), p.EnvKey)
	if p.OpenAILogin {
		names = append(names, "CODEX_API_KEY", "OPENAI_*")
	}
	return names
}

// login is the user's login to Codex.
type login struct {
	program, home string
	provider      provider
	env           agent.Environ
}

// auth is auth.json.
type auth struct {
	Mode   string `json:"auth_mode,omitempty"`
	APIKey string `json:"OPENAI_API_KEY,omitempty"`
	Tokens *struct {
		ID      string `json:"id_token"`
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
		Account string `json:"account_id,omitempty"`
	} `json:"tokens,omitempty"`
	LastRefresh string `json:"last_refresh,omitempty"`
}

func (l login) fetch(ctx context.Context) (agent.Credential, error) {
	if key := l.provider.EnvKey; key != "" && l.env[key] == "" {
		return agent.Credential{}, problem.Input("Codex is not logged in: its provider takes a key from %s, which is not set", key).Fix("export %s=…", key)
	}
	if l.provider.EnvKey != "" || !l.provider.OpenAILogin || l.env["CODEX_API_KEY"] != "" {
		return agent.Credential{}, nil
	}
	credential, err := l.read()
	if err != nil || !credential.Expiring() {
		return credential, err
	}
	// Codex takes no lock for a renewal.
	unlock, err := wait.LockFolder(ctx, l.home, wait.Other, "waiting while another agent renews the login")
	if err != nil {
		return credential, err
	}
	defer unlock()
	if credential, err = l.read(); err != nil || !credential.Expiring() {
		return credential, err
	}
	_ = l.renew(ctx) // the new expiry tells how that went
	if credential, err = l.read(); err == nil && time.Until(credential.Expires) <= 0 {
		err = problem.Input("Codex is not logged in: its login has expired and could not be renewed").Fix("codex login")
	}
	return credential, err
}

// read returns auth.json without its refresh token.
func (l login) read() (agent.Credential, error) {
	var a auth
	var credential agent.Credential
	err := agent.ReadSettings(filepath.Join(l.home, authFile), json.Unmarshal, &a)
	switch {
	case err != nil:
		return credential, err
	case a.Tokens != nil:
		a.Tokens.Refresh, credential.Expires = "", expiry(a.Tokens.Access)
	case cmp.Or(a.APIKey, l.env["OPENAI_API_KEY"]) != "":
		a.APIKey = cmp.Or(a.APIKey, l.env["OPENAI_API_KEY"])
	default:
		return credential, problem.Input("Codex is not logged in: %s holds no login, and one in the system's keyring cannot be lent", filepath.Join(l.home, authFile)).
			Fix("codex login   (or set CODEX_API_KEY)")
	}
	credential.Data, err = json.Marshal(a)
	return credential, err
}

// expiry returns the end of a JSON Web Token, or zero.
func expiry(token string) time.Time {
	var claims struct{ Exp int64 }
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		if json.Unmarshal(payload, &claims) == nil && claims.Exp > 0 {
			return time.Unix(claims.Exp, 0)
		}
	}
	return time.Time{}
}

// renew has the user's own Codex renew its login. Only its server does so
// without calling a model.
func (l login) renew(ctx context.Context) error {
	server := sandbox.Trusted(ctx, l.program, "app-server", "--disable=plugins")
	server.Dir = "/" // outside any project
	stdin, err := server.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	fmt.Fprintln(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"lead","version":"1"}}}`)
	fmt.Fprintln(stdin, `{"method":"initialized"}`)
	fmt.Fprintln(stdin, `{"id":2,"method":"account/read","params":{"refreshToken":true}}`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var response struct{ ID int }
		if json.Unmarshal(lines.Bytes(), &response) == nil && response.ID == 2 {
			break
		}
	}
	_ = stdin.Close()
	return server.Wait()
}
