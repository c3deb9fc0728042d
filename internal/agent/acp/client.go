package acp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/text"
)

// client is the lead's side of the protocol. It offers no files and no terminal,
// so all that the server does, it does itself, inside the sandbox.
type client struct {
	call *agent.Call
	role event.Role

	mu      sync.Mutex
	running map[sdk.ToolCallId]bool
	// message is what the model has written since its last tool call.
	message *text.Tail
	// used and size are the fill of the window, told when the agent next goes on.
	used, size int64
}

func newClient(call *agent.Call, role event.Role) *client {
	return &client{call: call, role: role, running: map[sdk.ToolCallId]bool{}, message: text.NewTail(agent.MaxReply)}
}

func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	switch method {
	case sdk.ClientMethodSessionUpdate:
		var notification sdk.SessionNotification
		if err := json.Unmarshal(params, &notification); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		c.update(notification.Update)
		return nil, nil
	case sdk.ClientMethodSessionRequestPermission:
		var request sdk.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		return sdk.RequestPermissionResponse{Outcome: c.permit(request)}, nil
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
}

func (c *client) update(u sdk.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		c.mu.Lock()
		_, _ = c.message.Write([]byte(u.AgentMessageChunk.Content.Text.Text))
		c.mu.Unlock()
	case u.ToolCall != nil:
		c.toolBegan(u.ToolCall.ToolCallId, u.ToolCall.Kind, u.ToolCall.Title)
		c.toolStatus(u.ToolCall.ToolCallId, u.ToolCall.Status)
	case u.ToolCallUpdate != nil:
		status, _ := u.ToolCallUpdate.Status.Value()
		c.toolStatus(u.ToolCallUpdate.ToolCallId, status)
	case u.UsageUpdate != nil:
		c.fill(u.UsageUpdate)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.call.SetBusy(len(c.running) > 0)
}

func (c *client) fill(u *sdk.SessionUsageUpdate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used, c.size = u.Used, u.Size
	if u.Cost != nil && u.Cost.Currency == "USD" {
		c.call.Update(func(p *agent.Progress) { p.Usage.USD = u.Cost.Amount })
	}
}

func (c *client) toolBegan(id sdk.ToolCallId, kind sdk.ToolKind, title string) {
	c.endMessage()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.running[id] {
		c.running[id] = true
		c.call.ToolBegan(string(kind), title)
	}
}

func (c *client) toolStatus(id sdk.ToolCallId, status sdk.ToolCallStatus) {
	if status != sdk.ToolCallStatusCompleted && status != sdk.ToolCallStatusFailed {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.running, id)
	c.call.Update(func(p *agent.Progress) { p.Context, p.Window = c.used, c.size })
}

// endMessage returns the message so far, and begins the next.
func (c *client) endMessage() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	message := c.message.String()
	c.message = text.NewTail(agent.MaxReply)
	c.call.Said(message)
	return message
}

// permit allows each call once, except that a role that only reads changes no file.
func (c *client) permit(request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	kind, _ := request.ToolCall.Kind.Value()
	wanted := []sdk.PermissionOptionKind{sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways}
	if !c.role.Writes() && slices.Contains([]sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}, kind) {
		wanted = []sdk.PermissionOptionKind{sdk.PermissionOptionKindRejectOnce, sdk.PermissionOptionKindRejectAlways}
	} else {
		// Some servers tell of a call only by asking for it.
		title, _ := request.ToolCall.Title.Value()
		c.toolBegan(request.ToolCall.ToolCallId, kind, title)
	}
	for _, answer := range wanted {
		if i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == answer }); i >= 0 {
			return sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}
