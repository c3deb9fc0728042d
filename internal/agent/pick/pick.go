// Package pick turns the user's choice of an agent into its adapter.
package pick

import (
	"os/exec"
	"slices"

	"lead/internal/agent"
	"lead/internal/agent/acp"
	"lead/internal/agent/claude"
	"lead/internal/agent/codex"
	"lead/internal/agent/command"
	"lead/internal/agent/gemini"
	"lead/internal/agent/opencode"
	"lead/internal/config"
	"lead/internal/problem"
)

// Installed names the agent programs on PATH, the default first.
func Installed() []string {
	return slices.DeleteFunc([]string{"claude", "codex", "opencode", "gemini"}, func(program string) bool {
		_, err := exec.LookPath(program)
		return err != nil
	})
}

// Agent returns the chosen agent of the project at root. It may yet lack a
// login, which its Ready tells.
func Agent(root string, choice config.Agent) (agent.Agent, error) {
	switch {
	case choice.Name == "acp":
		return acp.New(root, choice.Command, choice.Model)
	case choice.Command != "":
		return command.New(root, choice.Command, choice.Model)
	case choice.Name == "":
		installed := Installed()
		if len(installed) == 0 {
			return nil, problem.Input("no agent was found: none of claude, codex, opencode and gemini is on PATH").
				Fix("npm install -g @anthropic-ai/claude-code   (or name any program with --agent-command)")
		}
		choice.Name = installed[0]
	}
	switch choice.Name {
	case "claude":
		return claude.New(choice.Model)
	case "glm":
		return claude.NewGLM(root, choice.Model)
	case "codex":
		return codex.New(choice.Model)
	case "opencode":
		return opencode.New(choice.Model)
	case "gemini":
		return gemini.New(choice.Model)
	default:
		return nil, problem.Input("there is no agent %q", choice.Name).Fix("--agent claude|codex|opencode|gemini|glm|acp")
	}
}
