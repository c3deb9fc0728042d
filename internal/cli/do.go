package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/land"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/stage"
	"lead/internal/tui"
)

// doneReport is the run's report, with the pull request that was asked for.
type doneReport struct {
	state.Report
	Landing land.Result `json:"landing"`
}

func (a *app) doCommand() *cobra.Command {
	var (
		request     planRequest
		pullRequest bool
	)
	cmd := &cobra.Command{
		Use:   `do "goal"`,
		Short: "Plan a goal and run it, in one command",
		Long: `A planner drafts a SPEC, without scouts and as one milestone if the change is small,
and the lead runs it at once. The same command goes on with the same SPEC until
its work has landed. To read the SPEC before any work is done, use lead plan.`,
		Example: `  lead do "Cap the cart at ten items"
  lead do "Add CSV export" --pr
  lead do 12 --pr    # the GitHub issue with that number
  lead do --from docs/stories/wish-list.md`,
		Args: usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.planOptions(cmd, request, args)
			if err != nil {
				return err
			}
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			s, st, err := stage.Do(cmd.Context(), p, options, func(_ context.Context, s *spec.Spec) (*state.Run, error) {
				fmt.Fprintf(a.progress(), "\n%s\n", heading(s))
				printIntent(a.progress(), s)
				a.warnOfReading(s)
				return a.carry(cmd, tui.Job{Project: p, Spec: s, Start: run.Run, Resume: run.Run})
			})
			if err != nil {
				return err
			}
			if done := st.Status == event.StatusDone; !done || !pullRequest {
				return a.reportRun(st, done)
			}
			result, err := a.land(cmd, []string{s.Path}, landOptions{pullRequest: true})
			if err != nil {
				return fmt.Errorf("%s is done, but has no pull request: %w", s.ID, err)
			}
			return a.reportOutcome(doneReport{st.Report(), result}, result.Blocked(), func(w io.Writer) {
				printMatrix(w, st.Report().Criteria)
				printLanding(w, result)
			})
		},
	}
	a.jsonFlag(cmd)
	a.plainFlag(cmd)
	addAgentFlags(cmd)
	request.addFlags(cmd)
	cmd.Flags().BoolVar(&pullRequest, "pr", false, "when the run is done, push it and open a pull request with gh")
	return cmd
}
