package codex

import (
	"encoding/json"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
)

// stream follows the stdout of `codex exec --json`.
type stream struct {
	call    *agent.Call
	running map[string]bool // commands, by id
	message string
	verdict agent.Result
}

type streamEvent struct {
	Type    string
	Message string
	Item    struct {
		ID, Type, Text, Command string
		Output                  string `json:"aggregated_output"`
		Changes                 []struct{ Path string }
	}
	Usage tokens
	Error struct{ Message string }
}

type tokens struct {
	// Input includes both kinds of cached tokens, and Output includes reasoning.
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// raise takes t as the total, unless that is already higher: after an overflow
// Codex starts counting again.
func (t tokens) raise(p *agent.Progress) {
	if t.Input+t.Output > p.Usage.Tokens() {
		p.Usage = event.Usage{Input: t.Input - t.CacheRead - t.CacheWrite, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite, Output: t.Output}
	}
}

func (s *stream) handle(e streamEvent) {
	switch item := e.Item; e.Type + " " + item.Type {
	case "item.started command_execution":
		s.running[item.ID] = true
		s.call.ToolBegan("Run", item.Command)
	case "item.completed command_execution":
		delete(s.running, item.ID)
		s.call.ToolPrinted(item.Output)
	case "item.completed file_change":
		for _, change := range item.Changes {
			s.call.ToolBegan("Edit", change.Path)
		}
	case "item.completed agent_message":
		s.message = item.Text
		s.call.Said(item.Text)
	case "error ":
		s.call.Said(e.Message) // a retry, not the end
	case "turn.completed ":
		s.call.Update(e.Usage.raise)
		s.verdict = agent.Result{Stop: agent.Finished, Reply: s.message}
	case "turn.failed ":
		s.verdict = agent.Result{Stop: agent.Crashed, Detail: e.Error.Message}
	}
	s.call.SetBusy(len(s.running) > 0)
}

// rollout follows the session file, the only place where Codex tells its usage
// as it goes, and the kind of a failure.
type rollout struct {
	call *agent.Call
	// answered is set while the last item is a message, which may be the final one.
	answered bool
	fault    json.RawMessage
	resetAt  time.Time
}

type rolloutLine struct {
	Type    string
	Payload struct {
		Type string
		Item struct{ Type string }
		Info *struct {
			Total  tokens `json:"total_token_usage"`
			Last   tokens `json:"last_token_usage"`
			Window int64  `json:"model_context_window"`
		}
		Limits *struct{ Primary, Secondary limitWindow } `json:"rate_limits"`
		Error  struct {
			Info json.RawMessage `json:"codex_error_info"`
		}
	}
}

type limitWindow struct {
	UsedPercent float64 `json:"used_percent"`
	ResetsAt    int64   `json:"resets_at"`
}

func (r *rollout) handle(line rolloutLine) {
	if line.Type != "event_msg" {
		return
	}
	switch e := line.Payload; e.Type {
	case "item_completed":
		r.answered = e.Item.Type == "AgentMessage"
	case "task_complete":
		r.fault = e.Error.Info
	case "token_count":
		if e.Limits != nil {
			r.resetAt = lastReset(e.Limits.Primary, e.Limits.Secondary)
		}
		if e.Info == nil {
			return
		}
		r.call.Update(func(p *agent.Progress) {
			e.Info.Total.raise(p)
			if !r.answered {
				p.Context, p.Window = e.Info.Last.Input+e.Info.Last.Output, e.Info.Window
			}
		})
	}
}

// lastReset is when every window that is used up has reset.
func lastReset(windows ...limitWindow) (last time.Time) {
	for _, w := range windows {
		if at := time.Unix(w.ResetsAt, 0); w.UsedPercent >= 100 && at.After(last) {
			last = at
		}
	}
	return last
}

// failure names the failure of a turn. Its kind is a word, or an object of one
// key with an HTTP status in it.
func (r *rollout) failure(message string) (agent.Stop, time.Time) {
	var word string
	_ = json.Unmarshal(r.fault, &word)
	switch {
	case word == "unauthorized", strings.HasPrefix(message, "Quota exceeded"):
		return agent.LoggedOut, time.Time{}
	case word == "usage_limit_exceeded", word == "rate_limit_exceeded":
		return agent.RateLimited, r.resetAt
	case word == "context_window_exceeded":
		return agent.ContextFull, time.Time{}
	case word == "server_overloaded", word == "internal_server_error", strings.HasPrefix(message, "stream disconnected"):
		return agent.Overloaded, time.Time{}
	}
	var kinds map[string]struct {
		Status int `json:"http_status_code"`
	}
	_ = json.Unmarshal(r.fault, &kinds)
	for _, kind := range kinds {
		if kind.Status == 0 { // no connection
			return agent.Overloaded, time.Time{}
		}
		return agent.StopFor(kind.Status), time.Time{}
	}
	return agent.Crashed, time.Time{}
}
