package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/tui"
)

func (a *app) boardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Watch the board, and add, pick, resolve and land from the keyboard",
		Long: `The board as it changes, with what needs you selected. It starts no session:
"lead kanban --spawn" moves the cards. In a pipe it prints the board once.`,
		Example: "  lead board\n  lead board --json",
		Args:    usage(0, 0),
	}
	cmd.RunE = a.withBoard(func(ctx context.Context, d projectBoard, _ []string) error {
		if terminal := a.terminal(); terminal != nil {
			if wish, err := terminal.Board(ctx, d.project); wish != nil {
				return a.landShown(cmd, d.project, *wish)
			} else if !errors.Is(err, tui.ErrNoAnswer) {
				return err
			}
		}
		return a.reportBoard(ctx, d)
	})
	a.jsonFlag(cmd)
	a.plainFlag(cmd)
	return cmd
}

// landShown lands the finished cards, unless more have joined those that the user read.
func (a *app) landShown(cmd *cobra.Command, p *project.Project, wish tui.Landing) error {
	finished, err := land.Unlanded(cmd.Context(), p)
	if err != nil {
		return err
	}
	if finished.Work.Commit != wish.Commit {
		return problem.Blocked("the finished cards have changed since they were shown, so nothing was landed").Fix("lead board")
	}
	return a.reportLanding(cmd, nil, landOptions{Options: land.Options{Squash: wish.Squash}, integration: true})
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
