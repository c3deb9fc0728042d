package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/run"
	"lead/internal/run/state"
)

// outcome is what came of something that the user did on the board.
type outcome struct {
	text string
	err  error
	// added is the id of a new card, and refused a draft that did not become one.
	added   string
	refused *draft
}

func (b *boardPage) press(key string) tea.Cmd {
	switch key {
	case "q":
		return tea.Quit
	case "a":
		b.draft = &draft{text: newField()}
	case "/":
		b.search = newField()
		b.search.input.SetValue(b.query)
	case "esc":
		b.filterBy("")
	case "L":
		return b.readFinished
	case "n":
		b.filterBy("")
		b.columns.seek(board.Card.Waits)
	default:
		if card, ok := b.columns.selected(); ok {
			return b.pressOn(card, key)
		}
	}
	return nil
}

func (b *boardPage) pressOn(card board.Card, key string) tea.Cmd {
	switch key {
	case "p":
		return b.do(card, "picked", board.Picking(board.PickOptions{}))
	case "P":
		return b.do(card, "picked and approved", board.Picking(board.PickOptions{Approve: true}))
	case "y":
		return b.do(card, "approved", func(on *board.Board, ctx context.Context, id string) (board.Card, error) {
			return stages.Approve(ctx, b.project, on, id)
		})
	case "e":
		b.draft = editOf(card)
	case "K", "J":
		return b.move(card, key == "K")
	case "r":
		if q := b.questionOf(card); q != nil {
			b.question = &cardQuestion{q, b.runOf(card)}
			return nil
		}
		return func() tea.Msg {
			_, err := stages.Retry(b.ctx, b.project, b.board, card.ID)
			return outcome{text: card.ID + " is released", err: err}
		}
	case "w":
		if b.runOf(card) != nil {
			b.watched = b.runs[card.Spec]
		}
	case "enter":
		return func() tea.Msg {
			history, err := b.board.Story(b.ctx, card.ID)
			if err != nil {
				return outcome{err: err}
			}
			page := &cardPage{Story: history}
			if card.State == board.Unapproved {
				page.plan, page.planErr = stages.PlanOf(b.ctx, b.project, b.board, card.ID)
			}
			return page
		}
	default:
		b.columns.press(key)
	}
	return nil
}

// hints names the keys that make sense for the selected card.
func (b *boardPage) hints() []hint {
	var hints []hint
	card, selected := b.columns.selected()
	switch {
	case card.State == board.Queued:
		hints = []hint{{"p", "pick"}, {"P", "pick and approve"}}
	case b.questionOf(card) != nil:
		hints = []hint{{"r", "resolve"}}
	case card.State == board.Held:
		hints = []hint{{"r", "retry"}}
	case card.State == board.Merged && b.canLand(card):
		hints = []hint{{"L", "land"}}
	case card.Approvable():
		hints = []hint{{"y", "approve"}}
	}
	if b.runOf(card) != nil {
		hints = append(hints, hint{"w", "watch"})
	}
	if card.State == board.Unapproved {
		hints = append(hints, hint{"enter", "read the plan"})
	} else if selected {
		hints = append(hints, hint{"enter", "history"})
	}
	if card.State == board.Queued {
		hints = append(hints, hint{"e", "edit"}, hint{"K J", "reorder"})
	}
	if waiting := b.waiting(); waiting > 1 || waiting == 1 && !card.Waits() {
		hints = append(hints, hint{"n", "next that needs you"})
	}
	if b.query != "" {
		hints = append(hints, hint{"esc", "show all"})
	}
	return append(hints, hint{"/", "filter"}, hint{"a", "add"}, hint{"q", "quit"})
}

func (b *boardPage) canLand(card board.Card) bool {
	s := b.runOf(card)
	return s != nil && s.Readiness().Merge == state.Ready
}

func (b *boardPage) do(card board.Card, done string, action board.Action) tea.Cmd {
	return func() tea.Msg {
		_, err := action(b.board, b.ctx, card.ID)
		return outcome{text: card.ID + " is " + done, err: err}
	}
}

// move takes a card past the one above or below it.
func (b *boardPage) move(card board.Card, up bool) tea.Cmd {
	col, to := b.columns.list[b.columns.at], board.Place{}
	switch {
	case card.State == board.Merged:
		return nil
	case up && col.at > 0:
		to.Before = col.cards[col.at-1].ID
	case !up && col.at+1 < len(col.cards):
		to.After = col.cards[col.at+1].ID
	default:
		return nil
	}
	return b.do(card, "moved", func(on *board.Board, ctx context.Context, id string) (board.Card, error) { return on.Move(ctx, id, to) })
}

// cardQuestion is about the run that holds a card.
type cardQuestion struct {
	*question
	state *state.Run
}

func (b *boardPage) questionOf(card board.Card) *question {
	if state := b.runOf(card); state != nil && card.State == board.Held {
		return newQuestion(state)
	}
	return nil
}

// updateQuestion only records an answer. The board's lead sees it, and lets the card flow.
func (b *boardPage) updateQuestion(msg tea.Msg) tea.Cmd {
	id, plan := b.question.state.Spec, b.question.state.Plan
	answers, over := b.question.update(msg)
	if over {
		b.question = nil
	}
	if len(answers) == 0 {
		return nil
	}
	return func() tea.Msg {
		s, err := run.SpecOf(b.project, plan)
		for i := 0; err == nil && i < len(answers); i++ {
			_, err = run.Resolve(b.ctx, b.project, s, answers[i], run.Options{})
		}
		return outcome{text: fmt.Sprintf("%s has your answer: %s", id, answers[0].Action), err: err}
	}
}

// draft is a card that the user is typing.
type draft struct {
	text *field
	// turns counts the changes of class.
	turns int
	// edits is the card whose text this is to replace, or nil for a new card.
	edits *board.Card
	// before is that text as the field holds it, on one line.
	before string
}

func editOf(card board.Card) *draft {
	d := &draft{text: newField(), turns: slices.Index([]board.Class{board.Design, board.Trivial, board.Defect}, card.Class), edits: &card}
	d.text.input.SetValue(card.Text)
	d.before = d.text.text()
	return d
}

func (d *draft) class() (board.Class, string) {
	switch d.turns % 3 {
	case 1:
		return board.Trivial, "a trivial change"
	case 2:
		return board.Defect, "a defect"
	default:
		return board.Design, "a design change"
	}
}

func (d *draft) draw(width int) []string {
	class, meaning := d.class()
	label := fmt.Sprintf("A new card of class %s, %s:", class, meaning)
	does := "add"
	if d.edits != nil {
		label, does = fmt.Sprintf("%s, of class %s, %s:", d.edits.ID, class, meaning), "save"
	}
	return d.text.draw(label, width, hint{"enter", does}, hint{"tab", "class"}, hint{"esc", "back"})
}

func (b *boardPage) saveEdit(d *draft, class board.Class) tea.Cmd {
	edit := board.Draft{Class: class}
	if d.text.text() != d.before {
		edit.Text = d.text.text()
	}
	return func() tea.Msg {
		if _, err := b.board.Edit(b.ctx, d.edits.ID, edit); err != nil {
			return outcome{err: err, refused: d}
		}
		return outcome{text: d.edits.ID + " is saved"}
	}
}

func (b *boardPage) updateDraft(msg tea.Msg) tea.Cmd {
	switch d := b.draft; keyOf(msg) {
	case "esc":
		b.draft = nil
	case "tab":
		d.turns++
	case "enter":
		b.draft = nil
		class, _ := d.class()
		if d.edits != nil {
			return b.saveEdit(d, class)
		}
		return func() tea.Msg {
			card, err := b.board.Add(b.ctx, board.Draft{Text: d.text.text(), Class: class})
			if err != nil {
				return outcome{err: err, refused: d}
			}
			return outcome{text: card.ID + " is added", added: card.ID}
		}
	default:
		d.text.update(msg)
	}
	return nil
}
