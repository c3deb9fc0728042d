package config

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"lead/internal/event"
	"lead/internal/problem"
)

func loadText(t *testing.T, content string) (Config, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(root)
}

func TestFileReadsTheSameHoweverItWasSavedOrSpelled(t *testing.T) {
	t.Setenv("LEAD_STORE", "")
	const clean = `agent_command: ./에이전트.sh
mode: loop
attempts: 5
recon: false
agent_timeout: 1h30m
gates:
  - make lint
roles:
  peer:
    agent: codex
services:
  - start: ./db
    env: {Db_Port: 5432}
`
	want := Default()
	want.Agent.Command, want.Mode, want.Attempts, want.Recon = "./에이전트.sh", Loop, 5, false
	want.AgentTimeout, want.Gates = 90*time.Minute, []string{"make lint"}
	want.Roles = map[event.Role]Agent{event.Peer: {Name: "codex"}}
	want.Services = []Service{{Start: "./db", Env: map[string]string{"Db_Port": "5432"}}}

	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":         clean,
		"BOM and CRLF":  "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":        utf16,
		"two documents": "---\n" + strings.Replace(clean, "gates", "---\ngates", 1) + "---\n",
		"as flags":      strings.NewReplacer("agent_command", "--agent-command", "agent_timeout", "agent-timeout").Replace(clean),
		"other case":    strings.NewReplacer("agent_command", "agentCommand", "mode: loop", "MODE: Loop", "peer", "Peer", "codex", "Codex").Replace(clean),
		"loose values":  strings.NewReplacer(": 5\n", ": '5'\n", "false", "No", "1h30m", "1h 30m", "\n  - make", " make", "\n    agent:", "").Replace(clean),
	} {
		if got, err := loadText(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
}

func TestFileThatSetsNothingGivesTheDefaults(t *testing.T) {
	t.Setenv("LEAD_STORE", "")
	for _, content := range []string{"", "\uFEFF", "# nothing\n", "---\n", "gates:\nsandbox:\nattempts:\n"} {
		if got, err := loadText(t, content); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestFaultNamesItsLineAndTheFix(t *testing.T) {
	for content, want := range map[string]string{
		"mode: loop\natempts: 2":               "lead.yaml:2: atempts is not a setting\n  did you mean attempts?",
		"sandbox:\n  netwrk: false":            "lead.yaml:2: sandbox.netwrk is not a setting\n  did you mean network?",
		"sandbox:\n  frobnicate: 1":            "use one of: env, network, read, use, write",
		"sandbox: none":                        "lead.yaml:1: sandbox cannot be \"none\"\n  write lines of the form `key: value`, with keys from: env, network, read, use, write",
		"agent-command: a\nagent_command: b":   "lead.yaml:2: agent_command is already set on line 1",
		"attempts: many":                       "attempts cannot be \"many\"\n  write a whole number",
		"attempts: 2.5":                        "attempts cannot be \"2.5\"",
		"attempts: 0":                          "attempts cannot be 0\n  use 1 or more",
		"\nparallel: 6":                        "lead.yaml:2: parallel cannot be 6: at most 5",
		"agent_timeout: 30":                    "write a duration with a unit",
		"agent_timeout: 0":                     "every agent has a time limit",
		"budget: $20":                          "write a bare number",
		"budget: .nan":                         "budget cannot be NaN",
		"recon: maybe":                         "write true or false",
		"mode: pipeline":                       "MODE_PIPELINE_ONLY_UTILITY",
		"mode: teem":                           "(MODE_UNKNOWN)\n  did you mean team?",
		"agent: cluade":                        "did you mean claude?",
		"roles:\n  pear: codex":                "lead.yaml:2: roles.pear is not a role\n  did you mean peer?",
		"gates:\n  - ok\n  - ! grep -r TODO .": "lead.yaml:3: gates[2] starts with !",
		"gates:\n  - echo a: b":                "lead.yaml:2: gates[1] cannot be a set of keys",
		"slow: [e2e, '']":                      "slow[2] is empty",
		"services:\n  - name: db":              "lead.yaml:2: services[1] has no command that starts it",
		"- a\n- b":                             "lead.yaml:1: the file cannot be a list",
		"gates:\n\t- make":                     "lead.yaml is not YAML: line 2",
		"services: &a [*a]":                    "services[1] cannot be a list",
		"# " + strings.Repeat("x", maxFileSize) + "\n": "at most 64 KiB",
	} {
		_, err := loadText(t, content)
		if err == nil || !strings.Contains(err.Error(), want) || problem.KindOf(err) != problem.KindInput {
			t.Errorf("%.50q: got %v\nwant bad input that says %q", content, err, want)
		}
	}
}

func TestVariableOverridesTheStoreOfTheFile(t *testing.T) {
	t.Setenv("LEAD_STORE", "postgres:///mine")
	if c, err := loadText(t, "store: postgres:///ours"); err != nil || c.Store != "postgres:///mine" {
		t.Errorf("got %q, %v", c.Store, err)
	}
}

func TestValidateNamesTheFlag(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"--parallel cannot be 9":        func(c *Config) { c.Parallel = 9 },
		"--check-timeout cannot be -1s": func(c *Config) { c.CheckTimeout = -time.Second },
		"--budget cannot be +Inf":       func(c *Config) { c.Budget = math.Inf(1) },
		"MODE_PIPELINE_ONLY_UTILITY":    func(c *Config) { c.Mode = "pipeline" },
	} {
		c := Default()
		change(&c)
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRoleInheritsOnlyFromTheSameProgram(t *testing.T) {
	c := Config{Agent: Agent{Name: "claude", Model: "large"}, Roles: map[event.Role]Agent{
		event.Scout:   {Model: "small"},
		event.Binder:  {Name: "claude"},
		event.Peer:    {Name: "codex"},
		event.Auditor: {Command: "./audit"},
	}}
	for role, want := range map[event.Role]Agent{
		event.Author:  {Name: "claude", Model: "large"},
		event.Scout:   {Name: "claude", Model: "small"},
		event.Binder:  {Name: "claude", Model: "large"},
		event.Peer:    {Name: "codex"},
		event.Auditor: {Command: "./audit"},
	} {
		if got := c.AgentFor(role); got != want {
			t.Errorf("%s: got %+v, want %+v", role, got, want)
		}
	}
}

func FuzzParseAcceptsOnlyValidSettings(f *testing.F) {
	f.Add("roles: {peer: &a {model: x}, scout: *a}\ngates: [a, \"! b\"]\nservices: [{start: x, env: {A: 1}}]\nmax_wait: 1h")
	f.Fuzz(func(t *testing.T, source string) {
		if c, err := parse(source); err == nil && c.Validate() != nil {
			t.Errorf("accepted %+v", c)
		}
	})
}
