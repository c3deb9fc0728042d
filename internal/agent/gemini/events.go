package gemini

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/text"
)

const (
	geminiWindow = 1 << 20
	gemmaWindow  = 256_000
	// exitLoginFailed is Gemini CLI's own status for a login that it cannot use.
	exitLoginFailed = 41
)

// stream follows the stdout of --output-format stream-json.
type stream struct {
	call    *agent.Call
	running map[string]bool // tool calls, by id
	// message is what the model has written since its last tool call.
	message *text.Tail
	// warning is the last error that did not end the session by itself.
	warning string
	result  *streamEvent
}

type streamEvent struct {
	Type, Role, Content, Output, Status, Message string

	Tool       string `json:"tool_name"`
	ToolID     string `json:"tool_id"`
	Parameters struct {
		Command, Pattern string
		FilePath         string `json:"file_path"`
		DirPath          string `json:"dir_path"`
	}
	Error struct{ Message string }
}

func newStream(call *agent.Call) *stream {
	return &stream{call: call, running: map[string]bool{}, message: text.NewTail(agent.MaxReply)}
}

func (s *stream) handle(e streamEvent) {
	switch e.Type {
	case "message":
		if e.Role == "assistant" {
			_, _ = s.message.Write([]byte(e.Content))
		}
	case "tool_use":
		s.call.Said(s.message.String())
		s.message = text.NewTail(agent.MaxReply)
		s.running[e.ToolID] = true
		s.call.ToolBegan(e.Tool, cmp.Or(e.Parameters.Command, e.Parameters.FilePath, e.Parameters.Pattern, e.Parameters.DirPath))
	case "tool_result":
		delete(s.running, e.ToolID)
		s.call.ToolPrinted(cmp.Or(e.Error.Message, e.Output))
	case "error":
		s.warning = e.Message
	case "result":
		s.call.Said(s.message.String())
		s.result = &e
	}
	s.call.SetBusy(len(s.running) > 0)
}

// logged reads stderr, the only place where Gemini CLI tells of a retry.
func (s *stream) logged(line []byte) {
	_, _ = s.call.Write(line)
	if _, rest, ok := bytes.Cut(line, []byte(". Retrying after ")); ok {
		delay, _, _ := strings.Cut(string(rest), "...")
		if wait, err := time.ParseDuration(delay); err == nil {
			s.call.Waits(wait)
		}
	}
}

func (s *stream) judge(exit agent.Exit) agent.Result {
	switch reply := s.message.String(); {
	case exit.Status == exitLoginFailed:
		return agent.Result{Stop: agent.LoggedOut, Detail: exit.Stderr}
	case s.result == nil:
		return agent.Result{}
	case s.result.Status == "success" && reply != "":
		return agent.Result{Stop: agent.Finished, Reply: reply}
	case s.result.Status == "success" && s.warning != "":
		return agent.Result{Stop: agent.Crashed, Detail: s.warning}
	case s.result.Status == "success":
		// This is how it gives up when it expects the next request to overflow.
		return agent.Result{Stop: agent.ContextFull, Detail: "Gemini CLI stopped without a reply"}
	}
	return failure(cmp.Or(s.result.Error.Message, s.warning), exit.Status)
}

var retryAfter = text.Pattern(`(?:retry (?:after|in)|reset after) ([\d.hms]+[hms])`)

// failure names an error of the API, which comes as words. Its HTTP status is
// known only from the exit status, modulo 256.
func failure(message string, exitStatus int) agent.Result {
	result := agent.Result{Stop: agent.Crashed, Detail: message}
	for _, status := range []int{
		http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	} {
		if status%256 == exitStatus {
			result.Stop = agent.StopFor(status)
		}
	}
	says := func(words string) bool { return strings.Contains(message, words) }
	switch {
	case says("exceeds the maximum number of tokens"):
		result.Stop = agent.ContextFull
	case says("API key not valid"), says("API key expired"):
		result.Stop = agent.LoggedOut
	case says("API Error: terminated"), says("fetch failed"), says("model is overloaded"):
		result.Stop = agent.Overloaded
	}
	if match := retryAfter().FindStringSubmatch(message); match != nil && result.Stop == agent.RateLimited {
		if wait, err := time.ParseDuration(match[1]); err == nil {
			result.ResetAt = time.Now().Add(wait)
		}
	}
	return result
}

// chat follows the session file, the only place where Gemini CLI tells its usage
// as it goes, and the only one that counts its reasoning.
type chat struct {
	call *agent.Call
	// counted holds the messages seen, since each is written again as it changes.
	counted map[string]bool
}

type chatMessage struct {
	ID, Model string
	Tokens    *struct{ Input, Output, Cached, Thoughts, Tool int64 }
	ToolCalls []struct{ Result []struct{} }
}

func newChat(call *agent.Call) *chat { return &chat{call: call, counted: map[string]bool{}} }

func (c *chat) handle(m chatMessage) {
	if m.Tokens == nil {
		return
	}
	t := m.Tokens
	step := event.Usage{Input: t.Input - t.Cached + t.Tool, CacheRead: t.Cached, Output: t.Output + t.Thoughts}
	c.call.Update(func(p *agent.Progress) {
		if !c.counted[m.ID] {
			c.counted[m.ID], p.Usage = true, p.Usage.Plus(step)
		}
		// Only a message with tool calls is one after which the agent goes on.
		if len(m.ToolCalls) > 0 && m.ToolCalls[len(m.ToolCalls)-1].Result != nil {
			if p.Context, p.Window = step.Tokens(), geminiWindow; strings.HasPrefix(m.Model, "gemma") {
				p.Window = gemmaWindow
			}
		}
	})
}
