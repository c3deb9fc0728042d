package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/problem"
	"lead/internal/text"
)

func (a *app) cardImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import [FILE]",
		Short: "Add the items of MoAI's backlog.json that are not on the board yet",
		Long: `Add the items of MoAI's backlog that are not on the board yet. The file is only read,
and cards from an earlier import are left as they are. Without FILE it is
` + board.BacklogPath + ` in the primary checkout.`,
		Example: "  lead card import",
		Args:    usage(0, 1),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			path := d.backlogPath()
			if len(args) == 1 {
				path = args[0]
			}
			file, err := os.Open(path)
			if err != nil {
				return problem.Input("cannot read the backlog: %w", err).Fix("lead card import path/to/backlog.json")
			}
			defer file.Close()
			result, err := d.Import(ctx, file)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return a.report(result, func(w io.Writer) {
				printCards(w, result.Added)
				fmt.Fprintf(w, "imported %s; %d already on the board\n", text.Count(len(result.Added), "card"), result.Known)
			})
		}),
	}
}

// backlogPath prefers the project's own backlog. In a linked worktree there is
// none, since MoAI keeps it in the primary checkout.
func (d projectBoard) backlogPath() string {
	own := filepath.Join(d.project.Root, board.BacklogPath)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	return filepath.Join(filepath.Dir(d.project.Repo.CommonDir), board.BacklogPath)
}
