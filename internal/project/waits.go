package project

import (
	"context"
	"sync"

	"lead/internal/event"
	"lead/internal/wait"
)

// LogWaits returns a context whose waits are logged until stop is called. A wait
// for the database goes to the listener that ctx already has.
func (emit Emit) LogWaits(ctx context.Context) (_ context.Context, stop func()) {
	var mu sync.Mutex
	stopped := false
	return wait.WithListener(ctx, func(status wait.Status) {
			if status.On == wait.Database {
				wait.ListenerOf(ctx)(status)
				return
			}
			mu.Lock()
			defer mu.Unlock()
			if !stopped {
				// The next event of the work itself reports a store that fails.
				_ = emit(context.WithoutCancel(ctx), "", event.Waited(status))
			}
		}), func() {
			mu.Lock()
			defer mu.Unlock()
			stopped = true
		}
}
