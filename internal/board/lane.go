package board

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
)

// Lane is a session that does the stages which the lead sends to its name.
type Lane struct {
	Name    string
	Worker  Worker
	Courier Courier
	// Watch is told what happens in the lane, from several goroutines.
	Watch func(event.Event)
}

// order is the job that tells a lane to take a card.
type order struct {
	Card  string `json:"card"`
	Epoch int64  `json:"epoch"`
	// Home is the lead's clone, and Checkout its folder.
	Home     string        `json:"home"`
	Checkout string        `json:"checkout"`
	Lease    time.Duration `json:"lease"`
}

func (order) Kind() string { return "order" }

// queueConfig is what the lead and the lanes have in common.
func queueConfig() river.Config {
	// River notices a dead worker only by a job's age, far too late for a card.
	// The lease does that; these limits merely let it clear away the rows.
	const forever = 30 * 24 * time.Hour
	return river.Config{
		JobTimeout:           forever,
		RescueStuckJobsAfter: forever,
		MaxAttempts:          1,
		FetchCooldown:        river.FetchCooldownMin,
		ReindexerSchedule:    river.NeverSchedule(),
	}
}

// Serve runs the lane until ctx ends, and then hands back its cards.
func (b *Board) Serve(ctx context.Context, lane Lane) error {
	if err := CheckLaneName(lane.Name); err != nil {
		return err
	}
	clone, err := b.Clone()
	if err != nil {
		return err
	}
	config := queueConfig()
	config.Queues = map[string]river.QueueConfig{lane.Name: {MaxWorkers: capacity(lane.Name)}}
	config.Workers = river.NewWorkers()
	var turns sync.RWMutex
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[order]) error {
		turns.RLock()
		defer turns.RUnlock()
		return turn{Lane: lane, order: job.Args, board: b, away: job.Args.Home != clone, clone: clone}.take(ctx)
	}))
	queue, err := b.store.Queue(ctx, config)
	if err != nil {
		return err
	}
	defer queue.Close()

	me, err := b.join(ctx, lane.Name, 0)
	if err != nil {
		return err
	}
	defer me.leave(ctx)
	working, stop := context.WithCancel(ctx)
	defer stop()
	if err := queue.Start(working); err != nil {
		return err
	}
	lane.Watch(event.Event{Time: time.Now(), Body: event.SessionChanged{Name: lane.Name, Live: true}})
	err = me.beat(ctx)

	stop()
	// The turns are waited for however long they take to save their work; River,
	// which may be waiting for a database that is gone, only briefly.
	turns.Lock()
	defer turns.Unlock()
	select {
	case <-queue.Stopped():
	case <-time.After(farewell):
	}
	return err
}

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
	for pause(ctx, t.Lease/beatsPerLease) {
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
	if !t.away {
		task.Checkout = t.Checkout
		return t.Worker.Work(ctx, task, fence, t.Watch)
	}
	if err := t.Courier.Fetch(ctx, task, t.Home); err != nil {
		return err
	}
	var sending sync.Mutex
	err := t.Worker.Work(ctx, task, fence, func(e event.Event) {
		if e.Body.Kind() == event.KindFolded {
			sending.Lock()
			// A fold that cannot be sent now goes with the next one.
			if err := t.send(ctx, task); err != nil {
				t.say(event.Notice{Text: "the fold is only in this clone so far: " + err.Error()})
			}
			sending.Unlock()
		}
		t.Watch(e)
	})
	last, cancel := lingering(ctx)
	defer cancel()
	if sendErr := t.send(last, task); sendErr != nil {
		return sendErr
	}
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
		case !pause(ctx, time.Second):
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
