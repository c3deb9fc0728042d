package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"lead/internal/board"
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
	case "n":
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
		return b.do(card, "approved", (*board.Board).Approve)
	case "r":
		if q := b.questionOf(card); q != nil {
			b.question = &cardQuestion{q, b.runOf(card)}
			return nil
		}
		return b.do(card, "released", (*board.Board).Retry)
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
			return &cardPage{Story: history}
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
	case card.Picked() && !card.Approved && card.Class == board.Design:
		hints = []hint{{"y", "approve"}}
	}
	if b.runOf(card) != nil {
		hints = append(hints, hint{"w", "watch"})
	}
	if selected {
		hints = append(hints, hint{"enter", "history"})
	}
	if waiting := b.waiting(); waiting > 1 || waiting == 1 && !card.Waits() {
		hints = append(hints, hint{"n", "next that needs you"})
	}
	return append(hints, hint{"a", "add"}, hint{"q", "quit"})
}

func (b *boardPage) do(card board.Card, done string, action board.Action) tea.Cmd {
	return func() tea.Msg {
		_, err := action(b.board, b.ctx, card.ID)
		return outcome{text: card.ID + " is " + done, err: err}
	}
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
	return d.text.draw(label, width, hint{"enter", "add"}, hint{"tab", "class"}, hint{"esc", "back"})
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
