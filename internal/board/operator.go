package board

import (
	"context"
	"slices"

	"lead/internal/problem"
	"lead/internal/text"
)

// PickOptions is what the operator may add to a pick.
type PickOptions struct {
	// Approve gives the kickoff approval in advance.
	Approve bool
	// Lane is the factory lane that is to take the card.
	Lane string
}

// Pick asks for a card to be carried out. On a card that is picked already it
// applies the options.
func (b *Board) Pick(ctx context.Context, id string, o PickOptions) (Card, error) {
	if _, ok := laneNumber(o.Lane); o.Lane != "" && !ok {
		return Card{}, problem.Input("%q is not the name of a factory lane", o.Lane).Fix("lead card pick %s --lane lane-1", text.ShellWord(id))
	}
	return b.update(ctx, id, func(c *change) error {
		switch {
		case c.State == Dropped:
			return c.refuse("it cannot be picked").Fix("lead card undrop %s", c.ID)
		case c.State == Merged:
			return c.refuse("it cannot be picked")
		case o.Lane != "" && o.Lane != c.Lane && (c.State == Working || c.State == InReview):
			return c.refuse("it cannot change lanes").Fix("lead card unpick %s", c.ID)
		}
		if o.Lane != "" {
			c.Lane, c.routed = o.Lane, true
		}
		if c.State == Queued {
			c.State = Ready
		}
		c.logAction("picked", o.Lane)
		if o.Approve {
			c.approve()
		}
		return c.claimSpec(ctx)
	})
}

// claimSpec refuses a second picked card for one SPEC, whose branch they would share.
func (c *change) claimSpec(ctx context.Context) error {
	if c.Spec == "" {
		return nil
	}
	others, err := entries(ctx, c.tx, isPicked+" AND spec = $1 AND number <> $2", c.Spec, c.number)
	if err != nil || len(others) == 0 {
		return err
	}
	return problem.Input("%s is already being carried out as %s", c.Spec, others[0].ID).Fix("lead card unpick %s", others[0].ID)
}

// Unpick puts a card back in the backlog, and stops the session that has it.
// Its SPEC and branch stay, and a later pick goes on from them.
func (b *Board) Unpick(ctx context.Context, id string) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		if !c.Picked() {
			return c.refuse("it cannot be unpicked")
		}
		c.toBacklog(Queued, "")
		c.logAction("unpicked", "")
		return nil
	})
}

// Approve gives the kickoff approval, before or after the card is planned.
func (b *Board) Approve(ctx context.Context, id string) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		if c.State == Dropped || c.State == Merged {
			return c.refuse("it cannot be approved")
		}
		if c.Untrusted && !c.Approved && c.State != Unapproved {
			return problem.Input("%s comes from an issue by somebody without write access, so it can be approved only once it has a plan to read", c.ID).Fix("lead card pick %s", c.ID)
		}
		c.approve()
		return nil
	})
}

// Retry lets a held card flow again.
func (b *Board) Retry(ctx context.Context, id string) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		switch c.State {
		case Held:
			c.release("the operator asked for it")
			return nil
		case Unapproved:
			return c.refuse("there is nothing to retry").Fix("lead card approve %s", c.ID)
		default:
			return c.refuse("there is nothing to retry")
		}
	})
}

// Drop marks a card as not wanted. The reason may be empty.
func (b *Board) Drop(ctx context.Context, id, reason string) (Card, error) {
	reason = text.Line(reason, 500)
	return b.update(ctx, id, func(c *change) error {
		switch c.State {
		case Working, InReview:
			return c.refuse("it cannot be dropped").Fix("lead card unpick %s", c.ID)
		case Merged, Dropped:
			return c.refuse("it cannot be dropped")
		default:
			c.toBacklog(Dropped, droppedFor(reason))
			c.logAction("dropped", reason)
			return nil
		}
	})
}

func droppedFor(reason string) string { return text.WithDetail("dropped", reason) }

// Undrop puts a dropped card back in the queue, where it stood.
func (b *Board) Undrop(ctx context.Context, id string) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		if c.State != Dropped {
			return c.refuse("it cannot be undropped")
		}
		c.toBacklog(Queued, "")
		c.logAction("undropped", "")
		return nil
	})
}

// Place is a position in the backlog. Exactly one field is set.
type Place struct {
	Top, Bottom bool
	// Before and After are ids of cards.
	Before, After string
}

// Move changes the order in which cards are taken. Nothing but evidence changes a column.
func (b *Board) Move(ctx context.Context, id string, to Place) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		switch {
		case !slices.Contains([]Place{{Top: true}, {Bottom: true}, {Before: to.Before}, {After: to.After}}, to) || to == Place{}:
			return problem.Input("say where %s is to go, with one of --top, --bottom, --before ID and --after ID", c.ID)
		case to.Top:
			c.logAction("moved", "to the top")
			return c.tx.QueryRowContext(ctx, "SELECT MIN(rank) - 1 FROM cards").Scan(&c.rank)
		case to.Bottom:
			c.logAction("moved", "to the bottom")
			return c.tx.QueryRowContext(ctx, "SELECT MAX(rank) + 1 FROM cards").Scan(&c.rank)
		case to.Before != "":
			return c.moveBeside(ctx, to.Before, "before ", 0)
		default:
			return c.moveBeside(ctx, to.After, "after ", 1)
		}
	})
}

func (c *change) moveBeside(ctx context.Context, id, side string, offset int64) error {
	neighbour, err := load(ctx, c.tx, id)
	if err != nil {
		return err
	}
	if neighbour.number == c.number {
		return problem.Input("%s cannot be moved beside itself", c.ID)
	}
	c.rank = neighbour.rank + offset
	c.logAction("moved", side+neighbour.ID)
	_, err = c.tx.ExecContext(ctx, "UPDATE cards SET rank = rank + 1 WHERE rank >= $1", c.rank)
	return err
}

// refuse says why the card's state rules out what was asked.
func (e *entry) refuse(consequence string) *problem.Error {
	state := string(e.State)
	switch e.State {
	case Ready:
		state = "waiting for a session"
	case Waiting:
		state = "waiting for " + e.Needs.String()
	case Published:
		state = "in the pull request " + e.PullRequest
	case Working:
		state = "with " + e.Lane
	case InReview:
		state = "being reviewed by the lead"
	case Unapproved:
		state = "waiting for the kickoff approval"
	}
	return problem.Input("%s is %s, so %s", e.ID, state, consequence)
}
