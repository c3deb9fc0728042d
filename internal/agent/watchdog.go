package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"lead/internal/event"
)

const (
	tick = 100 * time.Millisecond
	// maxTick is the most that one tick counts for. A longer gap means that the
	// machine slept or the lead was suspended, which is not the agent's time.
	maxTick = 5 * time.Second
	// largeWindow is the size from which a window is left at half: models lose
	// the thread well before such a window is full.
	largeWindow = 1_000_000
)

// watchdog follows one task through all the processes that it takes.
type watchdog struct {
	limits Limits
	watch  func(Progress)
	// pause is told of a rate limit that the program sits out by itself.
	pause func(until time.Time)
	// earlier is the usage of the processes that have ended.
	earlier event.Usage

	mu                     sync.Mutex
	worked, silent, waited time.Duration
	busy                   bool
	// waitEnd is when the rate limit that the program sits out ends.
	waitEnd time.Time
}

// limitError is the cause with which the watchdog ends a process.
type limitError struct {
	stop   Stop
	detail string
}

func (e limitError) Error() string { return e.detail }

// run runs one process. The usage in its result is that of the whole task.
func (w *watchdog) run(ctx context.Context, a Agent, task Task) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	w.alive(Progress{})
	task.Watch = func(p Progress) {
		w.alive(p)
		w.report(p)
		switch {
		case contextFull(p.Context, p.Window):
			cancel(limitError{ContextFull, fmt.Sprintf("its context holds %d of %d tokens", p.Context, p.Window)})
		case task.BudgetUSD > 0 && p.Usage.USD >= task.BudgetUSD && p.Busy:
			cancel(limitError{OverBudget, "the budget is spent"})
		}
	}
	var clock sync.WaitGroup
	clock.Go(func() { cancel(w.count(ctx)) })
	result, err := a.Run(ctx, task)
	cancel(nil)
	clock.Wait()

	if b, ok := errors.AsType[limitError](context.Cause(ctx)); ok && result.Stop == Interrupted {
		result.Stop, result.Detail = b.stop, b.detail
	}
	w.earlier = w.earlier.Plus(result.Usage)
	result.Usage = w.earlier
	return result, err
}

func (w *watchdog) report(p Progress) {
	if w.watch != nil {
		p.Usage = w.earlier.Plus(p.Usage)
		w.watch(p)
	}
}

func (w *watchdog) alive(p Progress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.silent, w.busy = 0, p.Busy
	if !p.WaitUntil.IsZero() {
		w.waitEnd = p.WaitUntil
		w.pause(p.WaitUntil)
	}
}

// count keeps the time until a limit is passed or ctx ends.
func (w *watchdog) count(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		now := time.Now()
		if err := w.advance(now.Sub(last)); err != nil {
			return err
		}
		last = now
	}
}

func (w *watchdog) advance(elapsed time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	elapsed = min(elapsed, maxTick)
	if time.Now().Before(w.waitEnd) && w.waited < w.limits.MaxWait {
		w.waited += elapsed
		return nil
	}
	w.worked += elapsed
	w.silent += elapsed
	switch {
	case w.limits.Timeout > 0 && w.worked >= w.limits.Timeout:
		return limitError{TimedOut, fmt.Sprintf("it reached its time limit of %s", w.limits.Timeout)}
	case w.limits.Stall > 0 && w.silent >= w.limits.Stall && !w.busy:
		return limitError{Stalled, fmt.Sprintf("it gave no sign of work for %s", w.limits.Stall)}
	}
	return nil
}

func contextFull(used, window int64) bool {
	if window >= largeWindow {
		return used >= window/2
	}
	return window > 0 && used >= window*9/10
}
