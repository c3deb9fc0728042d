package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/problem"
	"lead/internal/text"
)

func (a *app) cardImportCommand() *cobra.Command {
	var (
		fromGitHub bool
		labels     []string
	)
	cmd := &cobra.Command{
		Use:   "import [FILE] | --github [ISSUE...]",
		Short: "Add the items of MoAI's backlog.json, or GitHub issues, that are not on the board yet",
		Long: `Add the items of MoAI's backlog that are not on the board yet. The file is only read,
and cards from an earlier import are left as they are. Without FILE it is
` + board.BacklogPath + ` in the primary checkout.

With --github, add open issues: those with the given numbers or URLs, or all that
have the labels. An issue gets one card, however often it is imported.`,
		Example: `  lead card import
  lead card import --github --label ready
  lead card import --github 12 15`,
		Args: usage(0, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) (err error) {
			var result board.Imported
			switch {
			case fromGitHub:
				result, err = d.importIssues(ctx, args, labels)
			case len(args) > 1 || len(labels) > 0:
				err = problem.Input("without --github, import takes one file at most, and no --label").Fix("lead card import --github --label ready")
			default:
				result, err = d.importBacklog(ctx, append(args, d.backlogPath())[0])
			}
			if err != nil {
				return err
			}
			return a.report(result, func(w io.Writer) {
				printCards(w, result.Added)
				fmt.Fprintf(w, "imported %s; %d already on the board\n", text.Count(len(result.Added), "card"), result.Known)
			})
		}),
	}
	cmd.Flags().BoolVar(&fromGitHub, "github", false, "import the repository's open issues, through gh")
	cmd.Flags().StringSliceVar(&labels, "label", nil, "only the issues that have this `label`; with several, all of them")
	return cmd
}

func (d projectBoard) importBacklog(ctx context.Context, path string) (board.Imported, error) {
	file, err := os.Open(path)
	if err != nil {
		return board.Imported{}, problem.Input("cannot read the backlog: %w", err).Fix("lead card import path/to/backlog.json")
	}
	defer file.Close()
	result, err := d.Import(ctx, file)
	if err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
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
