package tui

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/board"
)

// cardHeight is a card's three lines and the space below it.
const cardHeight = 4

// columns is the cards as they stand, and the one that is selected.
type columns struct {
	list []column
	at   int
}

type column struct {
	name   board.Column
	cards  []board.Card
	at     int
	scroll scroller
}

func newColumns() columns {
	var c columns
	for _, name := range board.Columns() {
		c.list = append(c.list, column{name: name})
	}
	return c
}

// setCards lays out the cards, with the latest on top of done and without the
// dropped. The selection stays with its card, so that a key never hits another.
func (c *columns) setCards(cards board.Cards) {
	selected, _ := c.selected()
	for i := range c.list {
		col := &c.list[i]
		col.cards = nil
		for _, card := range cards {
			if card.Column == col.name && card.State != board.Dropped {
				col.cards = append(col.cards, card)
			}
		}
		if col.name == board.Done {
			slices.SortStableFunc(col.cards, func(a, b board.Card) int { return b.Since.Compare(a.Since) })
		}
		col.at = max(min(col.at, len(col.cards)-1), 0)
	}
	if !c.choose(selected.ID) && len(c.list[c.at].cards) == 0 {
		c.at = max(slices.IndexFunc(c.list, func(col column) bool { return len(col.cards) > 0 }), 0)
	}
}

func (c *columns) selected() (board.Card, bool) {
	if col := c.list[c.at]; len(col.cards) > 0 {
		return col.cards[col.at], true
	}
	return board.Card{}, false
}

func (c *columns) choose(id string) bool {
	return c.seek(func(card board.Card) bool { return card.ID == id })
}

// seek selects the next card that matches, going round the board once.
func (c *columns) seek(match func(board.Card) bool) bool {
	for turn := range len(c.list) + 1 {
		at, from := (c.at+turn)%len(c.list), 0
		col := &c.list[at]
		if turn == 0 {
			from = min(col.at+1, len(col.cards))
		}
		if i := slices.IndexFunc(col.cards[from:], match); i >= 0 {
			c.at, col.at = at, from+i
			return true
		}
	}
	return false
}

func (c *columns) press(key string) {
	switch col := &c.list[c.at]; key {
	case "left", "h":
		c.moveSideways(-1)
	case "right", "l":
		c.moveSideways(1)
	default:
		step, _ := stride(key, col.scroll.room)
		col.at = max(min(col.at+step, len(col.cards)-1), 0)
	}
}

// moveSideways goes to the nearest column on that side that has a card.
func (c *columns) moveSideways(step int) {
	for at := c.at + step; at >= 0 && at < len(c.list); at += step {
		if len(c.list[at].cards) > 0 {
			c.at = at
			return
		}
	}
}

// draw shows as many columns as fit, and counts the others at the edges.
func (c *columns) draw(width, room int, status func(board.Card) string) []string {
	const leastWidth, gutter = 14, 2
	count := min(max((width+gutter)/(leastWidth+gutter), 1), len(c.list))
	first := max(min(c.at-count/2, len(c.list)-count), 0)
	var lines []string
	if count < len(c.list) {
		var tabs []string
		for i, col := range c.list {
			tabs = append(tabs, col.heading(i == c.at))
		}
		lines = []string{join("  ", tabs...)}
	}
	blocks, widths := make([][]string, count), make([]int, count)
	for i := range blocks {
		widths[i] = (width+gutter+count-1-i)/count - gutter
		blocks[i] = c.list[first+i].draw(widths[i], room-len(lines), first+i == c.at, status)
	}
	return append(lines, beside(widths, strings.Repeat(" ", gutter), blocks...)...)
}

func (col *column) heading(focused bool) string {
	t := faint
	if focused {
		t = strong
	}
	return t.paintf("%s %d", strings.ToUpper(string(col.name)), len(col.cards))
}

func (col *column) draw(width, room int, focused bool, status func(board.Card) string) []string {
	fits := max((room-1)/cardHeight, 1)
	col.scroll.top = min(max(col.scroll.top, col.at-fits+1), col.at)
	from, to := col.scroll.window(len(col.cards), fits)
	more := ""
	if from > 0 {
		more = fmt.Sprintf("↑%d", from)
	}
	if to < len(col.cards) {
		more = join(" ", more, fmt.Sprintf("↓%d", len(col.cards)-to))
	}
	lines := []string{col.heading(focused), rule(more, width)}
	for i, card := range col.cards[from:to] {
		edge, id := " ", strong.paint(card.ID)
		if focused && from+i == col.at {
			edge, id = active.paint("▌"), chosen.paint(card.ID)
		}
		title, _, _ := strings.Cut(card.Text, "\n")
		lines = append(lines, edge+id+" "+status(card))
		for _, line := range fill(head(normal.wrap(title, width-1), 2), 2) {
			lines = append(lines, edge+line)
		}
		lines = append(lines, "")
	}
	return lines
}
