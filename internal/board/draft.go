package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/spec/prose"
	"lead/internal/store"
	"lead/internal/text"
)

// maxText is the size in bytes of the longest text or check of a card.
const maxText = 16 << 10

// Draft is what the operator says of a card. Only a new card's Text is required.
type Draft struct {
	Text  string
	Class Class
	// Spec is the SPEC that the card comes with.
	Spec SpecRef
	// Check decides a card of class A or B. Without one, a binder proposes it.
	Check string
	// Needs replaces the cards that it waits for, unless it is nil.
	Needs IDs
}

// Empty reports whether d sets nothing.
func (d Draft) Empty() bool {
	return d.Text == "" && d.Class == "" && d.Spec == SpecRef{} && d.Check == "" && d.Needs == nil
}

// SpecRef names a SPEC that exists.
type SpecRef struct {
	ID string
	// Path leads to it from the project's root, and may be left out if ID does.
	Path string
}

// applyTo lays the fields that are set over e, and checks the result.
func (d Draft) applyTo(e *entry) (err error) {
	if d.Spec.ID != "" {
		e.Spec, e.source = d.Spec.ID, cmp.Or(d.Spec.Path, d.Spec.ID)
	}
	if d.Needs != nil {
		if e.Needs, err = ParseIDs(d.Needs.String()); err != nil {
			return err
		}
	}
	e.Text = strings.TrimSpace(text.Plain(cmp.Or(d.Text, e.Text)))
	e.Check = strings.TrimSpace(text.Decode([]byte(cmp.Or(d.Check, e.Check))))
	if e.Class, err = parseClass(string(cmp.Or(d.Class, e.Class))); err != nil {
		return err
	}
	if d.Check == "" && (e.Class == Design || e.source != "") {
		e.Check = ""
	}
	switch {
	case e.Text == "":
		return problem.Input("a card needs a text").Fix(`lead card add "Cap the cart at ten items"`)
	case max(len(e.Text), len(e.Check)) > maxText:
		return problem.Input("a card's text and check may each have %d KB", maxText>>10).Fix("write a SPEC, and name it with --spec")
	case e.Untrusted && e.Class != Design:
		return problem.Input("a card from an issue by somebody without write access needs a plan that you approve").Fix("leave it in class C, or add a card in your own words")
	case e.Check == "":
		return nil
	case e.source != "":
		return problem.Input("a card that comes with a SPEC is judged by the SPEC's criteria").Fix("leave out --check or --spec")
	case e.Class == Design:
		return problem.Input("a card of class C gets its checks from its plan").Fix("add --class A or --class B, or leave out --check")
	default:
		return usable(e.Check)
	}
}

func usable(source string) error {
	script, err := prose.Parse(source)
	if err != nil {
		return problem.Input("the check cannot be run: %w", err)
	}
	for _, flaw := range script.Flaws() {
		if flaw.Kind == check.CannotFail {
			return problem.Input("the check proves nothing: %s", flaw.Text).Fix("%s", flaw.Fix)
		}
	}
	return nil
}

// Add puts a new card at the end of the backlog.
func (b *Board) Add(ctx context.Context, d Draft) (Card, error) {
	e := entry{Card: Card{Column: Backlog, State: Queued}}
	if err := d.applyTo(&e); err != nil {
		return Card{}, err
	}
	var card Card
	err := b.store.Write(ctx, func(tx store.Tx) (err error) {
		if err := checkNeeds(ctx, tx, &e); err != nil {
			return err
		}
		if card, err = insert(ctx, tx, e, "added"); err == nil && len(card.Needs) > 0 {
			card, err = settled(ctx, tx, entry{Card: card}, card.Since)
		}
		return err
	})
	return card, err
}

// insert gives e the last rank, and the next number unless it has one.
func insert(ctx context.Context, tx store.Tx, e entry, action string) (_ Card, err error) {
	if e.number == 0 {
		if err := tx.QueryRowContext(ctx, "UPDATE card_numbers SET highest = highest + 1 RETURNING highest").Scan(&e.number); err != nil {
			return Card{}, err
		}
	}
	e.ID = cardID(e.number)
	if err := tx.QueryRowContext(ctx, "SELECT COALESCE(MAX(rank), 0) + 1 FROM cards").Scan(&e.rank); err != nil {
		return Card{}, err
	}
	if e.Since, err = tx.Now(ctx); err != nil {
		return Card{}, err
	}
	return e.Card, save(ctx, tx, e, event.CardChanged{Action: action, Detail: text.Line(e.Text, 200)})
}

// Edit changes the fields that d sets. A new class, SPEC or check makes the
// card start over, and so does a new text before its plan was accepted.
func (b *Board) Edit(ctx context.Context, id string, d Draft) (Card, error) {
	return b.update(ctx, id, func(c *change) error {
		before := *c.entry
		if err := d.applyTo(c.entry); err != nil {
			return err
		}
		redefined := c.Class != before.Class || c.source != before.source || c.Check != before.Check
		if err := c.editNeeds(ctx, before.Needs); err != nil || !redefined && c.Text == before.Text {
			return err
		}
		switch {
		case c.State == Merged:
			return c.refuse("it cannot be edited")
		case redefined && (c.State == Working || c.State == InReview || c.State == Published):
			return c.refuse("only its text can be edited").Fix("lead card unpick %s", c.ID)
		case redefined, !c.planned && (c.Waits() || c.State == Waiting || !c.Picked()):
			c.startOver()
		}
		c.logAction("edited", text.Line(c.Text, 200))
		if !c.Picked() {
			return nil
		}
		return c.claimSpec(ctx)
	})
}

// editNeeds follows up a change of the card's needs. A card that gains one keeps
// its work, and gets a new base when it next moves.
func (c *change) editNeeds(ctx context.Context, before IDs) error {
	if slices.Equal(c.Needs, before) {
		return nil
	}
	gained := slices.ContainsFunc(c.Needs, func(id string) bool { return !slices.Contains(before, id) })
	switch {
	case c.State == Merged:
		return c.refuse("it cannot be edited")
	case gained && (c.State == Working || c.State == InReview || c.State == Published):
		return c.refuse("it cannot wait for another card").Fix("lead card unpick %s", c.ID)
	case c.State == Waiting:
		c.State, c.Held = Ready, ""
	case c.State == Queued:
		c.Held = ""
	}
	// An unapproved card gets a new base anyway, once its plan is accepted.
	if gained && c.State != Unapproved {
		c.base = ""
		if c.planned {
			c.Column = Run
		}
	}
	c.logAction("edited", "needs "+cmp.Or(c.Needs.String(), "no other card"))
	return checkNeeds(ctx, c.tx, c.entry)
}
