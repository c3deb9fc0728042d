package tui

import (
	"cmp"
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run/state"
)

// ErrNoAnswer means that the terminal answers no queries, so that a script or an agent must have it.
var ErrNoAnswer = errors.New("the terminal does not answer")

// Board shows the live board until the user leaves it, perhaps to land the finished cards.
func (t *Terminal) Board(ctx context.Context, p *project.Project) (*Landing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	page := newBoardPage(ctx, p)
	w := &window{terminal: t, page: page}
	if _, err := w.program(ctx).Run(); err != nil {
		return nil, err
	}
	if !w.answered {
		return nil, ErrNoAnswer
	}
	return page.wish, nil
}

// boardPage is the board, or whatever the user has opened over it.
type boardPage struct {
	ctx     context.Context
	project *project.Project
	board   *board.Board
	feed    *feed

	loaded bool
	// cards are all of them, and columns those that match query.
	cards    board.Cards
	query    string
	columns  columns
	overview board.Overview
	// runs are those that the feed follows, by SPEC.
	runs map[string]*dashboard
	// used is what each card's finished agents have consumed.
	used map[string]event.Usage
	// fault is why the board may be out of date.
	fault error

	// last is what came of the user's last action, until their next key.
	last outcome
	// added is a new card, which is to be selected when it shows.
	added string
	// wish is set when the user leaves in order to land.
	wish *Landing

	// At most one of these is open.
	draft    *draft
	search   *field
	landing  *landingPage
	card     *cardPage
	watched  *dashboard
	question *cardQuestion
}

func newBoardPage(ctx context.Context, p *project.Project) *boardPage {
	b := board.New(p.Store, p.Repo.StateDir)
	return &boardPage{
		ctx: ctx, project: p, board: b, feed: &feed{project: p, board: b, followed: map[string]bool{}},
		columns: newColumns(), runs: map[string]*dashboard{}, used: map[string]event.Usage{},
	}
}

func (b *boardPage) start() tea.Cmd { return b.poll(0) }

func (b *boardPage) poll(wait time.Duration) tea.Cmd {
	selected, _ := b.columns.selected()
	return tea.Tick(wait, func(time.Time) tea.Msg {
		n, err := b.feed.look(b.ctx, selected.Spec)
		n.err = err
		return n
	})
}

func (b *boardPage) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case boardChanges:
		b.applyUpdate(msg)
		return b.poll(pollInterval)
	case outcome:
		b.last, b.draft = msg, cmp.Or(b.draft, msg.refused)
		if msg.added != "" {
			if b.filterBy(""); !b.columns.choose(msg.added) {
				b.added = msg.added
			}
		}
		return nil
	case *cardPage:
		b.card = msg
		return nil
	case *landingPage:
		// The user may have begun something else meanwhile, whose Enter must not land.
		if b.draft == nil && b.search == nil && b.question == nil && b.card == nil && b.watched == nil {
			b.landing = msg
		}
		return nil
	}
	key := keyOf(msg)
	if key != "" {
		b.last = outcome{}
	}
	back := key == "esc" || key == "q"
	switch {
	case key == "ctrl+z":
		return tea.Suspend
	case b.draft != nil:
		return b.updateDraft(msg)
	case b.search != nil:
		b.updateSearch(msg)
	case b.question != nil:
		return b.updateQuestion(msg)
	case back && (b.card != nil || b.watched != nil || b.landing != nil):
		b.card, b.watched, b.landing = nil, nil, nil
	case b.card != nil:
		b.card.scroll.press(key)
	case b.watched != nil:
		b.watched.milestones.press(key)
	case b.landing != nil:
		return b.pressOnLanding(key)
	default:
		return b.press(key)
	}
	return nil
}

func (b *boardPage) applyUpdate(n boardChanges) {
	b.fault = n.err
	for _, d := range n.runs {
		if known := b.runs[d.state.Spec]; known != nil {
			known.state, known.events = d.state, d.events // It may be on the screen.
		} else {
			b.runs[d.state.Spec] = d
		}
	}
	for _, e := range n.events {
		if d := b.runs[e.Spec]; d != nil {
			d.apply(e)
		}
		if finished, ok := e.Body.(event.AgentFinished); ok && e.Card != "" {
			b.used[e.Card] = b.used[e.Card].Plus(finished.Usage)
		}
		if q := b.question; q != nil && e.Spec == q.state.Spec && e.Seq > q.seq && outdates(e) {
			b.question, b.last = nil, outcome{text: q.state.Spec + " has moved on meanwhile"}
		}
	}
	if n.overview != nil {
		b.overview = *n.overview
	}
	if n.cards == nil {
		return
	}
	b.cards = *n.cards
	b.filterBy(b.query)
	if first, _ := b.columns.selected(); !b.loaded && !first.Waits() {
		b.columns.seek(board.Card.Waits)
	}
	if b.loaded = true; b.columns.choose(b.added) {
		b.added = ""
	}
}

// runOf returns nil unless the card's run has begun and is followed.
func (b *boardPage) runOf(c board.Card) *state.Run {
	if d := b.runs[c.Spec]; d != nil && d.state.Status != event.StatusNew {
		return d.state
	}
	return nil
}
