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
	// seq is the last event that a look has passed on.
	seq int64
	// rollCall is when the sessions were last looked at. One that dies logs nothing.
	rollCall time.Time
	// followed holds the SPECs whose runs a look has passed on.
	followed map[string]bool
}

// news is what one look found. What has not changed is nil.
type news struct {
	events   []event.Event
	cards    *board.Cards
	overview *board.Overview
	// runs are those of newly picked cards. Events move them on from there.
	runs []*run.State
	err  error
}

// look leaves the feed where it was if it fails, so that nothing is missed.
func (f *feed) look(ctx context.Context) (n news, err error) {
	const rollCallInterval = 2 * time.Second
	seq, err := f.readEvents(ctx, &n)
	if err != nil {
		return news{}, err
	}
	kinds := event.BoardKinds()
	if !f.began || slices.ContainsFunc(n.events, func(e event.Event) bool { return slices.Contains(kinds, e.Body.Kind()) }) {
		if err := f.readCards(ctx, &n); err != nil {
			return news{}, err
		}
	}
	if n.cards != nil || time.Since(f.rollCall) > rollCallInterval {
		overview, err := f.board.Overview(ctx)
		if err != nil {
			return news{}, err
		}
		n.overview, f.rollCall = &overview, time.Now()
	}
	for _, state := range n.runs {
		f.followed[state.Spec] = true
	}
	f.began, f.seq = true, seq
	return n, nil
}

// readEvents returns how far it has read. Of the past it reads only what agents cost.
func (f *feed) readEvents(ctx context.Context, n *news) (seq int64, err error) {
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

func (f *feed) readCards(ctx context.Context, n *news) error {
	cards, err := f.board.Cards(ctx)
	if err != nil {
		return err
	}
	n.cards = &cards
	for _, c := range cards {
		if c.Picked() && c.Column != board.Backlog && c.Spec != "" && !f.followed[c.Spec] {
			state, err := run.Logged(ctx, f.project, c.Spec)
			if err != nil {
				return err
			}
			n.runs = append(n.runs, state)
		}
	}
	return nil
}
