package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/wait"
)

// pass starts whatever the board calls for now.
func (d *director) pass(ctx context.Context) error {
	s, err := d.board.snapshot(ctx)
	if err != nil {
		return err
	}
	d.showFaults(s)
	if err := d.reap(ctx, s); err != nil {
		return err
	}
	d.abandonStale(s)
	d.startReviews(ctx, s)
	d.startDispatches(ctx, s)
	if !d.UntilIdle || !d.idle(s) {
		return nil
	}
	if released, err := d.releaseHolds(ctx); err != nil || released {
		return err
	}
	// A hold may have ended since the snapshot.
	if again, err := d.board.entries(ctx, isPicked); err != nil || !slices.Equal(again, s.picked) {
		return err
	}
	return errIdle
}

func (d *director) showFaults(s snapshot) {
	// Sessions that start together with the lead get a moment to show up.
	if d.faults == nil && s.now.Sub(cmp.Or(d.attentive, s.now)) < min(d.Lease/2, 3*time.Second) {
		return
	}
	faults := s.faults(d.Layout)
	for _, f := range faults {
		if !slices.Contains(d.faults, f) {
			d.notice("", "fault: "+f.Text+"\n  "+f.Command)
		}
	}
	d.faults = faults
}

// reap takes back the cards of sessions that have died or fallen silent.
func (d *director) reap(ctx context.Context, s snapshot) error {
	// If the lead itself was away, because the database was or the machine slept,
	// the lanes may have been too: they get time for a heartbeat.
	if s.now.Sub(d.looked) > d.Lease/2 {
		d.attentive = s.now
	}
	d.looked = s.now
	patient := s.now.Sub(d.attentive) < d.Lease/2

	for _, e := range s.picked {
		if e.State != Working {
			continue
		}
		died := d.board.died(s.sessions[e.Lane])
		if !died && (patient || e.lease > s.now.UnixMilli()) {
			continue
		}
		err := d.settle(ctx, e, func(c *change) error {
			if !died && c.lease > c.now.UnixMilli() {
				return nil
			}
			c.report(event.Lost, "")
			// It gets no other card before it has been heard from again.
			return setLease(ctx, c.tx, c.Lane, time.Time{})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// abandonStale stops the errands of cards that the operator has unpicked.
func (d *director) abandonStale(s snapshot) {
	for id, errand := range d.errands {
		if !slices.ContainsFunc(s.picked, func(e entry) bool { return e.ID == id }) {
			errand.cancel()
		}
	}
}

func (d *director) startReviews(ctx context.Context, s snapshot) {
	running := 0
	for _, errand := range d.errands {
		if errand.session == "" {
			running++
		}
	}
	shared := false
	for _, r := range s.sessions {
		shared = shared || r.clone != d.me.clone
	}
	for _, e := range s.picked {
		if _, busy := d.errands[e.ID]; busy || e.State != InReview {
			continue
		}
		// A report that brings no evidence is quickly dealt with, and never waits.
		if e.outcome != event.Finished || running < reviewsAtOnce {
			running++
			d.start(ctx, e, "", func(ctx context.Context) error { return d.review(ctx, e, shared) })
		}
	}
}

func (d *director) startDispatches(ctx context.Context, s snapshot) {
	cards := slices.Clone(s.picked)
	for i, e := range cards {
		// A card with an errand keeps the place that it has or is about to get.
		if errand, busy := d.errands[e.ID]; busy && e.State == Ready {
			cards[i].State = InReview
			if errand.session != "" {
				cards[i].State, cards[i].Lane = Working, errand.session
			}
		}
	}
	live := slices.DeleteFunc(d.Layout.Sessions(), func(name string) bool { return !s.live[name] })
	for _, a := range d.Layout.assign(cards, live) {
		d.start(ctx, a.entry, a.session, func(ctx context.Context) error { return d.dispatch(ctx, a.entry, s.sessions[a.session]) })
	}
}

func (d *director) start(ctx context.Context, e entry, session string, do func(context.Context) error) {
	own, cancel := context.WithCancel(ctx)
	d.errands[e.ID] = errand{session: session, cancel: cancel}
	d.group.Go(func() error {
		defer cancel()
		if err := do(own); err != nil && own.Err() == nil {
			d.willRetry(e.ID, err)
			wait.For(own, d.Lease/beatsPerLease)
		}
		select {
		case d.finished <- e.ID:
		case <-ctx.Done():
		}
		return nil
	})
}

// idle reports whether no card can move. One that lacks only a session is given a lease's time.
func (d *director) idle(s snapshot) bool {
	in := func(state State) bool {
		return slices.ContainsFunc(s.picked, func(e entry) bool { return e.State == state })
	}
	if len(d.errands) > 0 || in(Working) || in(InReview) {
		d.starved = time.Time{}
		return false
	}
	if !in(Ready) {
		d.starved = time.Time{}
		return true
	}
	d.starved = cmp.Or(d.starved, s.now)
	return s.now.Sub(d.starved) > d.Lease
}

func (d *director) notice(card, text string) {
	d.Watch(event.Event{Time: time.Now(), Card: card, Body: event.Notice{Text: text}})
}

func (d *director) willRetry(card string, err error) {
	d.notice(card, "the lead will try again: "+err.Error())
}
