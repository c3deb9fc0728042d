package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lead/internal/fakemodel"
	"lead/internal/text"
)

const pluginTools = "mcp__plugin_lead_lead__"

// The user's Claude Code orchestrates, and the lead's agents are Claude Code too.
func TestClaudeWithThePluginStartsARunAndResolvesABlocker(t *testing.T) {
	t.Parallel()
	const id = "SPEC-TWO-001"
	spec, patiently := toolArgs{"spec": id}, toolArgs{"spec": id, "seconds": 300}
	call := func(tool string, args toolArgs) fakemodel.Reply { return fakemodel.Call(pluginTools+tool, args) }
	firstSessionEnded := make(chan struct{})
	p := newClaudeProject(t, twoFiles(), func(r fakemodel.Request) fakemodel.Reply {
		done := fakemodel.Say(`{"status": "done"}`)
		// Claude Code loads a server's tools only when the model asks for them.
		query := "select:" + pluginTools + strings.Join([]string{"run", "wait", "blocker", "resolve"}, ","+pluginTools)
		steps := []fakemodel.Reply{fakemodel.Call("ToolSearch", toolArgs{"query": query})}
		switch orchestrates := slices.Contains(r.Tools, "ToolSearch"); {
		case orchestrates && strings.Contains(r.Prompt, "Never accept debt or sign off a criterion on your own"):
			steps = append(steps, call("run", spec))
		case orchestrates && strings.Contains(r.Prompt, "What needs me?"):
			steps = append(steps, call("wait", patiently), call("blocker", spec))
		case orchestrates:
			retry := toolArgs{"spec": id, "action": "retry", "note": "There is a second file"}
			steps = append(steps, call("resolve", retry), call("run", spec), call("wait", patiently))
		case strings.Contains(r.Prompt, "There is a second file"):
			return fakemodel.Steps(fakemodel.Shell("echo two >second.txt"), done)(r)
		default:
			select {
			case <-firstSessionEnded:
			case <-t.Context().Done():
			}
			// The check fails the author that sees a trace of the user's session.
			return fakemodel.Steps(fakemodel.Shell(`env | grep -e CLAUDE_PLUGIN -e CLAUDE_PROJECT_DIR || echo one >first.txt`), done)(r)
		}
		return fakemodel.Steps(append(steps, fakemodel.Say(strings.Join(r.Results, "\n")))...)(r)
	})
	// Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from its MCP servers, so this user has a key.
	p.env = append(p.env, "CLAUDE_CODE_OAUTH_TOKEN=", "ANTHROPIC_API_KEY=dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	if err := os.WriteFile(filepath.Join(p.repo, "lead.yaml"), []byte("attempts: 1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	marketplace, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	p.sh(0, fmt.Sprintf("cd %s && claude plugin validate . && claude plugin validate plugins/lead", text.ShellWord(marketplace)))
	p.sh(0, "claude plugin marketplace add "+text.ShellWord(marketplace)+" && claude plugin install lead@lead")

	// The command allows the tools that it needs, and the run outlives the session.
	p.sh(0, "claude -p '/lead:run "+id+"' </dev/null", "lead run is at work")
	close(firstSessionEnded)
	allowed := " --allowedTools " + strings.TrimSuffix(pluginTools, "__") + " </dev/null"
	p.sh(0, "claude -p 'What needs me?'"+allowed, id+" is blocked", `second\.txt`, "Accept it as debt")
	p.sh(0, "claude -p 'Have it try again: there is a second file.'"+allowed, id+" is done: 1 of 1 milestones folded; 1 PASS")
	p.sh(0, "lead audit "+id)
}
