package board

import (
	"context"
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
	before := e.State
	c := change{entry: &e, tx: tx, now: now}
	if err := edit(&c); err != nil {
		return Card{}, err
	}
	if e.State != before {
		e.Since = now
	}
	return e.Card, save(ctx, tx, e, c.events...)
}

// storable shortens a stage's message, and removes what Postgres cannot store as text.
func storable(s string) string { return text.Plain(text.Clip(s, 4<<10)) }
