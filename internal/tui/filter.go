package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"lead/internal/board"
)

// filterBy shows only the cards that hold the words of query, or all if it is empty.
func (b *boardPage) filterBy(query string) {
	filter := board.ParseFilter(query)
	b.query = query
	b.columns.setCards(slices.DeleteFunc(slices.Clone(b.cards), func(c board.Card) bool { return !filter.Matches(&c) }))
}

func (b *boardPage) updateSearch(msg tea.Msg) {
	switch keyOf(msg) {
	case "esc":
		b.search = nil
		b.filterBy("")
	case "enter":
		b.search = nil
	default:
		b.search.update(msg)
		b.filterBy(b.search.text())
	}
}
