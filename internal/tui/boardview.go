package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/spec"
	"lead/internal/text"
)

func (b *boardPage) draw(width, height int) []string {
	now := time.Now()
	switch {
	case b.question != nil:
		return b.question.draw(b.question.state, width, height, now)
	case b.watched != nil:
		return b.watched.draw(width, height, now, hint{"esc", "back"})
	case b.card != nil:
		return b.card.draw(width, height)
	case b.landing != nil:
		return b.landing.draw(width, height)
	}
	return frame(height, b.header(width), b.footer(width), func(room int) []string {
		card, ok := b.columns.selected()
		detailRoom := max(min(room-2-2*cardHeight, max(room/3, 6)), 0)
		lines := fill(b.columns.draw(width, room-detailRoom, b.status), room-detailRoom)
		switch {
		case ok:
			return append(lines, head(b.detail(card, width, now), detailRoom)...)
		case b.query != "":
			return append(fill(lines, min(len(lines), 4)), faint.paint("No card matches."))
		case b.loaded:
			return append(fill(lines, min(len(lines), 4)), faint.paint("No cards yet. Press a to add one."))
		default:
			return nil
		}
	})
}

// waiting counts the cards that only the user can move.
func (b *boardPage) waiting() (count int) {
	for i := range b.cards {
		if b.cards[i].Waits() {
			count++
		}
	}
	return count
}

func (b *boardPage) header(width int) []string {
	var total event.Usage
	for _, used := range b.used {
		total = total.Plus(used)
	}
	needs := ""
	if waiting := b.waiting(); waiting == 1 {
		needs = bad.badge("1 card needs you")
	} else if waiting > 1 {
		needs = bad.badge(fmt.Sprintf("%d cards need you", waiting))
	}
	title := strong.paint(filepath.Base(b.project.Root)) + "  " + cmp.Or(normal.paint(b.overview.Mode), faint.paint("no lead is live"))
	lines := []string{spread(title, join("  ", strong.paint(price(total)), needs), width)}
	var sessions []string
	for _, s := range b.overview.Sessions {
		sign := good.paint("●")
		if !s.Live {
			sign = bad.paint("○")
		}
		sessions = append(sessions, join(" ", sign, normal.paint(s.Name), active.paint(strings.Join(s.Cards, ","))))
	}
	if len(sessions) > 0 {
		lines = append(lines, join("  ", sessions...))
	}
	if faults := b.overview.Faults; len(faults) > 0 {
		line := warning.paint(faults[0].Text+":") + " " + strong.paint(faults[0].Command)
		if len(faults) > 1 {
			line += faint.paintf("  and %d more", len(faults)-1)
		}
		lines = append(lines, line)
	}
	return append(lines, "")
}

func (b *boardPage) footer(width int) []string {
	said := []string{good.paint(b.last.text)}
	if err := cmp.Or(b.last.err, b.fault); err != nil {
		said = head(bad.wrap(err.Error(), width), 3)
	}
	switch {
	case b.draft != nil:
		return append(said, b.draft.draw(width)...)
	case b.search != nil:
		return append(said, b.search.draw("Show the cards that hold these words:", width, hint{"enter", "keep"}, hint{"esc", "show all"})...)
	case b.query != "":
		said = append(said, warning.paint("Only the cards that hold: "+b.query))
	}
	return append(said, legend(width, b.hints()...)...)
}

// status says in a word or two whose move it is.
func (b *boardPage) status(c board.Card) string {
	switch c.State {
	case board.Held:
		return bad.paint("✗ held")
	case board.Unapproved:
		return warning.paint("! approve")
	case board.Waiting:
		return warning.paint("… needs " + c.Needs.String())
	case board.Published:
		return active.paint("● pull request")
	case board.Working:
		if c.Stranded {
			return bad.paint("○ left by " + c.Lane)
		}
		if s := b.runOf(c); s != nil && c.Column == board.Run {
			return active.paintf("● %d/%d", s.FoldedCount(), len(s.Milestones)) + " " + faint.paint(c.Lane)
		}
		return active.paint("● " + c.Lane)
	case board.InReview:
		return active.paint("● review")
	case board.Ready:
		return normal.paint("○ picked")
	case board.Merged:
		return join(" ", good.paint("✓"), faint.paint(price(b.used[c.ID])))
	default:
		return faint.paint("class " + string(c.Class))
	}
}

func (b *boardPage) detail(c board.Card, width int, now time.Time) []string {
	since := max(now.Sub(c.Since), 0).Truncate(time.Second)
	facts := join(" · ", c.ID, "class "+string(c.Class), c.Spec, string(c.State)+" for "+text.Duration(since), price(b.used[c.ID]))
	lines := append([]string{rule(facts, width)}, head(strong.wrap(c.Text, width), 2)...)
	if s := b.runOf(c); s != nil {
		lines = append(lines, progress(s, width)+"  "+proof(s, width))
		if calls := s.AtWork(); len(calls) > 0 && c.State == board.Working {
			lines = append(lines, agentLines(calls, width, now)...)
		}
		if c.State == board.Merged {
			lines = append(lines, readinessLines(s)...)
		}
	}
	return append(lines, warning.wrap(c.Held, width)...)
}

// cardPage is a card in full, with the evidence that the lead read for each move.
type cardPage struct {
	board.Story
	// plan is set for a card that awaits approval, unless planErr says why not.
	plan    *spec.Spec
	planErr error
	scroll  scroller
}

func (s *cardPage) draw(width, height int) []string {
	lines := slices.Concat(strong.wrap(s.Text, width), warning.wrap(s.Held, width), s.planLines(width), []string{"", rule("History", width)})
	for _, e := range s.History {
		when := []string{faint.paint(e.Time.Local().Format(time.Stamp))}
		rest := width - len(time.Stamp) - 2
		lines = append(lines, beside([]int{len(time.Stamp), rest}, "  ", when, normal.wrap(e.Body.Line(), rest))...)
	}
	top := []string{join("  ", strong.paint(s.ID), normal.paint(string(s.Column)), faint.paint(s.Spec)), ""}
	return frame(height, top, legend(width, hint{"↑↓", "scroll"}, hint{"esc", "back"}), func(room int) []string {
		return s.scroll.show(lines, room)
	})
}
