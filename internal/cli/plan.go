package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/run"
	"lead/internal/spec/view"
	"lead/internal/stage"
)

func (a *app) planCommand() *cobra.Command {
	var options stage.PlanOptions
	cmd := &cobra.Command{
		Use:   `plan "goal"`,
		Short: "Have an agent draft a SPEC for a goal",
		Long: `Scouts read the code, and a planner drafts milestones and checks. The lead lints the
draft, tries its checks on HEAD and sends defects back. The SPEC is written under
.moai/specs/ for you to read; nothing else changes until you run it.`,
		Example: `  lead plan "Cap the cart at ten items"
  lead plan "Add CSV export" --id SPEC-EXPORT-001 --no-recon`,
		Args: usage(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			options.Goal, options.Watch = args[0], a.printEvent
			s, err := stage.Plan(cmd.Context(), p, options)
			if err != nil {
				return err
			}
			shown := view.Of(s)
			return a.report(shown, func(w io.Writer) {
				fmt.Fprintln(w)
				printSpec(w, s, shown)
				fmt.Fprintf(w, "\nThe SPEC is in %s. Read it, change what you like, then:\n  lead run %s %s\n", s.Path, run.Arg(s), settingsLine(cmd))
			})
		},
	}
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	cmd.Flags().StringVar(&options.ID, "id", "", "the new SPEC's id (default: made from the goal)")
	return cmd
}
