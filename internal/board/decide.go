package board

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/riverqueue/river"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/wait"
)

// holdInterval is how often the lead checks whether the operator has ended a hold.
const holdInterval = 2 * time.Second

// updateIfUnchanged applies edit to a card, unless its epoch or state has changed since e was read.
func (sc *scheduler) updateIfUnchanged(ctx context.Context, e entry, edit func(*change) error) error {
	_, err := sc.board.update(ctx, e.ID, func(c *change) error {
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
func (sc *scheduler) dispatch(ctx context.Context, e entry, to registration) error {
	task, err := sc.prepareTask(ctx, e, to)
	if err != nil {
		return sc.retryOrHold(ctx, e, nil, err)
	}
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		// The operator has edited or rerouted it meanwhile; the next pass sees how.
		if !reflect.DeepEqual(c.Card, e.Card) {
			return nil
		}
		c.dispatch(to.name, task, sc.Lease)
		_, err := sc.queue.InsertTx(ctx, c.tx.Tx, jobArgs{Card: c.ID, Epoch: c.epoch, Home: sc.me.clone, Checkout: sc.Checkout, Lease: sc.Lease}, &river.InsertOpts{Queue: to.name})
		return err
	})
}

func (sc *scheduler) prepareTask(ctx context.Context, e entry, to registration) (Task, error) {
	if err := sc.fetchPending(ctx, e); err != nil {
		return Task{}, err
	}
	task, err := sc.Reviewer.Prepare(ctx, e.task())
	if err != nil || to.clone == sc.me.clone {
		return task, err
	}
	return task, sc.Transport.Send(ctx, task)
}

// fetchPending fetches what a lane in another clone has sent.
func (sc *scheduler) fetchPending(ctx context.Context, e entry) error {
	if e.outbox == "" {
		return nil
	}
	if err := sc.Transport.Fetch(ctx, e.task(), e.outbox); err != nil {
		return err
	}
	// From here on the lead's copy is the newer one: the operator may change it.
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		c.outbox = ""
		return nil
	})
}

// review decides what becomes of a card that has left its session. The board
// is shared if it has sessions in other clones.
func (sc *scheduler) review(ctx context.Context, e entry, shared bool) error {
	if err := sc.fetchPending(ctx, e); err != nil {
		return sc.retryOrHold(ctx, e, nil, err)
	}
	switch e.outcome {
	case event.Finished:
		return sc.checkEvidence(ctx, e, shared)
	case event.Stuck:
		return sc.holdUnlessAnswered(ctx, e)
	default:
		return sc.redo(ctx, e, cmp.Or(e.note, e.Lane+" died or fell silent"))
	}
}

func (sc *scheduler) checkEvidence(ctx context.Context, e entry, shared bool) error {
	fence := func(ctx context.Context) error {
		return sc.board.store.Write(store.Fenced(ctx, sc.me.current), func(tx store.Tx) error { return atEpoch(ctx, tx, e.ID, e.epoch) })
	}
	read, err := sc.Reviewer.Review(ctx, e.task(), fence)
	url := ""
	if err == nil && e.stage() == Sync && sc.PullRequests != nil {
		url, err = sc.PullRequests.Publish(ctx, e.task(), fence)
	}
	if redo, ok := errors.AsType[Redo](err); ok {
		return sc.redo(ctx, e, redo.Why)
	} else if err != nil {
		return sc.retryOrHold(ctx, e, read, err)
	}
	if url != "" {
		return sc.updateIfUnchanged(ctx, e, func(c *change) error {
			c.publish(url, read)
			return nil
		})
	}
	if shared && e.stage() == Sync {
		if err := sc.Transport.Publish(ctx, e.task()); err != nil {
			sc.notice(e.ID, "merged in this clone, but not on the remote: "+err.Error())
		}
	}
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		c.accept(read)
		return nil
	})
}

// holdUnlessAnswered holds a blocked card, unless the operator has answered the blocker already.
func (sc *scheduler) holdUnlessAnswered(ctx context.Context, e entry) error {
	dispatched, err := sc.board.store.Events(ctx, store.Filter{Card: e.ID, Kinds: []event.Kind{event.KindCardDispatched}, Last: 1})
	if err != nil {
		return err
	}
	since, err := sc.board.store.Events(ctx, store.Filter{Spec: e.Spec, Kinds: []event.Kind{event.KindResolved}, After: dispatched[0].Seq})
	if err != nil {
		return err
	}
	if len(since) == 0 {
		return sc.retryOrHold(ctx, e, nil, problem.Blocked("%s", e.note))
	}
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		c.release("its blocker was answered")
		return nil
	})
}

// redo has the stage done again, from its last fold.
func (sc *scheduler) redo(ctx context.Context, e entry, cause string) error {
	stamp, err := sc.Reviewer.Stamp(ctx, e.task())
	if err != nil {
		return err
	}
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		// A lane that was lost is given up, even if the operator chose it.
		if e.outcome == event.Lost {
			c.routed = false
		}
		if e.outcome != event.Finished && !c.routed {
			c.Lane = ""
		}
		if e.outcome == event.Returned || c.countFailure(cause, stamp) {
			c.State = Ready
		}
		return nil
	})
}

// retryOrHold has the step tried again if the cause is a failure that may be temporary,
// and otherwise holds the card.
func (sc *scheduler) retryOrHold(ctx context.Context, e entry, read []string, cause error) error {
	stamp, err := sc.Reviewer.Stamp(ctx, e.task())
	if err != nil {
		return err
	}
	again := false
	err = sc.updateIfUnchanged(ctx, e, func(c *change) error {
		if problem.KindOf(cause) == problem.KindFailure {
			again = c.countFailure(cause.Error(), stamp)
		} else {
			c.hold(cause.Error(), stamp, read)
		}
		return nil
	})
	if again {
		wait.For(ctx, sc.Lease/3)
	}
	return err
}

func (sc *scheduler) watchHolds(ctx context.Context) error {
	for {
		if _, err := sc.releaseHolds(ctx); err != nil && ctx.Err() == nil {
			sc.willRetry("", err)
		}
		if !wait.For(ctx, holdInterval) {
			return ctx.Err()
		}
	}
}

// releaseHolds releases each held card whose blocker was answered, or whose SPEC or branch has changed.
func (sc *scheduler) releaseHolds(ctx context.Context) (released bool, err error) {
	held, err := sc.board.entries(ctx, "state = 'held'")
	if err != nil {
		return false, err
	}
	for _, e := range held {
		stamp, err := sc.Reviewer.Stamp(ctx, e.task())
		if err != nil {
			return released, err
		}
		if stamp == e.stamp || stamp == "" {
			continue
		}
		released = true
		if err := sc.updateIfUnchanged(ctx, e, func(c *change) error {
			c.release("its blocker was answered, or its SPEC or branch has changed")
			return nil
		}); err != nil {
			return released, err
		}
	}
	return released, nil
}
