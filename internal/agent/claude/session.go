package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
)

// maxRefusals ends a bad login in two seconds, where Claude Code would go on for
// three minutes, and still leaves it the tries to pick up a renewed token.
const maxRefusals = 3

// session follows one process's events and answers its questions.
type session struct {
	call  *agent.Call
	input *os.File
	// priced is false when Claude Code's prices are not the provider's.
	priced    bool
	sandboxed bool
	keepLogin func(refused bool)
	abort     func()

	model string
	// step is the tokens of the latest request.
	step     event.Usage
	running  map[string]bool // tool calls, by id
	refusals int
	// fault is Claude Code's name for the last failure of the API.
	fault   string
	resetAt time.Time
	verdict agent.Result
}

func (s *session) prompt(text string) {
	s.send(object{"type": "user", "message": object{"role": "user", "content": text}})
}

func (s *session) send(message object) {
	// A program that has stopped reading ends by its exit or by the stall timer.
	_ = s.input.SetWriteDeadline(time.Now().Add(time.Minute))
	_ = json.NewEncoder(s.input).Encode(message)
}

func (s *session) handle(e streamEvent) {
	switch e.Type {
	case "stream_event":
		s.streamed(e.Event)
	case "assistant":
		s.assistant(e)
	case "user":
		s.toolResults(e.Message.Content)
	case "system":
		s.system(e)
	case "rate_limit_event":
		if s.resetAt = (time.Time{}); e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0 {
			s.resetAt = time.Unix(e.RateLimit.ResetsAt, 0)
		}
	case "control_request":
		s.permit(e)
	case "control_response":
		s.totals(e.Response.Response.Session.Cost, e.Response.Response.Session.Models)
	case "result":
		s.totals(e.Cost, e.Models)
		s.settle(e.Models)
		s.verdict = s.judge(e)
		_ = s.input.Close() // Claude Code exits at the end of its input.
	}
}

func (s *session) streamed(e apiEvent) {
	switch e.Type {
	case "message_start":
		s.step, s.refusals = e.Message.Usage.over(event.Usage{}), 0
		clear(s.running)
	case "message_delta":
		s.step = e.Usage.over(s.step)
		s.call.Update(func(p *agent.Progress) { p.Usage = p.Usage.Plus(s.step) })
	case "message_stop":
		// The cost and the window's size are otherwise told only in the result,
		// which a process that is stopped never prints. Asking costs no request.
		s.send(object{"type": "control_request", "request_id": "usage", "request": object{"subtype": "get_usage", "skip_behaviors": true}})
	}
	s.call.SetBusy(len(s.running) > 0)
}

func (s *session) assistant(e streamEvent) {
	s.fault = e.Error
	for _, b := range e.Message.Content {
		switch b.Type {
		case "text":
			s.call.Said(b.Text)
		case "tool_use":
			s.running[b.ID] = true
			s.call.ToolBegan(b.Name, cmp.Or(b.Input.Command, b.Input.FilePath, b.Input.Pattern))
		}
	}
}

func (s *session) toolResults(blocks content) {
	for _, b := range blocks {
		if b.Type == "tool_result" {
			delete(s.running, b.ToolUseID)
			s.call.ToolPrinted(b.Content.String())
		}
	}
	if len(s.running) == 0 {
		s.call.Update(func(p *agent.Progress) { p.Busy, p.Context = false, s.step.Tokens() })
	}
}

func (s *session) system(e streamEvent) {
	switch delay := time.Duration(e.RetryDelayMS) * time.Millisecond; {
	case e.Subtype == "init":
		s.model = e.Model
	case e.Subtype == "api_retry" && e.Error == "authentication_failed":
		s.keepLogin(true)
		if s.refusals++; s.refusals >= maxRefusals {
			s.verdict = agent.Result{Stop: agent.LoggedOut, Detail: fmt.Sprintf("the provider refused Claude Code's login with status %d", e.RetryStatus)}
			s.abort()
		}
	case e.Subtype == "api_retry" && e.Error == "rate_limit":
		s.call.Waits(delay)
	case e.Subtype == "api_retry":
		s.call.Update(func(p *agent.Progress) {
			p.Action = fmt.Sprintf("trying the provider again in %s (%s)", delay.Round(time.Second), strings.ReplaceAll(e.Error, "_", " "))
		})
	}
}

// permit allows what Claude Code would ask a person about, such as a change to
// .npmrc, where a sandbox is the limit. Without one, its caution is all there is.
func (s *session) permit(e streamEvent) {
	response := object{"subtype": "error", "request_id": e.RequestID, "error": "nobody is there to allow this"}
	if e.Request.Subtype == "can_use_tool" && s.sandboxed {
		response = object{"subtype": "success", "request_id": e.RequestID, "response": object{"behavior": "allow", "updatedInput": e.Request.Input}}
	}
	s.send(object{"type": "control_response", "response": response})
}

// totals takes the cost so far and the window's size from Claude Code's own sums.
func (s *session) totals(usd float64, models map[string]modelUsage) {
	s.call.Update(func(p *agent.Progress) {
		for name, m := range models {
			if name == s.model || len(models) == 1 {
				p.Window = m.ContextWindow
			}
		}
		if s.priced {
			p.Usage.USD = max(p.Usage.USD, usd)
		}
	})
}

// settle takes Claude Code's final count, which also holds requests that it did not stream.
func (s *session) settle(models map[string]modelUsage) {
	s.call.Update(func(p *agent.Progress) {
		total := event.Usage{USD: p.Usage.USD}
		for _, m := range models {
			total = total.Plus(event.Usage{Input: m.InputTokens, CacheRead: m.CacheReadInputTokens, CacheWrite: m.CacheCreationInputTokens, Output: m.OutputTokens})
		}
		if total.Tokens() > p.Usage.Tokens() {
			p.Usage = total
		}
	})
}

// judge reads the result event. Its subtype says "success" for failures too.
func (s *session) judge(e streamEvent) agent.Result {
	if !e.IsError {
		return agent.Result{Stop: agent.Finished, Reply: e.Result}
	}
	result := agent.Result{Detail: cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.TerminalReason, e.Subtype)}
	switch {
	case strings.HasPrefix(e.TerminalReason, "aborted"):
		// A signal ended it, and the exit tells whose.
	case e.TerminalReason == "budget_exhausted":
		result.Stop = agent.OverBudget
	case e.TerminalReason == "prompt_too_long", e.TerminalReason == "blocking_limit":
		result.Stop = agent.ContextFull
	case s.fault == "authentication_failed", s.fault == "billing_error":
		result.Stop = agent.LoggedOut
	case s.fault == "rate_limit":
		result.Stop, result.ResetAt = agent.RateLimited, s.resetAt
	case s.fault == "server_error", s.fault == "overloaded":
		result.Stop = agent.Overloaded
	default:
		result.Stop = agent.StopFor(e.APIErrorStatus)
	}
	return result
}
