package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/event"
	"lead/internal/land"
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
	// Waiting and Stuck need the operator, as do Faults and Finished. Needs
	// counts them all in full, and Unlisted those that have no room.
	Waiting         []runRow
	Stuck           []cardView
	Finished        land.Finished
	FinishedErr     error
	Needs, Unlisted int
	// Started is set while a board that the page started is alive, and Farewell says why it ended.
	Started  bool
	Farewell string

	Runs             []runRow
	AllRuns          int
	Running, Done    int
	Passed, Criteria int
	Verdicts         []share
	Used             event.Usage

	Columns                []column
	Cards, Merged, Matches int
	// Added is the card that this page last added, while it waits to be picked.
	Added *cardView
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

func (s *server) boardPage(r *http.Request) (page, error) {
	ctx := r.Context()
	cards, err := s.board.Cards(ctx)
	if err != nil {
		return page{}, err
	}
	runs, err := s.history.summary(ctx, oldestFor(r))
	if err != nil {
		return page{}, err
	}
	v := boardView{Base: s.access.base(), Query: strings.TrimSpace(r.FormValue("q")), AllRuns: runs.runs, Used: runs.used, Started: stages.Started(s.project)}
	if v.Overview, err = s.board.Overview(ctx); err != nil {
		return page{}, err
	}
	if since := s.boardStarted.Load(); since != nil {
		v.Farewell = stages.Farewell(s.project, *since)
	}
	v.addRuns(runs.states)
	asked, _ := strconv.Atoi(r.FormValue("cards"))
	v.addCards(cards, max(asked, firstCards), r.FormValue("added"))
	if v.Merged > 0 {
		v.Finished, v.FinishedErr = s.finished.get(ctx, s.project, v.Merged, oldestFor(r))
	}
	v.addNeeds(board.AttentionFor(cards, runs.states))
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

func (v *boardView) runOf(spec string) *runRow {
	if i := slices.IndexFunc(v.Runs, func(row runRow) bool { return row.Spec == spec }); i >= 0 {
		return &v.Runs[i]
	}
	return nil
}

func (v *boardView) viewOf(c board.Card) cardView {
	return cardView{Card: c, Base: v.Base, Run: v.runOf(c.Spec)}
}

func (v *boardView) addCards(cards board.Cards, limit int, added string) {
	byColumn, filter := map[board.Column][]*board.Card{}, board.ParseFilter(v.Query)
	for i := range cards {
		c := &cards[i]
		if c.State != board.Dropped {
			v.Cards++
		}
		if c.State == board.Merged {
			v.Merged++
		}
		if c.ID == added && c.State == board.Queued {
			v.Added = new(v.viewOf(*c))
		}
		if filter.Matches(c) {
			byColumn[c.Column], v.Matches = append(byColumn[c.Column], c), v.Matches+1
		}
	}
	for _, name := range board.Columns() {
		all := byColumn[name]
		slices.SortStableFunc(all, columnOrder)
		queuedAt := func(i int) string {
			if i < 0 || i == len(all) || all[i].State != board.Queued {
				return ""
			}
			return all[i].ID
		}
		col := column{Name: name, Count: len(all), Hidden: max(0, len(all)-limit)}
		for i, c := range all[:len(all)-col.Hidden] {
			card := v.viewOf(*c)
			card.Above, card.Below = queuedAt(i-1), queuedAt(i+1)
			col.Cards = append(col.Cards, card)
		}
		v.Columns = append(v.Columns, col)
	}
	v.More = 4 * limit
}

func (v *boardView) addNeeds(a board.Attention) {
	for _, st := range a.Runs {
		v.Waiting = append(v.Waiting, *v.runOf(st.Spec))
	}
	v.Unlisted = max(0, len(a.Cards)-firstNeeds)
	for _, c := range a.Cards[:len(a.Cards)-v.Unlisted] {
		v.Stuck = append(v.Stuck, v.viewOf(c))
	}
	v.Needs = len(v.Faults) + len(a.Runs) + len(a.Cards) + min(len(v.Finished.Runs), 1)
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

func (s *server) startBoard(ctx context.Context, _ *http.Request) (string, error) {
	overview, err := s.board.Overview(ctx)
	if err != nil {
		return "", err
	}
	s.boardStarted.Store(new(time.Now()))
	return "The board is started.", stages.Start(ctx, s.project, overview.Layout, s.flags)
}

func (s *server) stopBoard(ctx context.Context, _ *http.Request) (string, error) {
	s.boardStarted.Store(nil)
	return "The board is stopped, and its work is kept.", stages.Stop(ctx, s.project)
}
