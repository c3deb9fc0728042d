package board

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/event"
	"lead/internal/store"
	"lead/internal/wait"
)

// Lead is the session that dispatches cards and moves them. A board has one at
// a time. All its state is in the database, so another can take over.
type Lead struct {
	Layout Layout
	// Checkout is the project's root, where the SPECs are.
	Checkout  string
	Reviewer  Reviewer
	Transport Transport
	// PullRequests may be nil if no card ends in one. Each is read once in PollInterval,
	// and revised MaxRevisions times before its card is held.
	PullRequests PullRequests
	PollInterval time.Duration
	MaxRevisions int
	// Lease is how long a lane may be silent before its card is taken back, and
	// how long UntilIdle waits for a missing session. Zero means DefaultLease.
	Lease time.Duration
	// UntilIdle ends the lead when nothing can move.
	UntilIdle bool
	// Sessions, if set, runs beside the lead from the moment it is live. It must
	// return by the time its context ends; an error of its own ends the lead.
	Sessions func(context.Context) error
	// Watch is told of the board's events and faults, from several goroutines.
	Watch func(event.Event)
}

const (
	// tick is how often the lead looks at the board unprompted, since a session that dies logs nothing.
	tick = 500 * time.Millisecond
	// reviewsAtOnce limits the checks that the lead runs side by side.
	reviewsAtOnce = 4
)

// watchedKinds adds the main events of each run to the board's own events.
func watchedKinds() []event.Kind {
	return append(event.BoardKinds(), event.KindAttempted, event.KindRejected, event.KindFolded, event.KindAgentWaiting)
}

// errIdle ends the goroutines of a lead that has nothing left to do.
var errIdle = errors.New("idle")

// Direct leads the board until ctx ends or, with UntilIdle, until nothing can move.
func (b *Board) Direct(ctx context.Context, lead Lead) error {
	lead.Lease = cmp.Or(lead.Lease, DefaultLease)
	queue, err := b.store.Queue(ctx, queueConfig())
	if err != nil {
		return err
	}
	defer queue.Close()
	me, err := b.join(ctx, leadName, lead.Layout)
	if err != nil {
		return err
	}
	defer me.leave(ctx)
	seen, err := b.store.Head(ctx)
	if err != nil {
		return err
	}

	group, working := errgroup.WithContext(store.Fenced(ctx, me.current))
	sc := &scheduler{
		Lead: lead, board: b, me: me, queue: queue, group: group,
		operations: map[string]operation{}, polls: map[string]lastPoll{}, finished: make(chan string), events: make(chan struct{}, 1),
	}
	group.Go(func() error { return me.heartbeat(working) })
	group.Go(func() error { return sc.follow(working, &seen) })
	group.Go(func() error { return sc.watchHolds(working) })
	group.Go(func() error { return sc.loop(working) })
	if lead.Sessions != nil {
		group.Go(func() error { return lead.Sessions(working) })
	}
	if err := group.Wait(); !errors.Is(err, errIdle) {
		return err
	}
	unseen, err := b.store.Events(ctx, store.Filter{Kinds: watchedKinds(), After: seen})
	for _, e := range unseen {
		lead.Watch(e)
	}
	return err
}

// scheduler is the state of a running Lead.
type scheduler struct {
	Lead
	board *Board
	me    *liveSession
	queue store.Queue
	group *errgroup.Group
	// finished carries the id of a card whose operation has ended.
	finished chan string
	events   chan struct{}

	// Only the goroutine that runs loop uses the fields below.
	operations map[string]operation
	polls      map[string]lastPoll
	faults     []Fault
	// lastPass is when the last pass began, and awakeSince is when the lead last
	// came back from a pause. Both are on the database's clock.
	lastPass, awakeSince time.Time
	// waitingSince is when the ready cards began to wait for nothing but a missing session.
	waitingSince time.Time
}

// operation is slow work on one card: a review, a poll of its pull request, or its dispatch to a session.
type operation struct {
	session string
	poll    bool
	cancel  context.CancelFunc
}

func (sc *scheduler) follow(ctx context.Context, seen *int64) error {
	for e, err := range sc.board.store.Follow(ctx, store.Filter{Kinds: watchedKinds(), After: *seen}) {
		// The scheduling loop gets the same error, and reports it.
		if err != nil {
			wait.For(ctx, tick)
			continue
		}
		select {
		case sc.events <- struct{}{}:
		default:
		}
		*seen = e.Seq
		sc.Watch(e)
	}
	return ctx.Err()
}

func (sc *scheduler) loop(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		if err := sc.pass(ctx); errors.Is(err, errIdle) || errors.Is(err, errReplaced) {
			return err
		} else if err != nil && ctx.Err() == nil {
			sc.willRetry("", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case id := <-sc.finished:
			delete(sc.operations, id)
		case <-sc.events:
		case <-ticker.C:
		}
		sc.drainFinished()
	}
}

// drainFinished lets one pass deal with all the operations that end at about the same time.
func (sc *scheduler) drainFinished() {
	for enough := time.After(2 * time.Millisecond); ; {
		select {
		case id := <-sc.finished:
			delete(sc.operations, id)
		case <-enough:
			return
		}
	}
}
