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
// a time. It keeps nothing in memory that its successor would miss.
type Lead struct {
	Layout Layout
	// Checkout is the project's root, where the SPECs are.
	Checkout  string
	Inspector Inspector
	Courier   Courier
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

// watchedKinds adds the turning points of each run to the board's own events.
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
	d := &director{
		Lead: lead, board: b, me: me, queue: queue, group: group,
		errands: map[string]errand{}, finished: make(chan string), news: make(chan struct{}, 1),
	}
	group.Go(func() error { return me.beat(working) })
	group.Go(func() error { return d.follow(working, &seen) })
	group.Go(func() error { return d.watchHolds(working) })
	group.Go(func() error { return d.loop(working) })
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

// director is a Lead at work.
type director struct {
	Lead
	board *Board
	me    *member
	queue store.Queue
	group *errgroup.Group
	// finished carries the id of a card whose errand has ended.
	finished chan string
	news     chan struct{}

	// The rest belongs to loop.
	errands map[string]errand
	faults  []Fault
	// looked is when the last pass began, and attentive since when there has been
	// no gap between passes, both on the database's clock.
	looked, attentive time.Time
	// starved is since when cards have had nothing but a missing session to wait for.
	starved time.Time
}

// errand is slow work on one card: a review, or its dispatch to a session.
type errand struct {
	session string
	cancel  context.CancelFunc
}

func (d *director) follow(ctx context.Context, seen *int64) error {
	for e, err := range d.board.store.Follow(ctx, store.Filter{Kinds: watchedKinds(), After: *seen}) {
		// The loop meets the same error, and tells of it.
		if err != nil {
			wait.For(ctx, tick)
			continue
		}
		select {
		case d.news <- struct{}{}:
		default:
		}
		*seen = e.Seq
		d.Watch(e)
	}
	return ctx.Err()
}

func (d *director) loop(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		if err := d.pass(ctx); errors.Is(err, errIdle) || errors.Is(err, errReplaced) {
			return err
		} else if err != nil && ctx.Err() == nil {
			d.willRetry("", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case id := <-d.finished:
			delete(d.errands, id)
		case <-d.news:
		case <-ticker.C:
		}
		d.gather()
	}
}

// gather lets one pass deal with all the errands that end at about the same time.
func (d *director) gather() {
	for enough := time.After(2 * time.Millisecond); ; {
		select {
		case id := <-d.finished:
			delete(d.errands, id)
		case <-enough:
			return
		}
	}
}
