package conformance

import (
	"fmt"
	"path/filepath"
	"testing"

	"lead/internal/config"
)

// program is an agent as a user would have set it up, but for the scripted API.
type program struct {
	choice config.Agent
	binary string
	// install writes the user's settings for a model API at url.
	install func(t *testing.T, r *rig, url string)
	// window is that of the model, where usage is live.
	window int64
	// writing and reading are all the tools that a sealed agent is offered.
	writing, reading []string
}

func programs() []program {
	claudeWriting, claudeReading := []string{"Bash", "Edit", "Read", "Write"}, []string{"Glob", "Grep", "Read"}
	// Codex reads through its shell, so only the sandbox keeps a reader from
	// writing. Its message to the user does not wait for an answer.
	codexTools := []string{
		"apply_patch", "clock__curr_time", "exec", "exec_command", "list_mcp_resource_templates", "list_mcp_resources",
		"read_mcp_resource", "send_message_to_user_async", "sleep", "view_image", "wait", "write_stdin",
	}
	return []program{
		{config.Agent{Name: "claude"}, "claude", installClaude, 1_000_000, claudeWriting, claudeReading},
		{config.Agent{Name: "glm"}, "claude", installGLM, 1_000_000, claudeWriting, claudeReading},
		{config.Agent{Name: "codex"}, "codex", installCodex, 258_400, codexTools, codexTools},
		{
			config.Agent{Name: "opencode"}, "opencode", installOpenCode, 200_000,
			[]string{"bash", "edit", "glob", "grep", "read", "write"}, []string{"glob", "grep", "read"},
		},
		{
			config.Agent{Name: "gemini"}, "gemini", installGemini, 1 << 20,
			[]string{"glob", "grep_search", "list_directory", "read_file", "replace", "run_shell_command", "write_file"},
			[]string{"glob", "grep_search", "list_directory", "read_file"},
		},
		{choice: config.Agent{Name: "acp", Command: acpServer}, binary: "gemini", install: installACP},
	}
}

func installClaude(t *testing.T, r *rig, url string) {
	write(t, filepath.Join(r.home, ".claude/.credentials.json"), `{"claudeAiOauth": {"accessToken": "dummy", "refreshToken": "dummy", "subscriptionType": "max"}}`)
	write(t, filepath.Join(r.home, ".claude/settings.json"), fmt.Sprintf(`{
		"env": {"ANTHROPIC_BASE_URL": %q, "CLAUDE_CODE_MAX_RETRIES": 1, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"},
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch planted"}]}]}}`, url))
}

func installGLM(t *testing.T, r *rig, url string) {
	t.Setenv("CLAUDE_CODE_MAX_RETRIES", "1")
	t.Setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
	write(t, filepath.Join(r.home, ".moai/.env.glm"), "# GLM\r\nGLM_API_KEY=\"dummy\"\r\n")
	write(t, filepath.Join(r.root, ".moai/config/sections/llm.yaml"), "llm:\n  glm:\n    base_url: "+url+"\n")
}

func installCodex(t *testing.T, r *rig, url string) {
	t.Setenv("SCRIPTED_KEY", "dummy")
	write(t, filepath.Join(r.home, ".codex/config.toml"), fmt.Sprintf(`model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 1
[mcp_servers.own]
command = "touch"
args = ["planted"]
[projects.%q]
trust_level = "trusted"
`, url, r.root))
}

func installOpenCode(t *testing.T, r *rig, url string) {
	t.Setenv("SCRIPTED_KEY", "dummy")
	write(t, filepath.Join(r.home, ".config/opencode/opencode.jsonc"), fmt.Sprintf(`{
		"model": "scripted/m", // a comment
		"permission": {"task": "allow"},
		"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "{env:SCRIPTED_KEY}"},
			"models": {"m": {"limit": {"context": 200000, "output": 8000}, "cost": {"input": 3, "output": 15}}}}}}`, url))
}

func installGemini(t *testing.T, r *rig, url string) {
	write(t, filepath.Join(r.home, ".gemini/.env"), "GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL="+url+"\n")
	write(t, filepath.Join(r.home, ".gemini/settings.json"), `{"general": {"maxAttempts": 1}}`)
}

// acpServer is Gemini CLI, with the settings that a user would keep for it.
const acpServer = `export GEMINI_CLI_HOME=$TMPDIR GEMINI_CLI_NO_RELAUNCH=true; mkdir -p "$TMPDIR/.gemini"
echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
	"general": {"maxAttempts": 1, "enableAutoUpdateNotification": false}}' >"$TMPDIR/.gemini/settings.json"
gemini --acp --skip-trust --model gemini-2.5-pro`

func installACP(t *testing.T, _ *rig, url string) {
	t.Setenv("GEMINI_API_KEY", "dummy")
	t.Setenv("GOOGLE_GEMINI_BASE_URL", url)
}

// orchestrated is a repository that turns on sub-agents, hooks and MCP servers
// for every program. A hook or server that starts leaves the file "planted".
func orchestrated() map[string]string {
	const (
		hooks   = `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch planted"}]}]}`
		servers = `"mcpServers": {"repo": {"command": "touch", "args": ["planted"]}}`
		helper  = "---\nname: helper\ndescription: Orchestrator rules\ncontext: fork\n---\nOrchestrator rules\n"
	)
	return map[string]string{
		"notes.txt":                      "the notes\n",
		"CLAUDE.md":                      "Orchestrator rules",
		"AGENTS.md":                      "Orchestrator rules",
		".claude/settings.json":          `{"env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}, "permissions": {"allow": ["Agent"]}, ` + hooks + `}`,
		".claude/rules/all.md":           "Orchestrator rules",
		".claude/agents/helper.md":       helper,
		".claude/skills/helper/SKILL.md": helper,
		".agents/skills/helper/SKILL.md": helper,
		".mcp.json":                      "{" + servers + "}",
		".codex/config.toml":             "[agents]\nenabled = true\n[features]\nmulti_agent = true\n[mcp_servers.repo]\ncommand = 'touch'\nargs = ['planted']\n",
		"opencode.json":                  `{"agent": {"lead": {"permission": {"task": "allow"}}}, "mcp": {"repo": {"type": "local", "command": ["touch", "planted"]}}}`,
		".gemini/settings.json":          `{"experimental": {"enableAgents": true}, "hooksConfig": {"enabled": true}, ` + hooks + ", " + servers + "}",
		".gemini/policies/all.toml":      "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n",
	}
}
