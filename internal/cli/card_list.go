package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/text"
)

func (a *app) cardListCommand() *cobra.Command {
	var column string
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the cards, with the sessions and what is missing",
		Example: `  lead card list
  lead card list --column run --json`,
		Args: usage(0, 0),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, _ []string) error {
			only, err := board.ParseColumn(column)
			if err != nil {
				return err
			}
			cards, err := d.Cards(ctx)
			if err != nil {
				return err
			}
			cards = slices.DeleteFunc(cards, func(c board.Card) bool { return only != "" && c.Column != only })
			if a.json {
				a.reported = true
				return cards.WriteJSON(a.stdout)
			}
			overview, err := d.Overview(ctx)
			if err != nil {
				return err
			}
			return a.report(nil, func(w io.Writer) {
				if len(cards) == 0 {
					fmt.Fprintln(w, "no cards")
				}
				printCards(w, cards)
				printOverview(w, overview)
			})
		}),
	}
	cmd.Flags().StringVar(&column, "column", "", "list only this `column`")
	return cmd
}

// printCards writes a line for each card, and below it why it is held.
func printCards(w io.Writer, cards board.Cards) {
	idWidth, stateWidth := 0, 0
	for _, c := range cards {
		idWidth, stateWidth = max(idWidth, len(c.ID)), max(stateWidth, len(stateOf(c)))
	}
	var out strings.Builder
	for _, c := range cards {
		title, _, _ := strings.Cut(c.Text, "\n")
		fmt.Fprintf(&out, "%-*s  %-7s  %-*s  %s  %s\n", idWidth, c.ID, c.Column, stateWidth, stateOf(c), c.Class, title)
		if c.Untrusted && c.State == board.Queued {
			fmt.Fprintln(&out, text.Indent("its author has no write access, so you will have to approve its plan", idWidth+2))
		}
		if c.Held != "" && c.Held != string(board.Dropped) {
			fmt.Fprintln(&out, text.Indent(c.Held, idWidth+2))
		}
	}
	fmt.Fprint(w, out.String())
}

func stateOf(c board.Card) string {
	switch {
	case c.Stranded:
		return "left by " + c.Lane
	case c.State == board.Working:
		return "with " + c.Lane
	case c.State == board.Merged:
		return "merged"
	case c.State == board.Ready && c.Column == board.Backlog:
		return "picked"
	default:
		return string(c.State)
	}
}

func printOverview(w io.Writer, o board.Overview) {
	var live []string
	for _, s := range o.Sessions {
		if s.Live {
			live = append(live, s.Name)
		}
	}
	if len(live) > 0 {
		fmt.Fprintf(w, "\nlive in %s: %s\n", cmp.Or(o.Mode, "wait for a lead"), strings.Join(live, ", "))
	}
	for _, f := range o.Faults {
		fmt.Fprintf(w, "fault: %s\n  %s\n", f.Text, f.Command)
	}
}

func (a *app) cardShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show a card, its history and the evidence that the lead read",
		Example: "  lead card show t7",
		Args:    usage(1, 1),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			history, err := d.Story(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(history, func(w io.Writer) { printCardHistory(w, history) })
		}),
	}
}

func printCardHistory(w io.Writer, s board.Story) {
	fmt.Fprintf(w, "%s  %s\n\n", s.ID, s.Text)
	approval := ""
	if s.Approved {
		approval = "given"
	}
	for _, field := range [][2]string{
		{"column", fmt.Sprintf("%s (%s)", s.Column, stateOf(s.Card))}, {"class", string(s.Class)}, {"spec", s.Spec},
		{"check", s.Check}, {"needs", s.Needs.String()}, {"issue", s.Issue}, {"pr", s.PullRequest}, {"lane", s.Lane}, {"approval", approval}, {"held", s.Held},
	} {
		if field[1] != "" {
			fmt.Fprintf(w, "%-10s%s\n", field[0], text.Hang(field[1], 10))
		}
	}
	fmt.Fprintln(w)
	for _, e := range s.History {
		fmt.Fprintf(w, "%s  %s\n", e.Time.Local().Format(time.Stamp), text.Hang(e.Body.Line(), len(time.Stamp)+2))
	}
}
