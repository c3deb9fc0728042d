package agent

import (
	"context"
	"fmt"
	"sync"
	"time"

	"lead/internal/wait"
)

// maxAtOnce is the number of agents that one supervisor runs at a time.
const maxAtOnce = 10

const (
	// firstBackoff is the wait when the provider names no time. It doubles up
	// to maxBackoff while calls get nowhere.
	firstBackoff = 5 * time.Second
	maxBackoff   = 10 * time.Minute
	// maxOverloads ends the waiting for a provider that stays broken, after
	// about 20 minutes: unlike a rate limit, a wrong address never resets.
	maxOverloads = 8
)

// RestartNote is added to the prompt of a writer that takes over from one that was turned away.
const RestartNote = "\n\nAn earlier start on this task was cut short by the model's provider. " +
	"What it changed is still in the working tree: look at `git status` first, and build on it."

// Limits bound one task. A zero Timeout or Stall means no limit.
type Limits struct {
	// Timeout is the time that an agent may work. Waits for the provider and
	// the time that the machine sleeps do not count.
	Timeout time.Duration
	// Stall is the longest silence while no tool runs.
	Stall time.Duration
	// MaxWait is the longest wait for a provider that lets no work through.
	MaxWait time.Duration
}

// Supervisor holds agents to their limits. It is safe for concurrent use.
type Supervisor struct {
	limits Limits
	slots  chan struct{}

	mu     sync.Mutex
	pauses map[string]pause // by account
}

// pause keeps the agents of one account from starting.
type pause struct {
	stop   Stop
	detail string
	until  time.Time
}

// NewSupervisor returns the supervisor of one session.
func NewSupervisor(limits Limits) *Supervisor {
	return &Supervisor{limits: limits, slots: make(chan struct{}, maxAtOnce), pauses: map[string]pause{}}
}

// Run runs the task within the limits. When the provider turns the agent away,
// all agents of that account wait, and the task starts again in the same site.
// RateLimited and Overloaded come back only when waiting is of no use.
func (s *Supervisor) Run(ctx context.Context, a Agent, task Task) (Result, error) {
	account := a.Info().Account
	watch := &watchdog{limits: s.limits, watch: task.Watch, pause: func(until time.Time) {
		s.pause(account, Result{Stop: RateLimited, Detail: "another agent was told to wait", ResetAt: until}, 0)
	}}
	prompt, budget := task.Prompt, task.BudgetUSD
	// failures counts the calls in a row that the provider let do no work. The waiting ends at giveUpAt.
	failures, giveUpAt := 0, time.Time{}
	for {
		if stopped, ok := s.enter(ctx, account, &giveUpAt, watch, task.Yield); !ok {
			stopped.Usage = watch.earlier
			return stopped, nil
		}
		before := watch.earlier
		result, err := watch.run(ctx, a, task)
		if err != nil || result.Stop != RateLimited && result.Stop != Overloaded {
			<-s.slots
			return result, err
		}
		if result.Usage != before {
			failures, giveUpAt = 0, time.Time{}
			if task.Role.Writes() {
				task.Prompt = prompt + RestartNote
			}
		}
		s.pause(account, result, failures)
		<-s.slots
		if failures++; result.Stop == Overloaded && failures > maxOverloads {
			return result, nil
		}
		if task.BudgetUSD = max(budget-result.Usage.USD, 0); budget > 0 && task.BudgetUSD == 0 {
			return Result{Usage: result.Usage, Stop: OverBudget, Detail: "the budget is spent"}, nil
		}
	}
}

// enter takes a slot once the account is free, or says why it gave up. It sets
// giveUpAt when it first has to wait.
func (s *Supervisor) enter(ctx context.Context, account string, giveUpAt *time.Time, watch *watchdog, yield func() bool) (Result, bool) {
	for ctx.Err() == nil {
		select {
		case s.slots <- struct{}{}:
		case <-ctx.Done():
			continue
		}
		s.mu.Lock()
		h := s.pauses[account]
		s.mu.Unlock()
		if !wallClock().Before(h.until) {
			return Result{}, true
		}
		<-s.slots
		if giveUpAt.IsZero() {
			*giveUpAt = wallClock().Add(s.limits.MaxWait)
		}
		if yield != nil && yield() || h.until.After(*giveUpAt) {
			return Result{Stop: h.stop, Detail: h.detail, ResetAt: h.until}, false
		}
		watch.report(Progress{Action: fmt.Sprintf("%s: %s", h.stop, h.detail), WaitUntil: h.until})
		sleepUntil(ctx, h.until)
	}
	return Result{Stop: Interrupted, Detail: "interrupted"}, false
}

func (s *Supervisor) pause(account string, result Result, failures int) {
	until := result.ResetAt.Round(0)
	// When the reset time has passed and the provider still refuses, back off instead.
	if now := wallClock(); !until.After(now) {
		until = now.Add(min(firstBackoff<<min(failures, 10), maxBackoff))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if until.After(s.pauses[account].until) {
		s.pauses[account] = pause{result.Stop, result.Detail, until}
	}
}

// wallClock is the time without its monotonic part, which stands still while
// the machine sleeps. A provider's limit resets all the same.
func wallClock() time.Time { return time.Now().Round(0) }

func sleepUntil(ctx context.Context, until time.Time) {
	for ctx.Err() == nil && wallClock().Before(until) {
		wait.For(ctx, min(until.Sub(wallClock()), 30*time.Second))
	}
}
