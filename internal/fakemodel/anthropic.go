package fakemodel

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// messages is the Anthropic Messages API.
type messages struct{}

func (messages) parse(body []byte) (Request, error) {
	var wire struct {
		Model    string
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &wire)
	request := Request{Model: wire.Model, System: wire.System.String()}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, message := range wire.Messages {
		if message.Role == "user" {
			request.Prompt += message.Content.String()
		}
		for _, b := range message.Content {
			if b.Type == "tool_result" {
				request.Results = append(request.Results, b.Content.String())
			}
		}
	}
	return request, err
}

func (messages) refuse(header http.Header, request Request, reply Reply) (int, object) {
	refusal := func(status int, kind, message string) (int, object) {
		return status, object{"type": "error", "error": object{"type": kind, "message": message}}
	}
	switch reply.Fault {
	case Unauthorized:
		return refusal(http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
	case UnknownModel:
		return refusal(http.StatusNotFound, "not_found_error", "model: "+request.Model)
	case RateLimit:
		if subscribed := strings.Contains(request.Header.Get("Anthropic-Beta"), "oauth"); subscribed && !reply.ResetAt.IsZero() {
			header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
			header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
			header.Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(reply.ResetAt.Unix(), 10))
		}
		return refusal(http.StatusTooManyRequests, "rate_limit_error", "This request would exceed your account's rate limit.")
	case Overflow:
		return refusal(http.StatusBadRequest, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum")
	default:
		return refusal(529, "overloaded_error", "Overloaded")
	}
}

func (m messages) stream(id string, request Request, reply Reply) []object {
	usage := func(output int) object {
		return object{"input_tokens": reply.input() - cachedTokens, "cache_read_input_tokens": cachedTokens, "cache_creation_input_tokens": 0, "output_tokens": output}
	}
	start, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text}, "end_turn"
	if reply.tool != noTool {
		name, input := m.call(reply)
		start = object{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": request.Model, "content": []object{}, "usage": usage(1)}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage(outputTokens)},
		{"type": "message_stop"},
	}
}

func (messages) call(reply Reply) (string, object) {
	switch reply.tool {
	case readTool:
		return "Read", object{"file_path": reply.subject}
	case writeTool:
		return "Write", object{"file_path": reply.subject, "content": reply.data}
	case namedTool:
		return reply.subject, reply.arguments
	default:
		return "Bash", object{"command": reply.subject}
	}
}
