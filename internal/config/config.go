// Package config reads lead.yaml, the optional settings of a project.
package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/spec/naming"
)

// FileName is the settings file in a project's root.
const FileName = "lead.yaml"

// Config is lead.yaml with the defaults filled in and the flags laid over it.
type Config struct {
	// Agent is the choice for every role that Roles does not name.
	Agent Agent                `yaml:",inline"`
	Roles map[event.Role]Agent `yaml:"roles"`
	// Escalate lists the author's models from a milestone's second attempt on.
	Escalate []string `yaml:"escalate"`
	// Fallback lists the agents that carry on while another is rate limited.
	Fallback []Agent `yaml:"fallback"`

	Mode Mode `yaml:"mode"`
	// Attempts is the number of author calls for one milestone.
	Attempts int `yaml:"attempts"`
	// Parallel is the number of writers at once. Zero leaves it to the mode.
	Parallel int `yaml:"parallel"`
	// Recon allows scouts before the first milestone.
	Recon bool `yaml:"recon"`
	// Examine has an examiner write held-out tests at tiers M and L.
	Examine bool `yaml:"examine"`

	AgentTimeout time.Duration `yaml:"agent_timeout"`
	// CheckTimeout limits one check. Zero derives it from what the base took.
	CheckTimeout time.Duration `yaml:"check_timeout"`
	// StallTimeout ends an agent that shows no sign of work for this long.
	StallTimeout time.Duration `yaml:"stall_timeout"`
	// MaxWait is the longest wait for a rate limit to reset.
	MaxWait time.Duration `yaml:"max_wait"`
	// Budget is a run's spending limit in USD. Zero means DefaultBudget.
	Budget float64 `yaml:"budget"`
	// TokenBudget limits the tokens of agents that report no cost. Zero means
	// DefaultTokenBudget.
	TokenBudget int64 `yaml:"token_budget"`

	// Setup replaces the install step that lock files suggest.
	Setup    string    `yaml:"setup"`
	Services []Service `yaml:"services"`
	// Test runs the project's own tests. Empty means that the lead finds the command.
	Test TestCommand `yaml:"test"`
	// Gates must pass at every milestone.
	Gates []string `yaml:"gates"`
	// Format runs in the author's worktree before each snapshot.
	Format string `yaml:"format"`
	// Slow marks the checks that hold one of these texts: they run only on the
	// base and on the final commit.
	Slow               []string `yaml:"slow"`
	AllowKnownFailures bool     `yaml:"allow_known_failures"`
	// AllowSecrets names the files, as paths or globs, that may hold what looks like a secret.
	AllowSecrets []string `yaml:"allow_secrets"`

	Sandbox Sandbox `yaml:"sandbox"`
	// Notify runs when a run is done or blocked.
	Notify string `yaml:"notify"`
	// Store is the URL of a Postgres database. Empty means SQLite.
	Store string `yaml:"store"`
	// Remote is the git remote through which lanes on other machines share work.
	Remote string `yaml:"remote"`

	// BranchName is the name under which a run's branch is pushed. Empty means its own.
	BranchName naming.Branch `yaml:"branch_name"`
	// CommitMessage is also the form of a pull request's title. Empty means the lead's own.
	CommitMessage naming.Commit `yaml:"commit_message"`
	// PullRequests has the board open one for each finished card, and merge none itself.
	PullRequests bool `yaml:"pull_requests"`
	// PollInterval is how often the board reads each of those.
	PollInterval time.Duration `yaml:"poll_interval"`
}

// TestCommand is a shell line, or a word that turns the test gate off.
type TestCommand string

// Off reports whether the project's tests are not to be run as a gate.
func (t TestCommand) Off() bool {
	return slices.Contains([]string{"off", "false", "no", "none"}, strings.ToLower(strings.TrimSpace(string(t))))
}

// Agent chooses an agent program.
type Agent struct {
	// Name is claude, codex, opencode, gemini, glm or acp. Empty means the
	// first that is found on PATH.
	Name string `yaml:"agent"`
	// Command is a shell line: the agent itself, or with acp its server.
	Command string `yaml:"agent_command"`
	Model   string `yaml:"model"`
}

// Service is a server of which each worktree gets its own.
type Service struct {
	Name  string            `yaml:"name"`
	Start string            `yaml:"start"`
	Ready string            `yaml:"ready"`
	Stop  string            `yaml:"stop"`
	Env   map[string]string `yaml:"env"`
}

// Sandbox widens or narrows what agents and checks may do.
type Sandbox struct {
	// Use is bubblewrap, landlock, sandbox-exec or none. Empty means the best
	// that works here.
	Use     string `yaml:"use"`
	Network bool   `yaml:"network"`
	// Env names variables that pass although they look like credentials.
	Env   []string `yaml:"env"`
	Read  []string `yaml:"read"`
	Write []string `yaml:"write"`
}

// Mode is how a run treats failure and independent milestones.
type Mode string

// The modes that a run accepts.
const (
	Autopilot Mode = "autopilot"
	Loop      Mode = "loop"
	Team      Mode = "team"
)

// Limits that hold whatever the settings say, and defaults that zero stands for.
const (
	MaxParallel        = 5
	DefaultBudget      = 50.0
	DefaultTokenBudget = 100_000_000
)

// Default returns the settings of a project without lead.yaml.
func Default() Config {
	return Config{
		Mode:         Autopilot,
		Attempts:     3,
		Recon:        true,
		Examine:      true,
		AgentTimeout: time.Hour,
		StallTimeout: 15 * time.Minute,
		MaxWait:      6 * time.Hour,
		Sandbox:      Sandbox{Network: true},
		Remote:       "origin",
		PollInterval: time.Minute,
	}
}

// AgentFor returns the agent that plays role. A role that names another
// program inherits nothing, because a model's name means nothing to it.
func (c Config) AgentFor(role event.Role) Agent {
	own := c.Roles[role]
	if own.Command != "" || own.Name != "" && own.Name != c.Agent.Name {
		return own
	}
	inherited := c.Agent
	inherited.Model = cmp.Or(own.Model, inherited.Model)
	return inherited
}
