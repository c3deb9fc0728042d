package board

import (
	"context"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/store"
	"lead/internal/text"
)

// change is one transaction on one card.
type change struct {
	*entry
	tx     store.Tx
	now    time.Time
	events []event.Body
}

func (c *change) log(events event.Body) { c.events = append(c.events, events) }

func (c *change) logAction(action, detail string) {
	c.log(event.CardChanged{Action: action, Detail: detail})
}

// update applies edit to a card, unless edit fails.
func (b *Board) update(ctx context.Context, id string, edit func(*change) error) (card Card, err error) {
	if b.within != nil {
		return updateIn(ctx, *b.within, id, edit)
	}
	err = b.store.Write(ctx, func(tx store.Tx) (err error) {
		card, err = updateIn(ctx, tx, id, edit)
		return err
	})
	return card, err
}

func updateIn(ctx context.Context, tx store.Tx, id string, edit func(*change) error) (Card, error) {
	e, err := load(ctx, tx, id)
	if err != nil {
		return Card{}, err
	}
	now, err := tx.Now(ctx)
	if err != nil {
		return Card{}, err
	}
	before := e.Card
	c := change{entry: &e, tx: tx, now: now}
	if err := edit(&c); err != nil {
		return Card{}, err
	}
	if e.State != before.State {
		e.Since = now
	}
	if err := save(ctx, tx, e, c.events...); err != nil {
		return Card{}, err
	}
	if e.State == before.State && e.Held == before.Held && slices.Equal(e.Needs, before.Needs) {
		return e.Card, nil
	}
	return settled(ctx, tx, e, now)
}

// settled returns a card that was just saved, once it and its dependants wait as they should.
func settled(ctx context.Context, tx store.Tx, e entry, now time.Time) (_ Card, err error) {
	if err = settleNeeds(ctx, tx, now); err == nil && len(e.Needs) > 0 {
		e, err = load(ctx, tx, e.ID)
	}
	return e.Card, err
}

// storable shortens a stage's message, and removes what Postgres cannot store as text.
func storable(s string) string { return text.Plain(text.Clip(s, 4<<10)) }
