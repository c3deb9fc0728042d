package project

import (
	"context"
	"sync"

	"lead/internal/event"
)

// Emit logs an event of a milestone, or with "" of none.
type Emit func(ctx context.Context, milestone string, body event.Body) error

// Logger returns an Emit for the events of a SPEC and a card, either of which
// may be empty. It tells watch, unless that is nil, of one event at a time, in order.
func (p *Project) Logger(spec, card string, watch func(event.Event)) Emit {
	var mu sync.Mutex
	return func(ctx context.Context, milestone string, body event.Body) error {
		mu.Lock()
		defer mu.Unlock()
		logged, err := p.Store.Append(ctx, event.Event{Spec: spec, Milestone: milestone, Card: card, Body: body})
		if err == nil && watch != nil {
			watch(logged)
		}
		return err
	}
}
