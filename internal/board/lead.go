package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/event"
	"lead/internal/store"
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
	// tick is how often the lead looks for what logs no event: a session's death.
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
	me, err := b.join(ctx, LeadName, lead.Layout)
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
			pause(ctx, tick)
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
			d.notice("", "the lead will try again: "+err.Error())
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
			d.notice(e.ID, "the lead will try again: "+err.Error())
			pause(own, d.Lease/beatsPerLease)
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
