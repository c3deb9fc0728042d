package opencode

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/text"
)

// OpenCode may try its provider so often, and wait so long, by itself. It would
// wait for hours without a word; the supervisor does so in the open.
const (
	maxTries  = 3
	longRetry = 5 * time.Second
)

// session follows one process. Its events on stdout come only when a step is
// over, so the start of a command and a retry are read from its log on stderr.
type session struct {
	call   *agent.Call
	window func(provider, model string) int64
	abort  func()

	mu         sync.Mutex
	windowSize int64
	message    string
	// tries counts the requests of this step.
	tries int
	// retrying is the provider's error since failedAt, with nothing after it.
	retrying string
	failedAt time.Time
	verdict  agent.Result
}

type runEvent struct {
	Type string
	Part struct {
		Text, Tool, Reason string
		Synthetic          bool
		State              struct {
			Input         struct{ Command, FilePath, Pattern string }
			Output, Error string
		}
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message     string
			StatusCode  int
			IsRetryable bool
		}
	}
}

func (s *session) handle(e runEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch part := e.Part; e.Type {
	case "text":
		if !part.Synthetic {
			s.message = part.Text
			s.call.Said(part.Text)
		}
	case "tool_use":
		input := part.State.Input
		s.message = ""
		s.call.ToolBegan(part.Tool, cmp.Or(input.Command, input.FilePath, input.Pattern))
		s.call.ToolPrinted(cmp.Or(part.State.Error, part.State.Output))
	case "step_finish":
		s.stepFinished(e)
	case "error":
		s.verdict = agent.Result{Stop: stopFor(e), Detail: cmp.Or(e.Error.Data.Message, e.Error.Name)}
	}
}

func (s *session) stepFinished(e runEvent) {
	t := e.Part.Tokens
	step := event.Usage{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning, USD: e.Part.Cost}
	goesOn := e.Part.Reason == "tool-calls" || s.message == ""
	if s.verdict = (agent.Result{}); !goesOn {
		s.verdict = agent.Result{Stop: agent.Finished, Reply: s.message}
	}
	s.call.Update(func(p *agent.Progress) {
		p.Usage, p.Busy = p.Usage.Plus(step), false
		if goesOn {
			p.Context, p.Window = step.Tokens(), s.windowSize
		}
	})
}

func stopFor(e runEvent) agent.Stop {
	switch fault := e.Error; {
	case fault.Name == "ContextOverflowError":
		return agent.ContextFull
	case fault.Name == "ProviderAuthError":
		return agent.LoggedOut
	case fault.Data.StatusCode == 0 && fault.Data.IsRetryable:
		return agent.Overloaded
	default:
		return agent.StopFor(fault.Data.StatusCode)
	}
}

// logField matches key=value or key="quoted value".
var logField = text.Pattern(`([\w.]+)=("(?:[^"\\]|\\.)*"|\S*)`)

func (s *session) logged(line []byte) {
	fields := map[string]string{}
	for _, match := range logField().FindAllStringSubmatch(string(line[:min(len(line), 4<<10)]), -1) {
		value, _ := strconv.Unquote(match[2])
		fields[match[1]] = cmp.Or(value, match[2])
	}
	if fields["level"] != "INFO" {
		s.call.Said(string(line))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch fields["message"] {
	case "process": // a step begins
		s.tries = 0
	case "stream":
		if s.tries++; s.tries > maxTries {
			s.giveUp()
		}
		s.retrying, s.windowSize = "", s.window(fields["providerID"], fields["modelID"])
		s.call.SetBusy(false)
	case "stream error":
		s.retrying, s.failedAt = cmp.Or(fields["error.error"], "the provider failed"), time.Now()
	case "evaluated": // a tool was allowed to start
		s.call.SetBusy(true)
	}
}

// checkRetry stops a process that has settled down to wait for its provider.
func (s *session) checkRetry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retrying != "" && s.verdict.Stop == "" && time.Since(s.failedAt) >= longRetry {
		s.giveUp()
	}
}

var rateLimit = text.Pattern(`(?i)rate.?limit|usage limit|too many requests|quota`)

// giveUp goes by the words of the provider's error, since the log has no status.
func (s *session) giveUp() {
	detail := cmp.Or(strings.TrimPrefix(s.retrying, "AI_APICallError: "), "the provider's replies keep breaking off")
	s.verdict = agent.Result{Stop: agent.Overloaded, Detail: detail}
	if rateLimit().MatchString(s.retrying) {
		s.verdict.Stop = agent.RateLimited
	}
	s.abort()
}

// judge is called once the process has ended. There is no closing event.
func (s *session) judge(exit agent.Exit) agent.Result {
	if s.verdict.Stop == "" && !exit.Cancelled && exit.Status == 0 && s.call.Usage().Tokens() > 0 {
		return agent.Result{Stop: agent.Finished, Reply: s.message}
	}
	return s.verdict
}
