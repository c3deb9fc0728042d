package worktree

import (
	"context"
	"runtime"
	"sync"
)

type urgentKey struct{}

// Urgently marks the work on a tree for which an agent waits. Other work can catch up while the agent is busy.
func Urgently(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

func isUrgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

// priority keeps other work on trees from taking the cores that urgent work needs.
type priority struct {
	mu     sync.Mutex
	urgent int
	// eased is closed when some urgent work is done.
	eased chan struct{}
}

// enter waits until there is room for the work. Call leave when that is done.
func (p *priority) enter(ctx context.Context) (leave func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.eased == nil {
		p.eased = make(chan struct{})
	}
	if isUrgent(ctx) {
		p.urgent++
		return p.leave
	}
	for p.full() && ctx.Err() == nil {
		eased := p.eased
		p.mu.Unlock()
		select {
		case <-eased:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return func() {}
}

func (p *priority) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.urgent--
	close(p.eased)
	p.eased = make(chan struct{})
}

// full allows for more than one core to a tree, as a walk or a fill uses.
func (p *priority) full() bool { return 2*p.urgent >= runtime.GOMAXPROCS(0) }

func (p *priority) holdsBack() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.full()
}
