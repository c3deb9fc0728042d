package board

import (
	"context"
	"slices"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/store"
)

// Attention is what waits for the operator.
type Attention struct {
	// Runs need an answer, a restart or a review.
	Runs []*state.Run
	// Cards are held or unapproved. One whose run is among Runs is left out, since answering the run frees it.
	Cards Cards
}

// AttentionFor picks out what only the operator can move.
func AttentionFor(cards Cards, runs []*state.Run) (a Attention) {
	picked, finished, listed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range cards {
		if c := &cards[i]; c.Picked() {
			picked[c.Spec] = true
		} else if c.State == Merged {
			finished[c.Spec] = true
		}
	}
	for _, run := range runs {
		blocked := len(run.Blockers()) > 0 && run.Status != event.StatusHalted
		switch {
		case picked[run.Spec]:
			listed[run.Spec] = blocked // The board resumes it, and merges it.
		case run.Card != "":
			// Its card is finished, and lands with the others, or was taken off the board.
		case run.Status == event.StatusDone:
			merge := run.Readiness().Merge
			listed[run.Spec] = !finished[run.Spec] && (merge == state.Ready || merge == state.NotReady)
		default:
			listed[run.Spec] = blocked || run.Resumable()
		}
		if listed[run.Spec] {
			a.Runs = append(a.Runs, run)
		}
	}
	for i := range cards {
		if c := &cards[i]; c.Waits() && !listed[c.Spec] {
			a.Cards = append(a.Cards, *c)
		}
	}
	return a
}

// markStranded looks up whether the sessions that have the cards are live.
func (b *Board) markStranded(ctx context.Context, cards Cards) error {
	if !slices.ContainsFunc(cards, func(c Card) bool { return c.State == Working }) {
		return nil
	}
	s, err := b.sessionSnapshot(ctx)
	for i := range cards {
		cards[i].Stranded = cards[i].State == Working && !s.live[cards[i].Lane]
	}
	return err
}

// Command is the one command that starts a board of this layout with its sessions.
func (l Layout) Command() string { return "lead " + l.String() + " --spawn" }

// Task returns the stage of a card that is next, under way or in review.
func (b *Board) Task(ctx context.Context, id string) (t Task, err error) {
	err = b.store.Read(ctx, func(q store.Querier) error {
		e, err := load(ctx, q, id)
		t = e.task()
		return err
	})
	return t, err
}

// Release is Retry for a card whose blocker was just answered, which the lead may have noticed first.
func (b *Board) Release(ctx context.Context, id string) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		if c.State == Held {
			c.release("the operator asked for it")
		}
		return nil
	})
}
