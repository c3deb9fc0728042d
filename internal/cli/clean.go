package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/git"
	"lead/internal/text"
	"lead/internal/worktree"
)

func (a *app) cleanCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Free the disk space of idle worktrees",
		Long: `Remove this repository's idle worktrees, and those of repositories that no longer
exist. Work that is not on a ref yet is put on one first. Branches, evidence and
your checkout are left alone.`,
		Example: `  lead clean
  lead clean --all`,
		Args: usage(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A full disk must not stop this, so the store is not opened.
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			pool := worktree.NewPool(repo)
			orphans, err := pool.CleanOrphans(cmd.Context())
			if err != nil {
				return err
			}
			own, err := pool.Clean(cmd.Context(), all)
			if err != nil {
				return err
			}
			worktrees := append(append([]worktree.Cleaned{}, own...), orphans...)
			return a.report(struct {
				Worktrees []worktree.Cleaned `json:"worktrees"`
			}{worktrees}, func(w io.Writer) { printCleaned(w, worktrees) })
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also remove the worktrees of lead takeover, after saving your changes to a ref")
	a.jsonFlag(cmd)
	return cmd
}

func printCleaned(w io.Writer, worktrees []worktree.Cleaned) {
	removed := 0
	for _, tree := range worktrees {
		if tree.SavedTo != "" {
			fmt.Fprintf(w, "Saved unfinished work to %s\n", tree.SavedTo)
		}
		for _, line := range tree.Saved.Lines() {
			fmt.Fprintln(w, line)
		}
		if tree.Removed {
			removed++
		} else {
			fmt.Fprintf(w, "Left %s: %s\n", tree.Path, tree.Reason)
		}
	}
	fmt.Fprintf(w, "Removed %s.\n", text.Count(removed, "worktree"))
}
