package crew

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"lead/internal/config"
	"lead/internal/event"
)

// ErrOverBudget means that the work has spent all that it may.
var ErrOverBudget = errors.New("the budget is spent")

// Spend is what counts against a budget.
type Spend struct {
	USD float64
	// Tokens are those of the agents that reported no cost.
	Tokens int64
}

// Plus returns s with one agent's usage added.
func (s Spend) Plus(u event.Usage) Spend {
	if u.USD > 0 {
		s.USD += u.USD
	} else {
		s.Tokens += u.Tokens()
	}
	return s
}

// Limit returns what the settings allow one run to spend.
func Limit(cfg config.Config) Spend {
	return Spend{cmp.Or(cfg.Budget, config.DefaultBudget), cmp.Or(cfg.TokenBudget, config.DefaultTokenBudget)}
}

// Exceeds returns an ErrOverBudget if s has reached limit.
func (s Spend) Exceeds(limit Spend) error {
	switch {
	case s.USD >= limit.USD:
		return fmt.Errorf("%w: $%.4g of $%.4g", ErrOverBudget, s.USD, limit.USD)
	case s.Tokens >= limit.Tokens:
		return fmt.Errorf("%w: %d of %d tokens (token_budget in lead.yaml)", ErrOverBudget, s.Tokens, limit.Tokens)
	default:
		return nil
	}
}

// budget adds up the usage of agents, finished or still at work.
type budget struct {
	limit, before Spend

	mu    sync.Mutex
	calls map[string]event.Usage
}

func newBudget(cfg config.Config, before Spend) *budget {
	return &budget{limit: Limit(cfg), before: before, calls: map[string]event.Usage{}}
}

// charge notes a call's usage so far, and returns the dollars that are left.
func (b *budget) charge(call string, u event.Usage) (float64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if u != (event.Usage{}) {
		b.calls[call] = u
	}
	spent := b.before
	for _, u := range b.calls {
		spent = spent.Plus(u)
	}
	return b.limit.USD - spent.USD, spent.Exceeds(b.limit)
}
