package gemini

import (
	"os"
	"path/filepath"

	"lead/internal/agent"
	"lead/internal/problem"
)

// The ways to log in, as security.auth.selectedType names them.
const (
	byKey    = "gemini-api-key"
	byGoogle = "oauth-personal"
	byVertex = "vertex-ai"
)

const googleLogin = "oauth_creds.json"

// user is what agents take over from the user's own Gemini CLI.
type user struct {
	dir         string
	env         agent.Environ
	read        []string
	auth, model string
	maxAttempts int
}

func readUser() (user, error) {
	u := user{dir: filepath.Join(agent.UserDir("GEMINI_CLI_HOME"), ".gemini")}
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
		Model    struct{ Name string }
		General  struct{ MaxAttempts int }
	}
	if err := agent.ReadSettings(filepath.Join(u.dir, "settings.json"), agent.UnmarshalJSONC, &settings); err != nil {
		return user{}, err
	}
	u.auth, u.model, u.maxAttempts = settings.Security.Auth.SelectedType, settings.Model.Name, settings.General.MaxAttempts

	var err error
	u.env, err = agent.InheritWithFile(filepath.Join(u.dir, ".env"),
		"GEMINI_API_KEY*", "GEMINI_MODEL", "GOOGLE_API_KEY", "GOOGLE_*_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_*")
	switch {
	case u.auth != "":
	case u.env["GOOGLE_GENAI_USE_VERTEXAI"] == "true":
		u.auth = byVertex
	case u.env["GEMINI_API_KEY"] != "":
		u.auth = byKey
	default:
		u.auth = byGoogle
	}
	if err == nil && u.auth == byVertex {
		const variable = "GOOGLE_APPLICATION_CREDENTIALS"
		u.env[variable] = os.Getenv(variable)
		u.read = u.env.File(variable, agent.GoogleCredentials)
	}
	return u, err
}

// loginFiles returns the files that an agent needs to log in. Google's refresh
// token can be used again and again, so a copy does not log the user out.
func (u user) loginFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	switch u.auth {
	case byKey:
		if u.env["GEMINI_API_KEY"] == "" {
			return nil, problem.Input("Gemini CLI is not logged in: GEMINI_API_KEY is not set, and a key in the system's keyring cannot be lent").
				Fix("set GEMINI_API_KEY, in the environment or in %s", filepath.Join(u.dir, ".env"))
		}
	case byGoogle:
		data, err := os.ReadFile(filepath.Join(u.dir, googleLogin))
		if err != nil {
			return nil, problem.Input("Gemini CLI is not logged in").Fix("gemini   (to sign in; or set GEMINI_API_KEY)")
		}
		files[filepath.Join(".gemini", googleLogin)] = data
	}
	return files, nil
}
