package event

import (
	"fmt"
	"time"
)

// The kinds of the events in an agent's life. Call ties them together.
const (
	KindAgentStarted  Kind = "agent.started"
	KindAgentWorked   Kind = "agent.worked"
	KindAgentWaiting  Kind = "agent.waiting"
	KindAgentFinished Kind = "agent.finished"
)

// AgentStarted says that a fresh agent got its prompt.
type AgentStarted struct {
	Call        string `json:"call"`
	Role        Role   `json:"role"`
	Agent       string `json:"agent"`
	Model       string `json:"model,omitempty"`
	Attempt     int    `json:"attempt,omitempty"`
	PromptBytes int    `json:"prompt_bytes"`
	// Transcript is a path below the repository's state folder.
	Transcript string `json:"transcript"`
}

func (AgentStarted) Kind() Kind { return KindAgentStarted }
func (a AgentStarted) Line() string {
	if a.Role == Author {
		return "" // Attempted has said so.
	}
	return string(a.Role) + " started"
}

// AgentWorked is what an agent is doing, and what it has used so far.
type AgentWorked struct {
	Call   string `json:"call"`
	Action string `json:"action,omitempty"`
	Usage  Usage  `json:"usage"`
	// Context is the number of tokens in a window of size Window.
	Context int64 `json:"context,omitempty"`
	Window  int64 `json:"window,omitempty"`
}

func (AgentWorked) Kind() Kind   { return KindAgentWorked }
func (AgentWorked) Line() string { return "" }

// AgentWaiting says that an agent waits for its account's rate limit to reset.
type AgentWaiting struct {
	Call  string    `json:"call"`
	Until time.Time `json:"until"`
}

func (AgentWaiting) Kind() Kind { return KindAgentWaiting }
func (a AgentWaiting) Line() string {
	return "rate limited; waiting until " + a.Until.Local().Format("15:04:05 MST") + ", which uses no attempt"
}

// AgentFinished says that an agent and all that it started have ended.
type AgentFinished struct {
	Call  string        `json:"call"`
	Role  Role          `json:"role"`
	Usage Usage         `json:"usage"`
	Took  time.Duration `json:"took_ns"`
	// Outcome completes the sentence "the author …".
	Outcome string `json:"outcome"`
	Context int64  `json:"context,omitempty"`
	Window  int64  `json:"window,omitempty"`
}

func (AgentFinished) Kind() Kind { return KindAgentFinished }
func (a AgentFinished) Line() string {
	line := fmt.Sprintf("%s %s after %s", a.Role, a.Outcome, a.Took.Round(100*time.Millisecond))
	if a.Usage.Tokens() > 0 {
		line += " (" + a.Usage.String() + ")"
	}
	return line
}
