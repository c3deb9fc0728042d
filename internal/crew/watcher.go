package crew

import (
	"cmp"
	"context"
	"sync"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/text"
)

// watcher turns one agent's progress into events.
type watcher struct {
	crew      *Crew
	milestone string
	redact    func([]byte) []byte

	mu      sync.Mutex
	last    event.AgentWorked
	actions []string
}

// see logs p, and returns an error when the agent has to stop.
func (w *watcher) see(ctx context.Context, p agent.Progress) error {
	const actionsKept = 12
	w.mu.Lock()
	defer w.mu.Unlock()
	emit := w.crew.options.Emit
	switch {
	case !p.WaitUntil.IsZero():
		return emit(ctx, w.milestone, event.AgentWaiting{Call: w.last.Call, Until: p.WaitUntil})
	case p.Refused != "":
		return emit(ctx, w.milestone, event.Notice{Text: "refused an agent's attempt to start " + text.Line(string(w.redact([]byte(p.Refused))), 200)})
	}
	now := event.AgentWorked{
		Call: w.last.Call, Usage: cmp.Or(p.Usage, w.last.Usage),
		Action:  cmp.Or(text.Line(string(w.redact([]byte(p.Action))), 200), w.last.Action),
		Context: cmp.Or(p.Context, w.last.Context), Window: cmp.Or(p.Window, w.last.Window),
	}
	if p.Action != "" {
		w.actions = append(w.actions[max(0, len(w.actions)-actionsKept+1):], now.Action)
	}
	// Usage grows with every token, but the log needs it only once for each request.
	news := p.Action != "" || now.Usage.Input != w.last.Usage.Input || now.Usage.CacheRead != w.last.Usage.CacheRead
	if w.last = now; news {
		if err := emit(ctx, w.milestone, now); err != nil {
			return err
		}
	}
	_, err := w.crew.budget.charge(now.Call, now.Usage)
	return err
}
