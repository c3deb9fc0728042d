package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/text"
)

// Environ is a set of environment variables.
type Environ map[string]string

// Inherit returns those of the lead's own variables that have a value and whose
// names match a pattern, such as OPENAI_*. A site withholds credentials, so an
// adapter has to ask for its program's own.
func Inherit(patterns ...string) Environ {
	env := Environ{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" && Matches(name, patterns) {
			env[name] = value
		}
	}
	return env
}

var assignment = text.Pattern(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^"'\s]+)`)

// InheritWithFile is Inherit, with a .env file for the variables that are not set.
func InheritWithFile(file string, patterns ...string) (Environ, error) {
	env := Environ{}
	err := ReadSettings(file, func(data []byte, _ any) error {
		for _, match := range assignment().FindAllStringSubmatch(string(data), -1) {
			if Matches(match[1], patterns) {
				env[match[1]] = match[2]
			}
		}
		return nil
	}, nil)
	maps.Copy(env, Inherit(patterns...))
	return env, err
}

// Matches reports whether a variable's name matches one of the patterns.
func Matches(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// List returns the variables as NAME=value, sorted.
func (e Environ) List() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

// Account names the account that some credentials stand for, without giving them away.
func Account(provider string, credentials ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(credentials, "\x00")))
	return provider + "-" + hex.EncodeToString(sum[:3])
}

// ModelKeys returns the variables by which agent programs commonly reach a
// model. Keys that open more than a model, such as a cloud's or a forge's, are
// not among them.
func ModelKeys() Environ {
	return Inherit("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_*", "CODEX_API_KEY", "AZURE_OPENAI_*",
		"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
		"OPENROUTER_API_KEY", "OPENCODE_API_KEY", "DEEPSEEK_API_KEY", "MISTRAL_API_KEY", "GROQ_API_KEY", "XAI_API_KEY",
		"CEREBRAS_API_KEY", "TOGETHER_API_KEY", "FIREWORKS_API_KEY", "MOONSHOT_API_KEY", "DASHSCOPE_API_KEY",
		"ZHIPU_API_KEY", "Z_AI_API_KEY", "GLM_API_KEY", "CURSOR_API_KEY", "AMP_API_KEY", "FACTORY_API_KEY")
}

// GoogleCredentials is where gcloud keeps a login, under the user's home.
const GoogleCredentials = ".config/gcloud/application_default_credentials.json"

// File points a variable at its default under the user's home, unless it is set,
// and returns the path for Process.Read. It does neither if there is no such file.
func (e Environ) File(variable, fallback string) []string {
	file := cmp.Or(e[variable], filepath.Join(os.Getenv("HOME"), fallback))
	if _, err := os.Stat(file); err != nil {
		return nil
	}
	e[variable] = file
	return []string{file}
}
