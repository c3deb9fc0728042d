package fakemodel

import (
	"net/http"
	"time"

	"lead/internal/event"
)

// Request is a call of the model, in terms common to all four APIs.
type Request struct {
	Header http.Header
	// Body is exactly what the program sent.
	Body  []byte
	Model string
	// System is the system prompt, and Prompt all that was said as the user.
	System, Prompt string
	// Tools names the tools on offer.
	Tools []string
	// Results holds the output of each tool call so far.
	Results []string
}

// Script decides the model's reply. It is called for many requests at once.
type Script func(Request) Reply

// Steps gives each conversation the replies in order, moving on with each tool
// result and staying at the last.
func Steps(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(len(r.Results), len(replies)-1)] }
}

// Reply is one answer of the model, or a fault in its place.
type Reply struct {
	Text string
	// Context is the input that the reply reports, cached tokens included.
	// Zero means that of StepUsage.
	Context int64
	Fault   Fault
	// ResetAt is when a RateLimit ends.
	ResetAt time.Time

	tool          tool
	subject, data string
	arguments     object
}

// tool is a job for which every agent program has a tool of its own name.
type tool int

const (
	noTool tool = iota
	shellTool
	readTool
	writeTool
	namedTool
)

// Say ends the turn with a message.
func Say(text string) Reply { return Reply{Text: text} }

// Shell runs a command.
func Shell(command string) Reply { return Reply{tool: shellTool, subject: command} }

// Read reads a file.
func Read(path string) Reply { return Reply{tool: readTool, subject: path} }

// Write creates a file.
func Write(path, content string) Reply { return Reply{tool: writeTool, subject: path, data: content} }

// Call uses the tool of this name, such as an MCP server's. Only the Messages API knows it.
func Call(name string, arguments map[string]any) Reply {
	return Reply{tool: namedTool, subject: name, arguments: arguments}
}

// Fault is a way in which a provider fails.
type Fault string

// The faults. Each API words them as its vendor does.
const (
	Unauthorized Fault = "unauthorized"
	UnknownModel Fault = "unknown model"
	RateLimit    Fault = "rate limit"
	Overload     Fault = "overload"
	Overflow     Fault = "overflow"
	// Cut drops the connection once the reply has begun.
	Cut Fault = "cut"
	// Stall begins the reply and never goes on.
	Stall Fault = "stall"
)

// What a reply reports that it used.
const (
	inputTokens     = 1000
	cachedTokens    = 400
	outputTokens    = 50
	reasoningTokens = 10
)

// StepUsage is the tokens of one reply, as the lead should count them.
func StepUsage() event.Usage {
	return event.Usage{Input: inputTokens - cachedTokens, CacheRead: cachedTokens, Output: outputTokens}
}

func (r Reply) input() int64 { return max(r.Context, inputTokens) }

func (r Reply) retryAfter() int { return max(int(time.Until(r.ResetAt).Seconds())+1, 1) }
