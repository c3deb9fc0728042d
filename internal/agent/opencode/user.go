package opencode

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"lead/internal/agent"
	"lead/internal/problem"
)

// user is what agents take over from the user's own OpenCode: providers and
// logins, and no agent, plugin, MCP server or permission.
type user struct {
	config struct {
		Model    string
		Provider map[string]json.RawMessage
		Enabled  []string `json:"enabled_providers"`
	}
	env      agent.Environ
	read     []string
	authFile string
	// catalog is OpenCode's cached list of models, which is large.
	catalog func() map[string]provider
}

type provider struct {
	Models map[string]struct{ Limit struct{ Context int64 } }
}

func readUser() (*user, error) {
	u := &user{env: agent.ModelKeys(), authFile: filepath.Join(agent.UserDir("XDG_DATA_HOME", ".local/share"), "opencode/auth.json")}
	dir := filepath.Join(agent.UserDir("XDG_CONFIG_HOME", ".config"), "opencode")
	for _, file := range []string{filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"), os.Getenv("OPENCODE_CONFIG")} {
		if err := agent.ReadSettings(file, agent.UnmarshalJSONC, &u.config); err != nil {
			return nil, err
		}
	}
	if content := os.Getenv("OPENCODE_CONFIG_CONTENT"); content != "" {
		if err := agent.UnmarshalJSONC([]byte(content), &u.config); err != nil {
			return nil, problem.Input("OPENCODE_CONFIG_CONTENT is not valid JSON: %w", err).Fix("mend it, or unset it")
		}
	}
	u.resolve(dir)

	catalogFile := filepath.Join(agent.UserDir("XDG_CACHE_HOME", ".cache"), "opencode/models.json")
	if _, err := os.Stat(catalogFile); err == nil {
		u.env["OPENCODE_MODELS_PATH"], u.read = catalogFile, append(u.read, catalogFile)
	}
	u.catalog = sync.OnceValue(func() (catalog map[string]provider) {
		_ = agent.ReadSettings(catalogFile, json.Unmarshal, &catalog) // then the window is unknown
		return catalog
	})
	return u, nil
}

// resolve lets agents have the variables and files that providers refer to.
func (u *user) resolve(configDir string) {
	reference := regexp.MustCompile(`\{(env|file):(~/)?([^}]+)\}`)
	for name, entry := range u.config.Provider {
		u.config.Provider[name] = reference.ReplaceAllFunc(entry, func(match []byte) []byte {
			parts := reference.FindStringSubmatch(string(match))
			target := parts[3]
			switch {
			case parts[1] == "env":
				u.env[target] = os.Getenv(target)
				return match
			case parts[2] != "":
				target = filepath.Join(os.Getenv("HOME"), target)
			case !filepath.IsAbs(target):
				target = filepath.Join(configDir, target)
			}
			u.read = append(u.read, target)
			return []byte("{file:" + target + "}")
		})
	}
}

// logins returns auth.json as agents get it: for one provider if that is known,
// and without the refresh tokens, which work only once.
func (u *user) logins(provider string) ([]byte, error) {
	logins := map[string]object{}
	if err := agent.ReadSettings(u.authFile, json.Unmarshal, &logins); err != nil {
		return nil, err
	}
	maps.DeleteFunc(logins, func(name string, _ object) bool { return provider != "" && name != provider })
	for name, login := range logins {
		// A login with no expiry, such as Copilot's, keeps a lasting token there.
		expires, _ := login["expires"].(float64)
		if expires == 0 {
			continue
		}
		login["refresh"] = ""
		if name == provider && time.UnixMilli(int64(expires)).Before(time.Now()) {
			return nil, problem.Input("OpenCode is not logged in: its login to %s has expired", name).Fix("opencode run hello   (renews it)")
		}
	}
	if len(logins) == 0 && len(u.config.Provider) == 0 && len(agent.ModelKeys()) == 0 && provider != "opencode" {
		return nil, problem.Input("OpenCode is not logged in to any provider").Fix("opencode auth login")
	}
	return json.Marshal(logins)
}

// window returns the size of a model's context window, or zero.
func (u *user) window(providerID, model string) int64 {
	var own provider
	_ = json.Unmarshal(u.config.Provider[providerID], &own) // absent for a built-in provider
	if size := own.Models[model].Limit.Context; size > 0 {
		return size
	}
	return u.catalog()[providerID].Models[model].Limit.Context
}
