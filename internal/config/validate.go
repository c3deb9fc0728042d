package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
)

// fault is what is wrong with one key.
type fault struct{ key, what, fix string }

func (f *fault) at(line int) error {
	return problem.Input("%s:%d: %s %s", FileName, line, cmp.Or(f.key, "the file"), f.what).Fix("%s", f.fix)
}

// AgentNames lists the values of Agent.Name.
func AgentNames() []string { return []string{"claude", "codex", "opencode", "gemini", "glm", "acp"} }

func sandboxNames() []string { return []string{"bubblewrap", "landlock", "sandbox-exec", "none"} }

func modeNames() []string { return []string{string(Autopilot), string(Loop), string(Team)} }

func roleNames() []string {
	return []string{string(event.Author), string(event.Peer), string(event.Scout), string(event.Binder), string(event.Examiner), string(event.Planner), string(event.Auditor)}
}

// Validate refuses values that no run could use. Load has done so for the
// file; call it again once the flags are laid over it.
func (c Config) Validate() error {
	f := c.firstFault()
	if f == nil {
		return nil
	}
	flag := strings.ReplaceAll(strings.TrimSuffix(f.key, ".use"), "_", "-")
	return problem.Input("--%s %s", flag, f.what).Fix("%s", f.fix)
}

func (c Config) firstFault() *fault {
	return cmp.Or(
		oneOf("agent", c.Agent.Name, AgentNames()),
		rolesFault(c.Roles),
		noBlanks("escalate", c.Escalate),
		fallbackFault(c.Fallback),
		formFault("branch_name", c.BranchName.Check(), `"feature/{ticket}-{slug}"`),
		formFault("commit_message", c.CommitMessage.Check(), `"{type}: {lower_title}"`),
		pollFault(c.PollInterval),
		modeFault(c.Mode),
		atLeast("attempts", int64(c.Attempts), 1),
		parallelFault(c.Parallel),
		timeLimit("agent_timeout", c.AgentTimeout),
		notNegative("check_timeout", c.CheckTimeout),
		timeLimit("stall_timeout", c.StallTimeout),
		notNegative("max_wait", c.MaxWait),
		budgetFault(c.Budget),
		atLeast("token_budget", c.TokenBudget, 0),
		servicesFault(c.Services),
		noBlanks("gates", c.Gates),
		noBlanks("slow", c.Slow),
		oneOf("sandbox.use", c.Sandbox.Use, sandboxNames()),
		noBlanks("sandbox.env", c.Sandbox.Env),
		noBlanks("sandbox.read", c.Sandbox.Read),
		noBlanks("sandbox.write", c.Sandbox.Write),
	)
}

func oneOf(key, value string, choices []string) *fault {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return &fault{key, fmt.Sprintf("cannot be %q", value), suggest(value, choices)}
}

func rolesFault(roles map[event.Role]Agent) *fault {
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		key := "roles." + string(role)
		if !slices.Contains(roleNames(), string(role)) {
			return &fault{key, "is not a role", suggest(string(role), roleNames())}
		}
		if f := oneOf(key, roles[role].Name, AgentNames()); f != nil {
			return f
		}
	}
	return nil
}

func formFault(key string, err error, example string) *fault {
	if err == nil {
		return nil
	}
	return &fault{key, err.Error(), "write a form such as " + example}
}

func pollFault(interval time.Duration) *fault {
	if interval >= time.Second {
		return nil
	}
	return &fault{"poll_interval", fmt.Sprintf("cannot be %s", interval), "use 1s or more"}
}

func modeFault(mode Mode) *fault {
	switch {
	case slices.Contains(modeNames(), string(mode)):
		return nil
	case mode == "pipeline":
		return &fault{"mode", "cannot be pipeline, which is for utility commands and not for a run (MODE_PIPELINE_ONLY_UTILITY)",
			"use one of: " + strings.Join(modeNames(), ", ")}
	default:
		return &fault{"mode", fmt.Sprintf("cannot be %q (MODE_UNKNOWN)", mode), suggest(string(mode), modeNames())}
	}
}

func atLeast(key string, value, least int64) *fault {
	if value >= least {
		return nil
	}
	return &fault{key, fmt.Sprintf("cannot be %d", value), fmt.Sprintf("use %d or more", least)}
}

func parallelFault(writers int) *fault {
	if 0 <= writers && writers <= MaxParallel {
		return nil
	}
	return &fault{"parallel", fmt.Sprintf("cannot be %d: at most %d agents write for one SPEC", writers, MaxParallel),
		fmt.Sprintf("use 1 to %d, or leave it to the mode", MaxParallel)}
}

func timeLimit(key string, limit time.Duration) *fault {
	if limit > 0 {
		return nil
	}
	return &fault{key, fmt.Sprintf("cannot be %s: every agent has a time limit", limit), "use a duration such as 30m"}
}

func notNegative(key string, limit time.Duration) *fault {
	if limit >= 0 {
		return nil
	}
	return &fault{key, fmt.Sprintf("cannot be %s", limit), "use a duration such as 30m"}
}

func budgetFault(usd float64) *fault {
	if usd >= 0 && !math.IsInf(usd, 0) {
		return nil
	}
	return &fault{"budget", fmt.Sprintf("cannot be %v", usd), "use an amount in USD, such as 20"}
}

func servicesFault(services []Service) *fault {
	for i, s := range services {
		key := itemKey("services", i)
		switch {
		case strings.TrimSpace(s.Start) == "":
			return &fault{key, "has no command that starts it", "add `start: COMMAND`"}
		case s.Name != "" && slices.ContainsFunc(services[:i], func(earlier Service) bool { return earlier.Name == s.Name }):
			return &fault{key, fmt.Sprintf("repeats the name %q", s.Name), "give each service its own name"}
		}
	}
	return nil
}

// noBlanks matters most for slow, where an empty text would match every check.
func noBlanks(key string, items []string) *fault {
	for i, item := range items {
		if strings.TrimSpace(item) == "" {
			return &fault{itemKey(key, i), "is empty", "fill it in or remove it"}
		}
	}
	return nil
}
