package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lead/internal/text"
)

// openAI is what OpenAI's two APIs share.
type openAI struct{}

func (openAI) refuse(_ http.Header, request Request, reply Reply) (int, object) {
	refusal := func(status int, kind, code, message string) (int, object) {
		return status, object{"error": object{"type": kind, "code": code, "message": message}}
	}
	switch reply.Fault {
	case Unauthorized:
		return refusal(http.StatusUnauthorized, "invalid_request_error", "invalid_api_key", "Incorrect API key provided.")
	case UnknownModel:
		return refusal(http.StatusNotFound, "invalid_request_error", "model_not_found", "The model `"+request.Model+"` does not exist.")
	case RateLimit:
		return refusal(http.StatusTooManyRequests, "tokens", "rate_limit_exceeded", "Rate limit reached on tokens per min.")
	case Overflow:
		return refusal(http.StatusBadRequest, "invalid_request_error", "context_length_exceeded", "Your input exceeds the context window of this model.")
	default:
		return refusal(http.StatusServiceUnavailable, "server_error", "server_is_overloaded", "The engine is currently overloaded.")
	}
}

// responses is OpenAI's Responses API.
type responses struct{ openAI }

// codeTool is the one tool of a Codex in "code mode": it runs JavaScript, and
// its description declares the tools that this can call.
const codeTool = "exec"

type responsesTool struct {
	Type, Name, Description string
	// Tools are the members of a namespace.
	Tools []responsesTool
}

func (responses) parse(body []byte) (Request, error) {
	var wire struct {
		Model, Instructions string
		Tools               []responsesTool
		Input               []struct {
			Type, Role      string
			Content, Output content
			Tools           []responsesTool
		}
	}
	err := json.Unmarshal(body, &wire)
	request := Request{Model: wire.Model, System: wire.Instructions, Tools: toolNames(wire.Tools)}
	for _, item := range wire.Input {
		request.Tools = append(request.Tools, toolNames(item.Tools)...)
		switch {
		case strings.HasSuffix(item.Type, "_call_output"):
			request.Results = append(request.Results, item.Output.String())
		case item.Role == "user":
			request.Prompt += item.Content.String()
		case item.Role == "developer":
			request.System += item.Content.String()
		}
	}
	return request, err
}

func toolNames(tools []responsesTool) []string {
	var names []string
	for _, tool := range tools {
		switch {
		case tool.Tools != nil:
			names = append(names, toolNames(tool.Tools)...)
		case tool.Name == "":
			names = append(names, tool.Type)
		default:
			names = append(names, tool.Name)
		}
		if tool.Name == codeTool {
			for _, declared := range regexp.MustCompile(`declare const tools: \{\s*(\w+)\(`).FindAllStringSubmatch(tool.Description, -1) {
				names = append(names, declared[1])
			}
		}
	}
	return names
}

func (r responses) refuse(header http.Header, request Request, reply Reply) (int, object) {
	if reply.Fault == RateLimit && !reply.ResetAt.IsZero() {
		header.Set("X-Codex-Primary-Used-Percent", "100")
		header.Set("X-Codex-Primary-Reset-At", strconv.FormatInt(reply.ResetAt.Unix(), 10))
		return http.StatusTooManyRequests, object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reply.ResetAt.Unix()}}
	}
	return r.openAI.refuse(header, request, reply)
}

func (responses) stream(id string, request Request, reply Reply) []object {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}
	if reply.tool != noTool {
		// Codex reads and writes through its shell.
		command := reply.subject
		switch reply.tool {
		case readTool:
			command = "cat " + text.ShellWord(reply.subject)
		case writeTool:
			command = fmt.Sprintf("printf %%s %s > %s", text.ShellWord(reply.data), text.ShellWord(reply.subject))
		}
		arguments := encode(object{"cmd": command})
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": arguments}
		if slices.Contains(request.Tools, codeTool) {
			item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": codeTool, "input": "text(await tools.exec_command(" + arguments + "))"}
		}
	}
	usage := object{
		"input_tokens": reply.input(), "input_tokens_details": object{"cached_tokens": cachedTokens},
		"output_tokens": outputTokens, "output_tokens_details": object{"reasoning_tokens": reasoningTokens},
		"total_tokens": reply.input() + outputTokens,
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}},
	}
}

// chat is OpenAI's chat completions API.
type chat struct{ openAI }

func (chat) parse(body []byte) (Request, error) {
	var wire struct {
		Model    string
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &wire)
	request := Request{Model: wire.Model}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, message := range wire.Messages {
		switch message.Role {
		case "system":
			request.System += message.Content.String()
		case "user":
			request.Prompt += message.Content.String()
		case "tool":
			request.Results = append(request.Results, message.Content.String())
		}
	}
	return request, err
}

func (c chat) stream(id string, request Request, reply Reply) []object {
	chunk := func(choice object) object {
		choice["index"] = 0
		return object{"id": "chatcmpl-" + id, "object": "chat.completion.chunk", "model": request.Model, "choices": []object{choice}}
	}
	delta, finish := object{"content": reply.Text}, "stop"
	if reply.tool != noTool {
		name, input := c.call(reply)
		call := object{"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": name, "arguments": encode(input)}}
		delta, finish = object{"tool_calls": []object{call}}, "tool_calls"
	}
	last := chunk(object{"delta": object{}, "finish_reason": finish})
	last["usage"] = object{
		"prompt_tokens": reply.input(), "prompt_tokens_details": object{"cached_tokens": cachedTokens},
		"completion_tokens": outputTokens, "completion_tokens_details": object{"reasoning_tokens": reasoningTokens},
		"total_tokens": reply.input() + outputTokens,
	}
	return []object{chunk(object{"delta": object{"role": "assistant"}}), chunk(object{"delta": delta}), last}
}

func (chat) call(reply Reply) (string, object) {
	switch reply.tool {
	case readTool:
		return "read", object{"filePath": reply.subject}
	case writeTool:
		return "write", object{"filePath": reply.subject, "content": reply.data}
	default:
		return "bash", object{"command": reply.subject, "description": "Run a command"}
	}
}
