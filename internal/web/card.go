package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/event"
)

type cardView struct {
	board.Card
	Base string
	// Run is set when the board lists a run of the card's SPEC.
	Run *runRow
	// Above and Below are the ids of the queued cards beside it.
	Above, Below string
}

// Can reports whether a button for verb is worth showing. The board may still refuse the action.
func (c cardView) Can(verb string) bool {
	switch verb {
	case "pick":
		return c.State == board.Queued
	case "approve":
		return c.State == board.Unapproved || c.Approvable()
	case "retry":
		return c.State == board.Held && (c.Run == nil || c.Run.Status == event.StatusHalted || !c.Run.AwaitsSignoff())
	case "unpick":
		return c.Picked()
	case "undrop":
		return c.State == board.Dropped
	case "edit":
		return c.State != board.Merged
	default:
		return slices.Contains([]board.State{board.Queued, board.Ready, board.Waiting}, c.State) || c.Waits()
	}
}

// Why is the first line of why the card cannot move. The others are commands.
func (c cardView) Why() string {
	if c.State == board.Held && c.Run != nil && c.Run.Status == event.StatusHalted {
		return c.Spec + " is halted"
	}
	why, _, _ := strings.Cut(c.Held, "\n")
	return why
}

// cardStatus completes the sentence "t7 is …".
func cardStatus(c board.Card) string {
	switch c.State {
	case board.Ready:
		return "picked"
	case board.Working:
		if c.Stranded {
			return "left by " + c.Lane
		}
		return "with " + c.Lane
	case board.InReview:
		return "in review"
	case board.Unapproved:
		return "awaiting approval"
	case board.Published:
		return "in a pull request"
	default:
		return string(c.State)
	}
}

func cardTone(c board.Card) tone {
	if c.Stranded {
		return bad
	}
	return toneOf(c.State)
}

type cardPageView struct {
	Card    cardView
	Plan    *planView
	PlanErr error
	History []event.Event
}

func (s *server) cardPage(r *http.Request) (page, error) {
	ctx := r.Context()
	story, err := s.board.Story(ctx, r.PathValue("card"))
	if err != nil {
		return page{}, err
	}
	slices.Reverse(story.History)
	v := cardPageView{Card: cardView{Card: story.Card, Base: s.access.base()}, History: story.History}
	if st, err := s.history.loadedRun(ctx, story.Spec); err == nil {
		v.Card.Run = &runRow{st.Run, progressOf(st.Run, st.Criteria())}
	}
	written, err := stages.PlanOf(ctx, s.project, s.board, story.ID)
	if v.PlanErr = err; err == nil && written != nil {
		v.Plan = s.newPlanView(written, &story.Card)
	}
	return page{template: "card-page", Title: story.ID, Content: v}, nil
}

// cardOf returns the card that carries a SPEC or has finished it, or nil.
func (s *server) cardOf(ctx context.Context, id string) (*board.Card, error) {
	cards, err := s.board.Cards(ctx)
	var found *board.Card
	for i := range cards {
		if c := &cards[i]; c.Spec == id && (c.Picked() || c.State == board.Merged && found == nil) {
			found = c
		}
	}
	return found, err
}

func draftOf(r *http.Request) (d board.Draft, err error) {
	d = board.Draft{Text: typed(r, "text"), Class: board.Class(typed(r, "class")), Check: typed(r, "check")}
	if r.PostForm.Has("needs") {
		d.Needs, err = board.ParseIDs(typed(r, "needs"))
	}
	return d, err
}

// addCard's answer holds the new id as its second word, where the page's script reads it.
func (s *server) addCard(ctx context.Context, r *http.Request) (string, error) {
	draft, err := draftOf(r)
	if err != nil {
		return "", err
	}
	card, err := s.board.Add(ctx, draft)
	return "Added " + card.ID + " to the backlog.", err
}

func (s *server) editCard(ctx context.Context, r *http.Request) (string, error) {
	draft, err := draftOf(r)
	if err != nil {
		return "", err
	}
	if draft.Class == board.Design {
		draft.Check = "" // The form hides the old one, and still sends it.
	}
	card, err := s.board.Edit(ctx, r.PathValue("card"), draft)
	return card.ID + " is saved.", err
}

func (s *server) moveCard(ctx context.Context, r *http.Request) (string, error) {
	to := board.Place{Top: r.Form.Has("top"), Bottom: r.Form.Has("bottom"), Before: r.Form.Get("before"), After: r.Form.Get("after")}
	card, err := s.board.Move(ctx, r.PathValue("card"), to)
	return card.ID + " is moved.", err
}

func (s *server) retryCard(ctx context.Context, r *http.Request) (string, error) {
	cards, err := stages.Retry(ctx, s.project, s.board, r.PathValue("card"))
	if err != nil {
		return "", err
	}
	return cards[0].ID + " will be tried again.", nil
}

func (s *server) approveCard(ctx context.Context, r *http.Request) (string, error) {
	card, err := stages.Approve(ctx, s.project, s.board, r.PathValue("card"))
	return card.ID + " is approved.", err
}

func (s *server) changeCard(ctx context.Context, r *http.Request) (string, error) {
	verb := r.PathValue("verb")
	do, err := board.ParseAction(verb, typed(r, "reason"))
	if err != nil {
		return "", err
	}
	if verb == "pick" {
		do = board.Picking(board.PickOptions{Approve: r.PostForm.Has("approve")})
	}
	card, err := do(s.board, ctx, r.PathValue("card"))
	return fmt.Sprintf("%s is %s.", card.ID, cardStatus(card)), err
}

// followUp makes one picked card of a review of finished cards, whose own runs are closed.
func (s *server) followUp(ctx context.Context, r *http.Request) (string, error) {
	words, err := feedback(r)
	if err != nil {
		return "", err
	}
	card, err := s.board.Add(ctx, board.Draft{Text: words})
	if err == nil {
		_, err = s.board.Pick(ctx, card.ID, board.PickOptions{})
	}
	return "The revision is card " + card.ID + ", which is picked.", err
}
