package agent

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lead/internal/event"
)

// scripted is an agent whose call n (from 0) does what run says.
type scripted struct {
	account string
	calls   atomic.Int32
	run     func(ctx context.Context, n int, task Task) Result
}

func (s *scripted) Info() Info                  { return Info{Account: s.account} }
func (s *scripted) Ready(context.Context) error { return nil }
func (s *scripted) Run(ctx context.Context, task Task) (Result, error) {
	return s.run(ctx, int(s.calls.Add(1))-1, task), nil
}

// work takes d, or less if it is stopped.
func work(ctx context.Context, d time.Duration, then Result) Result {
	select {
	case <-time.After(d):
		return then
	case <-ctx.Done():
		return Result{Stop: Interrupted, Usage: then.Usage}
	}
}

func supervise(t *testing.T, s *Supervisor, a Agent, task Task, stop Stop, took time.Duration) Result {
	t.Helper()
	start := time.Now()
	result, err := s.Run(t.Context(), a, task)
	if elapsed := time.Since(start); err != nil || result.Stop != stop || (elapsed-took).Abs() > tick {
		t.Errorf("%q (%s, %v) after %s, want %q after %s", result.Stop, result.Detail, err, elapsed, stop, took)
	}
	return result
}

func TestLimitsEndAnAgent(t *testing.T) {
	limits := Limits{Timeout: 10 * time.Minute, Stall: time.Minute}
	for name, c := range map[string]struct {
		told Progress
		stop Stop
		took time.Duration
	}{
		"silence":                 {Progress{}, Stalled, 90 * time.Second},
		"a long command":          {Progress{Busy: true}, TimedOut, 10 * time.Minute},
		"half of a large window":  {Progress{Context: 500_000, Window: 1_000_000}, ContextFull, 30 * time.Second},
		"less than half":          {Progress{Context: 499_999, Window: 1_000_000}, Stalled, 90 * time.Second},
		"90% of a smaller window": {Progress{Context: 180_000, Window: 200_000}, ContextFull, 30 * time.Second},
		"less than 90%":           {Progress{Context: 179_999, Window: 200_000}, Stalled, 90 * time.Second},
		"an unknown window":       {Progress{Context: 900_000}, Stalled, 90 * time.Second},
		"the budget":              {Progress{Busy: true, Usage: event.Usage{USD: 2}}, OverBudget, 30 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := &scripted{run: func(ctx context.Context, _ int, task Task) Result {
					time.Sleep(30 * time.Second)
					task.Watch(c.told)
					return work(ctx, time.Hour, Result{Usage: event.Usage{Output: 7}})
				}}
				if result := supervise(t, NewSupervisor(limits), a, Task{BudgetUSD: 2}, c.stop, c.took); result.Usage.Output != 7 {
					t.Errorf("usage %+v", result.Usage)
				}
			})
		})
	}
}

func TestTimeAsleepDoesNotCount(t *testing.T) {
	watch := &watchdog{limits: Limits{Timeout: time.Hour, Stall: time.Minute}}
	if err := watch.advance(8 * time.Hour); err != nil {
		t.Errorf("on waking: %v", err)
	}
}

func TestARateLimitHoldsItsAccountAndThenTheTaskGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSupervisor(Limits{Timeout: time.Minute, Stall: time.Minute, MaxWait: 6 * time.Hour})
		reset, spent := time.Now().Add(2*time.Hour), event.Usage{Input: 10, USD: 1}
		limited := &scripted{account: "a", run: func(_ context.Context, n int, task Task) Result {
			if n == 0 {
				return Result{Stop: RateLimited, ResetAt: reset, Usage: spent}
			}
			if task.BudgetUSD != 4 || !strings.HasPrefix(task.Prompt, "Work.") || !strings.Contains(task.Prompt, "git status") {
				t.Errorf("started again with $%v and %q", task.BudgetUSD, task.Prompt)
			}
			return Result{Stop: Finished, Usage: spent}
		}}
		var first sync.WaitGroup
		defer first.Wait()
		first.Go(func() {
			task := Task{Role: event.Author, Prompt: "Work.", BudgetUSD: 5}
			if got := supervise(t, s, limited, task, Finished, 2*time.Hour).Usage; got != spent.Plus(spent) {
				t.Errorf("usage %+v", got)
			}
		})
		synctest.Wait()

		finish := func(context.Context, int, Task) Result { return Result{Stop: Finished} }
		supervise(t, s, &scripted{account: "b", run: finish}, Task{}, Finished, 0)
		var waits []time.Time
		supervise(t, s, &scripted{account: "a", run: finish}, Task{Watch: func(p Progress) { waits = append(waits, p.WaitUntil) }}, Finished, 2*time.Hour)
		if !slices.EqualFunc(waits, []time.Time{reset}, time.Time.Equal) {
			t.Errorf("told of the waits %v", waits)
		}
	})
}

func TestAWaitThatTheProgramMakesItselfIsNotItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSupervisor(Limits{Timeout: 10 * time.Second, Stall: 5 * time.Second, MaxWait: time.Hour})
		a := &scripted{run: func(ctx context.Context, n int, task Task) Result {
			if n > 0 {
				return Result{Stop: Finished}
			}
			NewCall(task).Waits(time.Minute)
			return work(ctx, time.Minute+time.Second, Result{Stop: Finished})
		}}
		var first sync.WaitGroup
		defer first.Wait()
		first.Go(func() { supervise(t, s, a, Task{}, Finished, time.Minute+time.Second) })
		synctest.Wait()
		supervise(t, s, a, Task{}, Finished, time.Minute)
	})
}

func TestWaitingEnds(t *testing.T) {
	for name, c := range map[string]struct {
		stop  Stop
		reset time.Duration
		took  time.Duration
	}{
		"a reset later than the longest wait": {RateLimited, 2 * time.Hour, 0},
		"resets that keep moving":             {RateLimited, 25 * time.Minute, 50 * time.Minute},
		"a limit that names no reset":         {RateLimited, -time.Hour, 635*time.Second + 40*time.Minute},
		"a provider that stays broken":        {Overloaded, -time.Hour, 635*time.Second + 10*time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := &scripted{run: func(context.Context, int, Task) Result {
					return Result{Stop: c.stop, ResetAt: time.Now().Add(c.reset)}
				}}
				supervise(t, NewSupervisor(Limits{MaxWait: time.Hour}), a, Task{}, c.stop, c.took)
			})
		})
	}
}

func TestTheTimeLimitSpansRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := &scripted{run: func(ctx context.Context, _ int, _ Task) Result {
			return work(ctx, 40*time.Second+tick/2, Result{Stop: Overloaded, Usage: event.Usage{Output: 1}})
		}}
		supervise(t, NewSupervisor(Limits{Timeout: time.Minute, MaxWait: time.Hour}), a, Task{}, TimedOut, time.Minute+firstBackoff)
	})
}

func TestAWaitCanBeInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		a := &scripted{run: func(context.Context, int, Task) Result {
			return Result{Stop: RateLimited, Usage: event.Usage{Output: 3}}
		}}
		result, _ := NewSupervisor(Limits{MaxWait: time.Hour}).Run(ctx, a, Task{Watch: func(Progress) { cancel() }})
		if result.Stop != Interrupted || result.Usage.Output != 3 {
			t.Errorf("%+v", result)
		}
	})
}

func TestAtMostTenRunAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSupervisor(Limits{Timeout: 2 * time.Second})
		a := &scripted{run: func(ctx context.Context, _ int, _ Task) Result { return work(ctx, time.Second, Result{Stop: Finished}) }}
		var all sync.WaitGroup
		for range 35 {
			all.Go(func() {
				if result, _ := s.Run(t.Context(), a, Task{}); result.Stop != Finished {
					t.Errorf("%q: the time in the queue counted", result.Stop)
				}
			})
		}
		if synctest.Wait(); a.calls.Load() != 10 {
			t.Errorf("%d run at once", a.calls.Load())
		}
		all.Wait()
	})
}
