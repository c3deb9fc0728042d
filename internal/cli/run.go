package cli

import (
	"context"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/tui"
)

func (a *app) runCommand() *cobra.Command {
	var (
		options run.Options
		detach  bool
	)
	cmd := a.specCommand(&cobra.Command{
		Use:   "run SPEC",
		Short: "Carry a SPEC to the branch lead/<id>, or resume its run",
		Long: `Give each milestone to a fresh agent, check its work on a clean checkout, and fold
what holds into the branch lead/<id>. Your source, index and branch are not touched.

SPEC is an id, or the path of a SPEC's folder or of a plan file. The same command
resumes a run that was interrupted, paused or unblocked.

On a terminal it shows a live view, and offers a blocker's choices.`,
		Example: `  lead run SPEC-CART-001
  lead run SPEC-CART-001 --agent codex --budget 10 --detach
  lead run docs/plans/cart.md --until M2`,
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		a.warnOfReading(s)
		if detach {
			return a.detach(cmd, p, s)
		}
		state, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Options: options, Start: run.Run, Resume: run.Run})
		if err != nil {
			return err
		}
		return a.reportRun(state, options.Reached(state))
	})
	addAgentFlags(cmd)
	a.plainFlag(cmd)
	cmd.Flags().StringVar(&options.Until, "until", "", "stop after this `milestone`")
	cmd.Flags().StringSliceVar(&options.Skip, "skip", nil, "leave this `milestone` for a later run")
	cmd.Flags().BoolVar(&options.Restart, "restart", false, "put the earlier run aside and begin anew from HEAD")
	cmd.Flags().BoolVar(&detach, "detach", false, "go on in the background; end it with lead stop")
	return cmd
}

func (a *app) runOptions(cmd *cobra.Command) run.Options {
	return run.Options{Flags: settingsLine(cmd), Watch: a.printEvent}
}

func (a *app) reviseCommand() *cobra.Command {
	var (
		fromPullRequest bool
		trust           []string
	)
	cmd := a.specCommand(&cobra.Command{
		Use:   `revise SPEC "feedback" | --from-pr`,
		Short: "Add your feedback to a finished run as one more checked milestone",
		Long: `An author makes the change, a peer judges it against your words, and every
criterion is checked again.

With --from-pr the feedback is that of the run's pull request: the unresolved review
comments of people with write access, and the failed checks with their logs. The
revision is then pushed, and each comment gets a reply.`,
		Example: `  lead revise SPEC-CART-001 "Name the limit in the error message"
  lead revise SPEC-CART-001 --from-pr`,
		Args: func(cmd *cobra.Command, args []string) error {
			if fromPullRequest {
				return usage(1, 1)(cmd, args)
			}
			if len(trust) > 0 {
				return problem.Input("--trust is about the comments on a pull request").Fix("add --from-pr, or leave it out")
			}
			return usage(2, 2)(cmd, args)
		},
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, args []string) error {
		if fromPullRequest {
			return a.reviseFromPullRequest(cmd, p, s, trust)
		}
		revise := func(ctx context.Context, p *project.Project, s *spec.Spec, o run.Options) (*state.Run, error) {
			return run.Revise(ctx, p, s, args[0], o)
		}
		state, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Start: revise, Resume: run.Run})
		if err != nil {
			return err
		}
		return a.reportRun(state, state.Status == event.StatusDone)
	})
	addAgentFlags(cmd)
	a.plainFlag(cmd)
	cmd.Flags().BoolVar(&fromPullRequest, "from-pr", false, "take the feedback from the run's pull request, and push the revision")
	cmd.Flags().StringSliceVar(&trust, "trust", nil, "also act on the comments of this `login`, who has no write access")
	return cmd
}
