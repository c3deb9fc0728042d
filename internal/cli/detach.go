package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// detach repeats the command in the background, and waits only until the run is under way.
func (a *app) detach(cmd *cobra.Command, p *project.Project, s *spec.Spec) error {
	args := append(slices.Clone(os.Args[1:]), "--detach=false")
	state, err := run.Detach(cmd.Context(), p, s, args, a.printEvent)
	if err != nil {
		return err
	}
	if state.Status != event.StatusRunning {
		return a.reportRun(state, state.Status == event.StatusDone)
	}
	return a.report(state.Report(), func(w io.Writer) {
		fmt.Fprintf(w, "%s runs on in the background, as process %d.\n", s.ID, state.Launch.PID)
		fmt.Fprintf(w, "Look in: lead status %[1]s\nFollow:  lead log %[1]s --follow\nEnd it:  lead stop %[1]s\n", run.Arg(s))
	})
}

func (a *app) stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop [SPEC]",
		Short:   "Interrupt a run, or all runs of this project, keeping the work",
		Example: "  lead stop SPEC-CART-001",
		Args:    usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, id, err := a.openOptionalSpec(cmd, args)
			if err != nil {
				return err
			}
			states, err := run.Stop(cmd.Context(), p, id)
			if err != nil {
				return err
			}
			reports := []state.Report{}
			for _, state := range states {
				reports = append(reports, state.Report())
			}
			return a.report(reports, func(w io.Writer) {
				if len(states) == 0 {
					fmt.Fprintln(w, "Nothing is running.")
				}
				for _, state := range states {
					fmt.Fprintf(w, "%s is %s, and its work is kept. Go on with: %s\n", state.Spec, state.Status, state.Command())
				}
			})
		},
	}
	a.jsonFlag(cmd)
	return cmd
}
