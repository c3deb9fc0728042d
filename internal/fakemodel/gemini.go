package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// gemini is Google's Gemini API.
type gemini struct{}

func (gemini) parse(body []byte) (Request, error) {
	var wire struct {
		SystemInstruction struct{ Parts content }
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		Contents          []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	err := json.Unmarshal(body, &wire)
	request := Request{System: wire.SystemInstruction.Parts.String()}
	for _, group := range wire.Tools {
		for _, tool := range group.FunctionDeclarations {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	for _, turn := range wire.Contents {
		for _, part := range turn.Parts {
			if result := part.FunctionResponse; result != nil {
				request.Results = append(request.Results, result.Response.Output+result.Response.Error)
			} else if turn.Role == "user" {
				request.Prompt += part.Text
			}
		}
	}
	return request, err
}

func (gemini) refuse(_ http.Header, request Request, reply Reply) (int, object) {
	refusal := func(code int, status, message string, details ...object) (int, object) {
		return code, object{"error": object{"code": code, "status": status, "message": message, "details": details}}
	}
	switch reply.Fault {
	case Unauthorized:
		return refusal(http.StatusUnauthorized, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
	case UnknownModel:
		return refusal(http.StatusNotFound, "NOT_FOUND", "models/"+request.Model+" is not found.")
	case RateLimit:
		retry := object{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%ds", reply.retryAfter())}
		return refusal(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", retry)
	case Overflow:
		return refusal(http.StatusBadRequest, "INVALID_ARGUMENT", "The input token count (1048577) exceeds the maximum number of tokens allowed (1048576).")
	default:
		return refusal(http.StatusServiceUnavailable, "UNAVAILABLE", "The model is overloaded. Please try again later.")
	}
}

func (g gemini) stream(_ string, _ Request, reply Reply) []object {
	part := object{"text": reply.Text}
	if reply.tool != noTool {
		name, input := g.call(reply)
		part = object{"functionCall": object{"name": name, "args": input}}
	}
	usage := object{
		"promptTokenCount": reply.input(), "cachedContentTokenCount": cachedTokens,
		"candidatesTokenCount": outputTokens - reasoningTokens, "thoughtsTokenCount": reasoningTokens,
		"totalTokenCount": reply.input() + outputTokens,
	}
	return []object{
		{"candidates": []object{{"content": object{"role": "model", "parts": []object{{"text": ""}}}}}},
		{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}, "usageMetadata": usage},
	}
}

func (gemini) call(reply Reply) (string, object) {
	switch reply.tool {
	case readTool:
		return "read_file", object{"file_path": reply.subject}
	case writeTool:
		return "write_file", object{"file_path": reply.subject, "content": reply.data}
	default:
		return "run_shell_command", object{"command": reply.subject}
	}
}
