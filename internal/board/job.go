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

// job is a lane's work on one stage of one card.
type job struct {
	Lane
	jobArgs
	board *Board
	clone string
	// remote is set when the lead works in another clone.
	remote bool
}

func (j job) take(ctx context.Context) error {
	ctx = store.Fenced(ctx, j.current)
	task, err := j.renew(ctx)
	if errors.Is(err, errFenced) {
		return nil
	} else if err != nil {
		return err
	}
	j.emit(event.CardChanged{Action: "started", Detail: fmt.Sprintf("%s %s", task.Stage, task.Spec)})

	leased, lose := context.WithCancelCause(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() { lose(j.keepLease(leased)) })
	err = j.work(leased, task)
	lose(nil)
	renewer.Wait()

	report := event.CardReported{Lane: j.Name, Outcome: outcomeOf(ctx, err)}
	if report.Outcome == event.Stuck || report.Outcome == event.Failed {
		report.Note = err.Error()
	}
	return j.sendReport(ctx, report)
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

// current fails once the job's epoch is over.
func (j job) current(ctx context.Context, tx store.Tx) error {
	return atEpoch(ctx, tx, j.Card, j.Epoch)
}

func atEpoch(ctx context.Context, tx store.Tx, id string, epoch int64) error {
	e, err := load(ctx, tx, id)
	if err == nil && e.epoch != epoch {
		return errFenced
	}
	return err
}

func (j job) renew(ctx context.Context) (task Task, err error) {
	_, err = j.board.update(ctx, j.Card, func(c *change) error {
		c.lease, task = c.now.Add(j.Lease).UnixMilli(), c.task()
		return nil
	})
	return task, err
}

// keepLease returns when the card is known to be lost. While the database is
// unreachable the work goes on, since the lead cannot take the card back either.
func (j job) keepLease(ctx context.Context) error {
	for wait.For(ctx, j.Lease/heartbeatsPerLease) {
		if _, err := j.renew(ctx); errors.Is(err, errFenced) {
			return err
		}
	}
	return nil
}

func (j job) work(ctx context.Context, task Task) error {
	fence := func(ctx context.Context) error {
		_, err := j.renew(store.Fenced(ctx, j.current))
		return err
	}
	var saving sync.Mutex
	watch := func(e event.Event) {
		if e.Body.Kind() == event.KindFolded {
			saving.Lock()
			// A fold that cannot be sent now goes with the next one.
			if err := j.saveFold(ctx, task); err != nil && ctx.Err() == nil {
				j.emit(event.Notice{Text: "the lead does not know of this fold yet: " + err.Error()})
			}
			saving.Unlock()
		}
		j.Watch(e)
	}
	if !j.remote {
		task.Checkout = j.Checkout
		return j.Worker.Work(ctx, task, fence, watch)
	}
	if err := j.Transport.Fetch(ctx, task, j.Home); err != nil {
		return err
	}
	err := j.Worker.Work(ctx, task, fence, watch)
	last, cancel := withGrace(ctx)
	defer cancel()
	if sendErr := j.send(last, task); sendErr != nil {
		return sendErr
	}
	return err
}

// saveFold makes a fold the point from which another lane would go on. Since
// the card has made progress, its count of failures starts again.
func (j job) saveFold(ctx context.Context, task Task) error {
	if j.remote {
		if err := j.send(ctx, task); err != nil {
			return err
		}
	}
	_, err := j.board.update(ctx, j.Card, func(c *change) error {
		c.failures = 0
		return nil
	})
	return err
}

func (j job) send(ctx context.Context, task Task) error {
	if _, err := j.renew(ctx); err != nil {
		return err
	}
	if err := j.Transport.Send(ctx, task); err != nil {
		return err
	}
	_, err := j.board.update(ctx, j.Card, func(c *change) error {
		c.outbox = j.clone
		return nil
	})
	return err
}

// sendReport records how the stage ended, and retries until the database has answered.
func (j job) sendReport(ctx context.Context, report event.CardReported) error {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	for {
		_, err := j.board.update(ctx, j.Card, func(c *change) error {
			c.report(report.Outcome, report.Note)
			return nil
		})
		switch {
		case err == nil:
			j.emit(report)
			return nil
		case errors.Is(err, errFenced):
			j.emit(event.Notice{Text: "locked out: " + err.Error()})
			return nil
		case !wait.For(ctx, time.Second):
			return err
		}
	}
}

func (j job) emit(body event.Body) { j.Watch(event.Event{Time: time.Now(), Card: j.Card, Body: body}) }

// withGrace returns a context that ends a little later than ctx.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
