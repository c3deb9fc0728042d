package board

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/wait"
)

// holdInterval is how often the lead looks whether the operator has ended a hold.
const holdInterval = 2 * time.Second

// settle applies edit to a card, unless that has changed hands since e was read.
func (d *director) settle(ctx context.Context, e entry, edit func(*change) error) error {
	_, err := d.board.update(ctx, e.ID, func(c *change) error {
		if c.epoch != e.epoch || c.State != e.State {
			return errFenced
		}
		return edit(c)
	})
	if errors.Is(err, errFenced) {
		return nil
	}
	return err
}

// dispatch gives a card to a session. The move and the job commit together.
func (d *director) dispatch(ctx context.Context, e entry, to registration) error {
	task, err := d.pack(ctx, e, to)
	if err != nil {
		return d.setback(ctx, e, nil, err)
	}
	return d.settle(ctx, e, func(c *change) error {
		// The operator has edited or rerouted it meanwhile; the next pass sees how.
		if c.Card != e.Card {
			return nil
		}
		c.dispatch(to.name, task, d.Lease)
		_, err := d.queue.InsertTx(ctx, c.tx.Tx, order{Card: c.ID, Epoch: c.epoch, Home: d.me.clone, Checkout: d.Checkout, Lease: d.Lease}, &river.InsertOpts{Queue: to.name})
		return err
	})
}

func (d *director) pack(ctx context.Context, e entry, to registration) (Task, error) {
	if err := d.collect(ctx, e); err != nil {
		return Task{}, err
	}
	task, err := d.Inspector.Prepare(ctx, e.task())
	if err != nil || to.clone == d.me.clone {
		return task, err
	}
	return task, d.Courier.Send(ctx, task)
}

// collect fetches what a lane in another clone has sent.
func (d *director) collect(ctx context.Context, e entry) error {
	if e.outbox == "" {
		return nil
	}
	if err := d.Courier.Fetch(ctx, e.task(), e.outbox); err != nil {
		return err
	}
	// From here on the lead's copy is the newer one: the operator may change it.
	return d.settle(ctx, e, func(c *change) error {
		c.outbox = ""
		return nil
	})
}

// review decides what becomes of a card that has left its session. The board
// is shared if it has sessions in other clones.
func (d *director) review(ctx context.Context, e entry, shared bool) error {
	if err := d.collect(ctx, e); err != nil {
		return d.setback(ctx, e, nil, err)
	}
	switch e.outcome {
	case event.Finished:
		return d.inspect(ctx, e, shared)
	case event.Stuck:
		return d.holdUnlessAnswered(ctx, e)
	default:
		return d.redo(ctx, e, cmp.Or(e.note, e.Lane+" died or fell silent"))
	}
}

func (d *director) inspect(ctx context.Context, e entry, shared bool) error {
	fence := func(ctx context.Context) error {
		return d.board.store.Write(store.Fenced(ctx, d.me.current), func(tx store.Tx) error { return atEpoch(ctx, tx, e.ID, e.epoch) })
	}
	read, err := d.Inspector.Review(ctx, e.task(), fence)
	if redo, ok := errors.AsType[Redo](err); ok {
		return d.redo(ctx, e, redo.Why)
	} else if err != nil {
		return d.setback(ctx, e, read, err)
	}
	if shared && e.stage() == Sync {
		if err := d.Courier.Publish(ctx, e.task()); err != nil {
			d.notice(e.ID, "merged in this clone, but not on the remote: "+err.Error())
		}
	}
	return d.settle(ctx, e, func(c *change) error {
		c.accept(read)
		return nil
	})
}

// holdUnlessAnswered allows for an operator who was quicker than the lead.
func (d *director) holdUnlessAnswered(ctx context.Context, e entry) error {
	dispatched, err := d.board.store.Events(ctx, store.Filter{Card: e.ID, Kinds: []event.Kind{event.KindCardDispatched}, Last: 1})
	if err != nil {
		return err
	}
	since, err := d.board.store.Events(ctx, store.Filter{Spec: e.Spec, Kinds: []event.Kind{event.KindResolved}, After: dispatched[0].Seq})
	if err != nil {
		return err
	}
	if len(since) == 0 {
		return d.setback(ctx, e, nil, problem.Blocked("%s", e.note))
	}
	return d.settle(ctx, e, func(c *change) error {
		c.release("its blocker was answered")
		return nil
	})
}

// redo has the stage done again, from its last fold.
func (d *director) redo(ctx context.Context, e entry, cause string) error {
	stamp, err := d.Inspector.Stamp(ctx, e.task())
	if err != nil {
		return err
	}
	return d.settle(ctx, e, func(c *change) error {
		// Not even the operator's choice of a lane outlives that lane.
		if e.outcome == event.Lost {
			c.routed = false
		}
		if e.outcome != event.Finished && !c.routed {
			c.Lane = ""
		}
		if e.outcome == event.Returned || c.stumble(cause, stamp) {
			c.State = Ready
		}
		return nil
	})
}

// setback holds a card for the cause, unless that is a failure which may pass.
func (d *director) setback(ctx context.Context, e entry, read []string, cause error) error {
	stamp, err := d.Inspector.Stamp(ctx, e.task())
	if err != nil {
		return err
	}
	again := false
	err = d.settle(ctx, e, func(c *change) error {
		if problem.KindOf(cause) == problem.KindFailure {
			again = c.stumble(cause.Error(), stamp)
		} else {
			c.hold(cause.Error(), stamp, read)
		}
		return nil
	})
	if again {
		wait.For(ctx, d.Lease/3)
	}
	return err
}

func (d *director) watchHolds(ctx context.Context) error {
	for {
		if _, err := d.releaseHolds(ctx); err != nil && ctx.Err() == nil {
			d.willRetry("", err)
		}
		if !wait.For(ctx, holdInterval) {
			return ctx.Err()
		}
	}
}

// releaseHolds lets the held cards flow whose blocker, SPEC or branch the operator has seen to.
func (d *director) releaseHolds(ctx context.Context) (released bool, err error) {
	held, err := d.board.entries(ctx, "state = 'held'")
	if err != nil {
		return false, err
	}
	for _, e := range held {
		stamp, err := d.Inspector.Stamp(ctx, e.task())
		if err != nil {
			return released, err
		}
		if stamp == e.stamp || stamp == "" {
			continue
		}
		released = true
		if err := d.settle(ctx, e, func(c *change) error {
			c.release("its blocker was answered, or its SPEC or branch has changed")
			return nil
		}); err != nil {
			return released, err
		}
	}
	return released, nil
}
