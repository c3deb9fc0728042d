package board

import (
	"context"
	"encoding/json"

	"lead/internal/event"
	"lead/internal/store"
)

// Story is a card and what has happened to it on the board.
type Story struct {
	Card
	History []event.Event
}

// MarshalJSON adds the history to the card's own fields.
func (s Story) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		cardDocument
		History []event.Event `json:"history"`
	}{s.document(), s.History})
}

// Story returns a card with its history, which holds the evidence read for each move.
func (b *Board) Story(ctx context.Context, id string) (Story, error) {
	card, err := b.Card(ctx, id)
	if err != nil {
		return Story{}, err
	}
	cards := Cards{card}
	if err := b.markStranded(ctx, cards); err != nil {
		return Story{}, err
	}
	history, err := b.store.Events(ctx, store.Filter{Card: card.ID, Kinds: event.BoardKinds()})
	return Story{cards[0], history}, err
}
