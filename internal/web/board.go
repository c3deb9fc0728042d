package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/run"
	"lead/internal/run/state"
)

// A column shows its first cards. The filter and "Show more" reach the others.
const (
	firstCards = 25
	firstNeeds = 20
)

type boardView struct {
	board.Overview
	Base, Query string
	// Waiting and Stuck need the operator, as do Faults. Needs counts all three
	// in full, and Unlisted those that have no room.
	Waiting         []runRow
	Stuck           []cardView
	Needs, Unlisted int

	Runs             []runRow
	AllRuns          int
	Running, Done    int
	Passed, Criteria int
	Verdicts         []share
	Used             event.Usage

	Columns       []column
	Cards, Merged int
	// More is the number of cards to a column after "Show more".
	More int
}

type runRow struct {
	*state.Run
	Progress progress
}

type column struct {
	Name          board.Column
	Cards         []cardView
	Count, Hidden int
}

type cardView struct {
	board.Card
	Base string
	// Run is set when the board lists a run of the card's SPEC.
	Run *runRow
}

// Can reports whether a button for verb is worth showing. The board may still refuse the action.
func (c cardView) Can(verb string) bool {
	switch verb {
	case "pick":
		return c.State == board.Queued
	case "approve":
		return c.Picked() && !c.Approved && c.Class == board.Design
	case "retry":
		return c.State == board.Held
	case "unpick":
		return c.Picked()
	case "undrop":
		return c.State == board.Dropped
	default:
		return c.State == board.Queued || c.State == board.Ready || c.Waits()
	}
}

// cardStatus completes the sentence "t7 is …".
func cardStatus(c board.Card) string {
	switch c.State {
	case board.Ready:
		return "picked"
	case board.Working:
		return "with " + c.Lane
	case board.InReview:
		return "in review"
	case board.Unapproved:
		return "awaiting approval"
	default:
		return string(c.State)
	}
}

func (s *server) boardPage(r *http.Request) (page, error) {
	ctx := r.Context()
	cards, err := s.board.Cards(ctx)
	if err != nil {
		return page{}, err
	}
	runs, err := s.history.summary(ctx)
	if err != nil {
		return page{}, err
	}
	v := boardView{Base: s.access.base(), Query: strings.TrimSpace(r.FormValue("q")), AllRuns: runs.runs, Used: runs.used}
	if v.Overview, err = s.board.Overview(ctx); err != nil {
		return page{}, err
	}
	v.addRuns(runs.states)
	asked, _ := strconv.Atoi(r.FormValue("cards"))
	v.addCards(cards, max(asked, firstCards))
	return page{template: "board", Title: "Board", Content: v, Needs: v.Needs}, nil
}

func (v *boardView) addRuns(states []*state.Run) {
	var all []state.Criterion
	for _, state := range states {
		criteria := state.Criteria()
		p := progressOf(state, criteria)
		v.Runs = append(v.Runs, runRow{state, p})
		all = append(all, criteria...)
		switch state.Status {
		case event.StatusRunning:
			v.Running++
		case event.StatusDone:
			v.Done++
		}
	}
	v.Criteria = len(all)
	v.Passed, v.Verdicts = proven(all)
}

func (v *boardView) addCards(cards board.Cards, limit int) {
	runs := map[string]*runRow{}
	for i, row := range v.Runs {
		runs[row.Spec] = &v.Runs[i]
	}
	byColumn, onBoard, query := map[board.Column][]*board.Card{}, map[string]bool{}, strings.ToLower(v.Query)
	for i := range cards {
		c := &cards[i]
		if c.State != board.Dropped {
			v.Cards++
		}
		if c.State == board.Merged {
			v.Merged++
		}
		if c.Picked() {
			onBoard[c.Spec] = true
		}
		// A blocked run is listed itself, and answering it frees its card.
		if row := runs[c.Spec]; c.Waits() && (row == nil || len(row.Blockers()) == 0) {
			v.Stuck = append(v.Stuck, cardView{*c, v.Base, row})
		}
		if query == "" || strings.Contains(strings.ToLower(c.ID+" "+c.Spec+" "+c.Text), query) {
			byColumn[c.Column] = append(byColumn[c.Column], c)
		}
	}
	for _, name := range board.Columns() {
		all := byColumn[name]
		slices.SortStableFunc(all, columnOrder)
		col := column{Name: name, Count: len(all), Hidden: max(0, len(all)-limit)}
		for _, c := range all[:len(all)-col.Hidden] {
			col.Cards = append(col.Cards, cardView{*c, v.Base, runs[c.Spec]})
		}
		v.Columns = append(v.Columns, col)
	}
	v.More = 4 * limit
	v.gatherNeeds(onBoard)
}

// gatherNeeds leaves out a run that merely stands still if a card carries it: the board resumes that.
func (v *boardView) gatherNeeds(onBoard map[string]bool) {
	for _, row := range v.Runs {
		if len(row.Blockers()) > 0 && row.Status != event.StatusHalted || resumable(row.Run) && !onBoard[row.Spec] {
			v.Waiting = append(v.Waiting, row)
		}
	}
	v.Needs, v.Unlisted = len(v.Faults)+len(v.Waiting)+len(v.Stuck), max(0, len(v.Stuck)-firstNeeds)
	v.Stuck = v.Stuck[:len(v.Stuck)-v.Unlisted]
}

func resumable(s *state.Run) bool {
	return s.Status == event.StatusPaused || s.Status == event.StatusInterrupted
}

// columnOrder puts the latest of the done cards first, and otherwise picked cards
// first and dropped ones last.
func columnOrder(a, b *board.Card) int {
	if a.Column == board.Done {
		return b.Since.Compare(a.Since)
	}
	rank := func(c *board.Card) int { return slices.Index([]board.State{board.Queued, board.Dropped}, c.State) }
	return cmp.Compare(rank(a), rank(b))
}

func (s *server) cardPage(r *http.Request) (page, error) {
	shown, err := s.board.Story(r.Context(), r.PathValue("card"))
	if err != nil {
		return page{}, err
	}
	card := cardView{Card: shown.Card, Base: s.access.base()}
	if events, err := s.history.events(r.Context(), card.Spec); err == nil {
		state := run.LoggedFrom(s.project, card.Spec, events)
		card.Run = &runRow{state, progressOf(state, state.Criteria())}
	}
	slices.Reverse(shown.History)
	return page{template: "card-page", Title: card.ID, Content: struct {
		Card    cardView
		History []event.Event
	}{card, shown.History}}, nil
}
