package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/tui"
)

func (a *app) boardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Watch the board, and add, pick, approve and resolve from the keyboard",
		Long: `The board as it changes, with what needs you selected. It starts no session:
"lead kanban --spawn" moves the cards. In a pipe it prints the board once.`,
		Example: "  lead board\n  lead board --json",
		Args:    usage(0, 0),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, _ []string) error {
			if terminal := a.terminal(); terminal != nil {
				if err := terminal.Board(ctx, d.project); !errors.Is(err, tui.ErrNoAnswer) {
					return err
				}
			}
			return a.reportBoard(ctx, d)
		}),
	}
	a.jsonFlag(cmd)
	a.plainFlag(cmd)
	return cmd
}

func (a *app) reportBoard(ctx context.Context, d projectBoard) error {
	cards, err := d.Cards(ctx)
	if err != nil {
		return err
	}
	overview, err := d.Overview(ctx)
	if err != nil {
		return err
	}
	return a.report(struct {
		board.Overview
		Cards board.Cards `json:"cards"`
	}{overview, cards}, func(w io.Writer) {
		byColumn := map[board.Column]board.Cards{}
		for _, c := range cards {
			byColumn[c.Column] = append(byColumn[c.Column], c)
		}
		for _, column := range board.Columns() {
			fmt.Fprintf(w, "%s: %d\n", column, len(byColumn[column]))
			printCards(w, byColumn[column])
		}
		printOverview(w, overview)
	})
}
