package tui

import (
	"context"
	"slices"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/store"
)

// feed reads what has changed on the board. It takes one look at a time.
type feed struct {
	project *project.Project
	board   *board.Board

	began bool
	// working is set while some card is with a session.
	working bool
	// seq is the last event that a look has passed on.
	seq int64
	// sessionsReadAt is when the sessions were last looked at. One that dies logs nothing.
	sessionsReadAt time.Time
	// followed holds the SPECs whose runs a look has passed on.
	followed map[string]bool
}

// boardChanges is what one look found. What has not changed is nil.
type boardChanges struct {
	events   []event.Event
	cards    *board.Cards
	overview *board.Overview
	// runs are those that are newly followed, or read again. Events move them on from there.
	runs []*dashboard
	err  error
}

// look follows the runs of the picked cards, and that of the selected SPEC. It
// leaves the feed where it was if it fails, so that nothing is missed.
func (f *feed) look(ctx context.Context, selected string) (n boardChanges, err error) {
	const sessionsInterval = 2 * time.Second
	seq, err := f.readEvents(ctx, &n)
	if err != nil {
		return boardChanges{}, err
	}
	kinds, specs := event.BoardKinds(), []string{selected}
	// A session that dies, a merge by hand and an edit of the evidence log nothing.
	due := time.Since(f.sessionsReadAt) > sessionsInterval
	if due {
		delete(f.followed, selected)
	}
	if !f.began || due && f.working || slices.ContainsFunc(n.events, func(e event.Event) bool { return slices.Contains(kinds, e.Body.Kind()) }) {
		cards, err := f.board.Cards(ctx)
		if err != nil {
			return boardChanges{}, err
		}
		n.cards = &cards
		f.working = slices.ContainsFunc(cards, func(c board.Card) bool { return c.State == board.Working })
		for _, c := range cards {
			if c.Picked() && c.Column != board.Backlog {
				specs = append(specs, c.Spec)
			}
		}
	}
	if n.runs, err = f.readRuns(ctx, specs); err != nil {
		return boardChanges{}, err
	}
	if n.cards != nil || due {
		overview, err := f.board.Overview(ctx)
		if err != nil {
			return boardChanges{}, err
		}
		n.overview, f.sessionsReadAt = &overview, time.Now()
	}
	for _, d := range n.runs {
		f.followed[d.state.Spec] = true
	}
	f.began, f.seq = true, seq
	return n, nil
}

// readEvents returns how far it has read. Of the past it reads only what agents cost.
func (f *feed) readEvents(ctx context.Context, n *boardChanges) (seq int64, err error) {
	if seq, err = f.project.Store.Head(ctx); err != nil || seq == f.seq {
		return seq, err
	}
	filter := store.Filter{After: f.seq}
	if !f.began {
		filter.Kinds = []event.Kind{event.KindAgentFinished}
	}
	n.events, err = f.project.Store.Events(ctx, filter)
	n.events = slices.DeleteFunc(n.events, func(e event.Event) bool { return e.Seq > seq })
	return seq, err
}

func (f *feed) readRuns(ctx context.Context, specs []string) (runs []*dashboard, err error) {
	for _, spec := range specs {
		if spec == "" || f.followed[spec] {
			continue
		}
		events, err := f.project.Store.Events(ctx, store.Filter{Spec: spec})
		if err != nil {
			return nil, err
		}
		d := &dashboard{state: run.Listed(ctx, f.project, spec, events)}
		for _, e := range events[max(len(events)-eventsKept, 0):] {
			d.addEvent(e)
		}
		runs = append(runs, d)
	}
	return runs, nil
}
