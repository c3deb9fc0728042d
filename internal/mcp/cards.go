package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/problem"
	"lead/internal/project"
)

func boardOf(p *project.Project) *board.Board { return board.New(p.Store, p.Repo.StateDir) }

type cardsInput struct {
	ID       string `json:"id,omitempty" jsonschema:"one card, such as t7"`
	Column   string `json:"column,omitempty" jsonschema:"only backlog, plan, run, sync or done"`
	Contains string `json:"contains,omitempty" jsonschema:"only cards whose text holds this"`
	Skip     uint   `json:"skip,omitempty" jsonschema:"leave out the first so many"`
}

func (*Server) cards(ctx context.Context, p *project.Project, in cardsInput, r *reply) error {
	b := boardOf(p)
	if in.ID != "" {
		return r.cardHistory(ctx, b, in.ID)
	}
	only, err := board.ParseColumn(in.Column)
	if err != nil {
		return err
	}
	wanted := strings.ToLower(in.Contains)
	cards, err := b.Cards(ctx)
	if err != nil {
		return err
	}
	r.say("%s.", countColumns(cards))
	if err := r.sessions(ctx, b); err != nil {
		return err
	}
	cards = slices.DeleteFunc(cards, func(c board.Card) bool {
		return only != "" && c.Column != only || wanted != "" && !strings.Contains(strings.ToLower(c.Text), wanted)
	})
	slices.SortStableFunc(cards, func(a, b board.Card) int { return cmp.Compare(urgency(b), urgency(a)) })
	list(r, cards[min(in.Skip, uint(len(cards))):], maxItems, fmt.Sprintf("call again with skip %d", in.Skip+maxItems), r.card)
	return nil
}

func countColumns(cards board.Cards) string {
	counts := map[board.Column]int{}
	for _, c := range cards {
		counts[c.Column]++
	}
	var parts []string
	for _, column := range board.Columns() {
		parts = append(parts, fmt.Sprintf("%d in %s", counts[column], column))
	}
	return strings.Join(parts, ", ")
}

func urgency(c board.Card) int {
	switch {
	case c.Waits():
		return 3
	case c.Picked():
		return 2
	case c.State == board.Queued:
		return 1
	default:
		return 0
	}
}

func (r *reply) card(c board.Card) {
	held := ""
	if c.Waits() {
		held = "; needs the user: " + r.quote(c.Held, 120)
	}
	r.say("%s (%s, %s, class %s) %s%s", c.ID, c.Column, c.State, c.Class, r.quote(c.Text, 80), held)
}

// sessions says who moves the cards, and who is missing.
func (r *reply) sessions(ctx context.Context, b *board.Board) error {
	overview, err := b.Overview(ctx)
	if err != nil {
		return err
	}
	if overview.Mode == "" {
		r.say("No lead is live. Picked cards move once the user runs, in a terminal: lead kanban --spawn")
		return nil
	}
	r.say("lead %s is live.", overview.Mode)
	list(r, overview.Faults, 3, "lead card list", func(f board.Fault) { r.say("%s; the user can run: %s", f.Text, f.Command) })
	return nil
}

func (r *reply) cardHistory(ctx context.Context, b *board.Board, id string) error {
	card, err := b.Story(ctx, id)
	if err != nil {
		return err
	}
	r.say("%s (%s, %s, class %s), SPEC %s:", card.ID, card.Column, card.State, card.Class, cmp.Or(card.Spec, "not chosen yet"))
	r.block(card.Text)
	if card.Held != "" {
		r.say("It cannot move:")
		r.block(card.Held)
	}
	r.news(card.History)
	return nil
}

type addCardInput struct {
	Text  string `json:"text" jsonschema:"the work that the user wants"`
	Class string `json:"class,omitempty" jsonschema:"A (trivial change), B (defect) or C (design change, the default)"`
	Spec  string `json:"spec,omitempty" jsonschema:"a SPEC that the card comes with"`
}

func (s *Server) addCard(ctx context.Context, p *project.Project, in addCardInput, r *reply) error {
	draft := board.Draft{Text: in.Text, Class: board.Class(in.Class)}
	if in.Spec != "" {
		found, err := s.find(ctx, in.Spec)
		if err != nil {
			return err
		}
		draft.Spec = board.SpecRef{ID: found.ID, Path: s.relative(found.Path)}
	}
	card, err := boardOf(p).Add(ctx, draft)
	if err == nil {
		r.card(card)
	}
	return err
}

type updateCardsInput struct {
	IDs    []string `json:"ids" jsonschema:"the cards; if one refuses, none changes"`
	Action string   `json:"action" jsonschema:"pick, unpick, approve (the kickoff), retry (a held card), top (take it first), drop or undrop"`
	Reason string   `json:"reason,omitempty" jsonschema:"why they are dropped"`
}

func (*Server) updateCards(ctx context.Context, p *project.Project, in updateCardsInput, r *reply) error {
	if len(in.IDs) == 0 {
		return problem.Input("ids names no card").Fix("call cards to list them")
	}
	do, err := board.ParseAction(in.Action, in.Reason)
	if err != nil {
		return err
	}
	b := boardOf(p)
	var cards board.Cards
	if strings.EqualFold(in.Action, "retry") {
		cards, err = stages.Retry(ctx, p, b, in.IDs...)
	} else {
		cards, err = b.Each(ctx, in.IDs, do)
	}
	if err != nil {
		return err
	}
	list(r, cards, maxItems, "all were changed alike", r.card)
	return r.sessions(ctx, b)
}
