package claude

import (
	"cmp"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"lead/internal/agent"
	"lead/internal/problem"
)

const (
	glmURL   = "https://api.z.ai/api/anthropic"
	glmModel = "glm-5.3"
	// glmWindow is that of glmModel, which Claude Code takes to be smaller.
	glmWindow = "1000000"
)

// NewGLM returns Claude Code on the GLM backend, as MoAI's settings under root
// or the environment describe it. None of the user's Anthropic credentials reach it.
func NewGLM(root, model string) (*Agent, error) {
	program, err := locate()
	if err != nil {
		return nil, err
	}
	var settings struct {
		LLM struct {
			GLM struct {
				BaseURL string `yaml:"base_url"`
				Models  struct{ High, Medium, Low, Fable string }
			}
		}
	}
	if err := agent.ReadSettings(filepath.Join(root, ".moai/config/sections/llm.yaml"), yaml.Unmarshal, &settings); err != nil {
		return nil, err
	}
	glm := settings.LLM.GLM
	key, url, err := glmLogin(glm.BaseURL)
	if err != nil {
		return nil, err
	}
	high := cmp.Or(glm.Models.High, glmModel)
	model = cmp.Or(model, high)

	env := agent.Inherit(tuningVariables()...)
	env["ANTHROPIC_BASE_URL"], env["ANTHROPIC_AUTH_TOKEN"] = url, key
	env["ANTHROPIC_API_KEY"] = "" // in case sandbox.env lets it through
	env["ANTHROPIC_DEFAULT_OPUS_MODEL"] = high
	env["ANTHROPIC_DEFAULT_SONNET_MODEL"] = cmp.Or(glm.Models.Medium, high)
	env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = cmp.Or(glm.Models.Low, high)
	env["ANTHROPIC_DEFAULT_FABLE_MODEL"] = cmp.Or(glm.Models.Fable, high)
	env["CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"] = "1"
	env["API_TIMEOUT_MS"] = cmp.Or(env["API_TIMEOUT_MS"], "3000000")
	if model == glmModel {
		env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = cmp.Or(env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"], glmWindow)
	}
	l := login{env: env}
	return &Agent{program: program, login: l, info: agent.Info{
		Name: "glm", Model: model, Account: l.account(),
		Guarantees: agent.Guarantees{Seal: true, LiveUsage: true},
	}}, nil
}

// glmLogin returns the key, and the address that it belongs to.
func glmLogin(configuredURL string) (key, url string, err error) {
	env, err := agent.InheritWithFile(filepath.Join(os.Getenv("HOME"), ".moai/.env.glm"), "GLM_API_KEY", "Z_AI_API_KEY")
	if err != nil {
		return "", "", err
	}
	key = cmp.Or(env["GLM_API_KEY"], env["Z_AI_API_KEY"])
	// MoAI's launcher, and Z.ai's own guide, set this pair. With another key
	// beside them, they are the user's Anthropic gateway instead.
	if token, base := os.Getenv("ANTHROPIC_AUTH_TOKEN"), os.Getenv("ANTHROPIC_BASE_URL"); token != "" && base != "" && (key == "" || key == token) {
		return token, base, nil
	}
	if key == "" {
		return "", "", problem.Input("glm is not logged in: there is no key").Fix("set GLM_API_KEY, in the environment or in ~/.moai/.env.glm")
	}
	return key, cmp.Or(os.Getenv("GLM_BASE_URL"), configuredURL, glmURL), nil
}
