package board

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/wait"
)

// turn is a lane's time with one card.
type turn struct {
	Lane
	order
	board *Board
	clone string
	// away is set when the lead works in another clone.
	away bool
}

func (t turn) take(ctx context.Context) error {
	ctx = store.Fenced(ctx, t.current)
	task, err := t.renew(ctx)
	if errors.Is(err, errFenced) {
		return nil
	} else if err != nil {
		return err
	}
	t.say(event.CardChanged{Action: "started", Detail: fmt.Sprintf("%s %s", task.Stage, task.Spec)})

	leased, lose := context.WithCancelCause(ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() { lose(t.keepLease(leased)) })
	err = t.work(leased, task)
	lose(nil)
	keeper.Wait()

	report := event.CardReported{Lane: t.Name, Outcome: outcomeOf(ctx, err)}
	if report.Outcome == event.Stuck || report.Outcome == event.Failed {
		report.Note = err.Error()
	}
	return t.deliver(ctx, report)
}

func outcomeOf(ctx context.Context, err error) event.Outcome {
	switch {
	case err == nil:
		return event.Finished
	case ctx.Err() != nil:
		return event.Returned
	case problem.KindOf(err) == problem.KindFailure:
		return event.Failed
	default:
		return event.Stuck
	}
}

// current fails once the order's epoch is over.
func (t turn) current(ctx context.Context, tx store.Tx) error {
	return atEpoch(ctx, tx, t.Card, t.Epoch)
}

func atEpoch(ctx context.Context, tx store.Tx, id string, epoch int64) error {
	e, err := load(ctx, tx, id)
	if err == nil && e.epoch != epoch {
		return errFenced
	}
	return err
}

func (t turn) renew(ctx context.Context) (task Task, err error) {
	_, err = t.board.update(ctx, t.Card, func(c *change) error {
		c.lease, task = c.now.Add(t.Lease).UnixMilli(), c.task()
		return nil
	})
	return task, err
}

// keepLease returns when the card is known to be lost. While the database is
// merely away the work goes on, since the lead cannot take the card back either.
func (t turn) keepLease(ctx context.Context) error {
	for wait.For(ctx, t.Lease/beatsPerLease) {
		if _, err := t.renew(ctx); errors.Is(err, errFenced) {
			return err
		}
	}
	return nil
}

func (t turn) work(ctx context.Context, task Task) error {
	fence := func(ctx context.Context) error {
		_, err := t.renew(store.Fenced(ctx, t.current))
		return err
	}
	var keeping sync.Mutex
	watch := func(e event.Event) {
		if e.Body.Kind() == event.KindFolded {
			keeping.Lock()
			// A fold that cannot be sent now goes with the next one.
			if err := t.keepFold(ctx, task); err != nil && ctx.Err() == nil {
				t.say(event.Notice{Text: "the lead does not know of this fold yet: " + err.Error()})
			}
			keeping.Unlock()
		}
		t.Watch(e)
	}
	if !t.away {
		task.Checkout = t.Checkout
		return t.Worker.Work(ctx, task, fence, watch)
	}
	if err := t.Courier.Fetch(ctx, task, t.Home); err != nil {
		return err
	}
	err := t.Worker.Work(ctx, task, fence, watch)
	last, cancel := lingering(ctx)
	defer cancel()
	if sendErr := t.send(last, task); sendErr != nil {
		return sendErr
	}
	return err
}

// keepFold makes a fold the point from which another lane would go on. A card
// that gets somewhere is forgiven its stumbles.
func (t turn) keepFold(ctx context.Context, task Task) error {
	if t.away {
		if err := t.send(ctx, task); err != nil {
			return err
		}
	}
	_, err := t.board.update(ctx, t.Card, func(c *change) error {
		c.stumbles = 0
		return nil
	})
	return err
}

func (t turn) send(ctx context.Context, task Task) error {
	if _, err := t.renew(ctx); err != nil {
		return err
	}
	if err := t.Courier.Send(ctx, task); err != nil {
		return err
	}
	_, err := t.board.update(ctx, t.Card, func(c *change) error {
		c.outbox = t.clone
		return nil
	})
	return err
}

// deliver tries until the database has answered.
func (t turn) deliver(ctx context.Context, report event.CardReported) error {
	ctx, cancel := lingering(ctx)
	defer cancel()
	for {
		_, err := t.board.update(ctx, t.Card, func(c *change) error {
			c.report(report.Outcome, report.Note)
			return nil
		})
		switch {
		case err == nil:
			t.say(report)
			return nil
		case errors.Is(err, errFenced):
			t.say(event.Notice{Text: "locked out: " + err.Error()})
			return nil
		case !wait.For(ctx, time.Second):
			return err
		}
	}
}

func (t turn) say(body event.Body) { t.Watch(event.Event{Time: time.Now(), Card: t.Card, Body: body}) }

// lingering returns a context that ends a little later than ctx.
func lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
