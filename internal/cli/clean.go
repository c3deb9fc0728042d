package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"lead/internal/git"
	"lead/internal/site"
	"lead/internal/text"
	"lead/internal/worktree"
)

func (a *app) cleanCommand() *cobra.Command {
	var all, caches bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Free the disk space of idle worktrees and caches",
		Long: `Remove this repository's idle worktrees and installed dependencies, and all that the
lead keeps for repositories that no longer exist. Work that is not on a ref yet is
put on one first. Branches, evidence and your checkout are left alone.`,
		Example: `  lead clean
  lead clean --all --caches`,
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
			left, err := removeCaches(site.NewSpace(pool), own, caches)
			if err != nil {
				return err
			}
			worktrees := append(append([]worktree.Cleaned{}, own...), orphans...)
			return a.report(struct {
				Worktrees  []worktree.Cleaned `json:"worktrees"`
				CachesLeft []string           `json:"caches_left,omitempty"`
			}{worktrees, left}, func(w io.Writer) {
				for _, name := range left {
					fmt.Fprintf(w, "Left the %s: in use\n", name)
				}
				printCleaned(w, worktrees)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also remove the worktrees of lead takeover, after saving your changes to a ref")
	cmd.Flags().BoolVar(&caches, "caches", false, "also remove the build and download caches that all your repositories share")
	a.jsonFlag(cmd)
	return cmd
}

// removeCaches returns the names of those that it had to leave.
func removeCaches(space *site.Space, worktrees []worktree.Cleaned, shared bool) (left []string, err error) {
	note := func(name string, failure error) {
		if errors.Is(failure, site.ErrCacheInUse) {
			left = append(left, name)
		} else {
			err = errors.Join(err, failure)
		}
	}
	// What is installed in a worktree that stays may point into the downloads.
	if slices.ContainsFunc(worktrees, func(c worktree.Cleaned) bool { return !c.Removed }) {
		note("installed dependencies", site.ErrCacheInUse)
	} else {
		note("installed dependencies", space.RemoveInstalls())
	}
	if shared {
		note("shared caches", space.RemoveTools())
	}
	return left, err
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
