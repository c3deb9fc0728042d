package board

import (
	"context"
	"strings"

	"lead/internal/problem"
	"lead/internal/store"
)

// Action is a method that changes one card, such as (*Board).Approve.
type Action func(b *Board, ctx context.Context, id string) (Card, error)

// Each does the same to several cards, or to none if one of them refuses.
func (b *Board) Each(ctx context.Context, ids []string, do Action) (Cards, error) {
	cards := make(Cards, len(ids))
	err := b.store.Write(ctx, func(tx store.Tx) (err error) {
		for i, id := range ids {
			if cards[i], err = do(&Board{within: &tx}, ctx, id); err != nil {
				return err
			}
		}
		return nil
	})
	return cards, err
}

// Picking is Pick as an Action.
func Picking(o PickOptions) Action {
	return func(b *Board, ctx context.Context, id string) (Card, error) { return b.Pick(ctx, id, o) }
}

// ParseAction returns the action that a verb names. Only a drop has a reason.
func ParseAction(verb, reason string) (Action, error) {
	switch strings.ToLower(verb) {
	case "pick":
		return Picking(PickOptions{}), nil
	case "unpick":
		return (*Board).Unpick, nil
	case "approve":
		return (*Board).Approve, nil
	case "retry":
		return (*Board).Retry, nil
	case "top":
		return func(b *Board, ctx context.Context, id string) (Card, error) { return b.Move(ctx, id, Place{Top: true}) }, nil
	case "drop":
		return func(b *Board, ctx context.Context, id string) (Card, error) { return b.Drop(ctx, id, reason) }, nil
	case "undrop":
		return (*Board).Undrop, nil
	default:
		return nil, problem.Input("%q is no action on a card", verb).Fix("use pick, unpick, approve, retry, top, drop or undrop")
	}
}
