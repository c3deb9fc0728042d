package claude

import (
	"encoding/json"
	"strings"

	"lead/internal/event"
)

// object is a JSON object sent to Claude Code.
type object = map[string]any

// streamEvent is one line of --output-format stream-json. Its Type says which fields are set.
type streamEvent struct {
	Type    string
	Subtype string
	Model   string
	Error   string
	Event   apiEvent
	Message struct{ Content content }

	RetryStatus  int     `json:"error_status"`
	RetryDelayMS float64 `json:"retry_delay_ms"`
	RateLimit    struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string
		Input   json.RawMessage
	}
	Response struct {
		Response struct {
			Session struct {
				Cost   float64               `json:"total_cost_usd"`
				Models map[string]modelUsage `json:"model_usage"`
			}
		}
	}

	Result         string
	Errors         []string
	IsError        bool                  `json:"is_error"`
	TerminalReason string                `json:"terminal_reason"`
	APIErrorStatus int                   `json:"api_error_status"`
	Cost           float64               `json:"total_cost_usd"`
	Models         map[string]modelUsage `json:"modelUsage"`
}

type modelUsage struct {
	InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens, ContextWindow int64
}

// apiEvent is an event of the Messages API, passed through.
type apiEvent struct {
	Type    string
	Usage   apiUsage
	Message struct{ Usage apiUsage }
}

type apiUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// over lays a report over an earlier one of the same request: the counts are
// running totals, and a later report may leave some out.
func (u apiUsage) over(earlier event.Usage) event.Usage {
	return event.Usage{
		Input:      max(u.Input, earlier.Input),
		CacheRead:  max(u.CacheRead, earlier.CacheRead),
		CacheWrite: max(u.CacheWrite, earlier.CacheWrite),
		Output:     max(u.Output, earlier.Output),
	}
}

// content is a list of blocks, or on the wire also a bare string.
type content []block

type block struct {
	Type, Text, ID, Name string
	Input                struct {
		Command, Pattern string
		FilePath         string `json:"file_path"`
	}
	ToolUseID string `json:"tool_use_id"`
	Content   content
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	// A model may call a tool with input of any shape. The rest is still read.
	_ = json.Unmarshal(data, (*[]block)(c))
	return nil
}

func (c content) String() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}
