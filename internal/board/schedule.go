package board

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/wait"
)

// pass reads the board once, and starts every review and dispatch that is due.
func (sc *scheduler) pass(ctx context.Context) error {
	s, err := sc.board.snapshot(ctx)
	if err != nil {
		return err
	}
	sc.showFaults(s)
	if err := sc.reclaim(ctx, s); err != nil {
		return err
	}
	sc.cancelUnpicked(s)
	sc.startReviews(ctx, s)
	sc.startPolls(ctx, s)
	sc.startDispatches(ctx, s)
	if !sc.UntilIdle || !sc.idle(s) {
		return nil
	}
	if released, err := sc.releaseHolds(ctx); err != nil || released {
		return err
	}
	// A hold may have ended since the snapshot.
	if again, err := sc.board.entries(ctx, isPicked); err != nil || !reflect.DeepEqual(again, s.picked) {
		return err
	}
	return errIdle
}

func (sc *scheduler) showFaults(s snapshot) {
	// Sessions that start together with the lead get a moment to show up.
	if sc.faults == nil && s.now.Sub(cmp.Or(sc.awakeSince, s.now)) < min(sc.Lease/2, 3*time.Second) {
		return
	}
	faults := s.faults(sc.Layout)
	for _, f := range faults {
		if !slices.Contains(sc.faults, f) {
			sc.notice("", "fault: "+f.Text+"\n  "+f.Command)
		}
	}
	sc.faults = faults
}

// reclaim takes back the cards of sessions that have died or fallen silent.
func (sc *scheduler) reclaim(ctx context.Context, s snapshot) error {
	// If the lead itself was paused, by a database outage or a sleeping machine,
	// the lanes may have been too. They get time to renew their leases.
	if s.now.Sub(sc.lastPass) > sc.Lease/2 {
		sc.awakeSince = s.now
	}
	sc.lastPass = s.now
	justWoke := s.now.Sub(sc.awakeSince) < sc.Lease/2

	for _, e := range s.picked {
		if e.State != Working {
			continue
		}
		died := sc.board.died(s.sessions[e.Lane])
		if !died && (justWoke || e.lease > s.now.UnixMilli()) {
			continue
		}
		err := sc.updateIfUnchanged(ctx, e, func(c *change) error {
			if !died && c.lease > c.now.UnixMilli() {
				return nil
			}
			c.report(event.Lost, "")
			// The lane gets no other card until its next heartbeat.
			return setLease(ctx, c.tx, c.Lane, time.Time{})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// cancelUnpicked stops the operations of cards that the operator has unpicked.
func (sc *scheduler) cancelUnpicked(s snapshot) {
	for id, operation := range sc.operations {
		if !slices.ContainsFunc(s.picked, func(e entry) bool { return e.ID == id }) {
			operation.cancel()
		}
	}
}

func (sc *scheduler) startReviews(ctx context.Context, s snapshot) {
	running := 0
	for _, operation := range sc.operations {
		if operation.session == "" && !operation.poll {
			running++
		}
	}
	shared := false
	for _, r := range s.sessions {
		shared = shared || r.clone != sc.me.clone
	}
	for _, e := range s.picked {
		if _, busy := sc.operations[e.ID]; busy || e.State != InReview {
			continue
		}
		// A report that brings no evidence is quickly dealt with, and never waits.
		if e.outcome != event.Finished || running < reviewsAtOnce {
			running++
			sc.start(ctx, e, operation{}, func(ctx context.Context) error { return sc.review(ctx, e, shared) })
		}
	}
}

func (sc *scheduler) startDispatches(ctx context.Context, s snapshot) {
	cards := slices.Clone(s.picked)
	for i, e := range cards {
		// A card that is being reviewed or dispatched still takes up room in its lane.
		if operation, busy := sc.operations[e.ID]; busy && e.State == Ready {
			cards[i].State = InReview
			if operation.session != "" {
				cards[i].State, cards[i].Lane = Working, operation.session
			}
		}
	}
	live := slices.DeleteFunc(sc.Layout.Sessions(), func(name string) bool { return !s.live[name] })
	for _, a := range sc.Layout.assign(cards, live) {
		sc.start(ctx, a.entry, operation{session: a.session}, func(ctx context.Context) error { return sc.dispatch(ctx, a.entry, s.sessions[a.session]) })
	}
}

func (sc *scheduler) start(ctx context.Context, e entry, op operation, do func(context.Context) error) {
	own, cancel := context.WithCancel(ctx)
	op.cancel = cancel
	sc.operations[e.ID] = op
	sc.group.Go(func() error {
		defer cancel()
		if err := do(own); err != nil && own.Err() == nil {
			sc.willRetry(e.ID, err)
			wait.For(own, sc.Lease/heartbeatsPerLease)
		}
		select {
		case sc.finished <- e.ID:
		case <-ctx.Done():
		}
		return nil
	})
}

// idle reports whether no card can move. A card that only lacks a session is waited for as long as a lease lasts.
func (sc *scheduler) idle(s snapshot) bool {
	in := func(state State) bool {
		return slices.ContainsFunc(s.picked, func(e entry) bool { return e.State == state })
	}
	if len(sc.operations) > 0 || in(Working) || in(InReview) {
		sc.waitingSince = time.Time{}
		return false
	}
	if !in(Ready) {
		sc.waitingSince = time.Time{}
		return true
	}
	sc.waitingSince = cmp.Or(sc.waitingSince, s.now)
	return s.now.Sub(sc.waitingSince) > sc.Lease
}

func (sc *scheduler) notice(card, text string) {
	sc.Watch(event.Event{Time: time.Now(), Card: card, Body: event.Notice{Text: text}})
}

func (sc *scheduler) willRetry(card string, err error) {
	sc.notice(card, "the lead will try again: "+err.Error())
}
