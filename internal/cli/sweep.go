package cli

import (
	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/run"
	"lead/internal/stage"
	"lead/internal/tui"
)

func (a *app) sweepCommand() *cobra.Command {
	var rule stage.Rule
	cmd := &cobra.Command{
		Use:   `sweep "rule" --files GLOB --check COMMAND`,
		Short: "Apply one mechanical rule to many files, with writers at once",
		Long: `The files are split into shards of at most 25, each a milestone of a SPEC that the
lead writes and runs. The check must pass when all have merged. If it holds {}, it
is run for each shard instead, with that shard's files in place of {}.

The same command resumes a sweep, and every command that takes a SPEC works on it.`,
		Example: `  lead sweep "Replace ioutil with io and os" --files '**/*.go' --check '! grep -n ioutil {}'`,
		Args:    usage(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			rule.Text = args[0]
			s, err := stage.Sweep(cmd.Context(), p, rule)
			if err != nil {
				return err
			}
			state, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Start: run.Run, Resume: run.Run})
			if err != nil {
				return err
			}
			return a.reportRun(state, state.Status == event.StatusDone)
		},
	}
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	a.plainFlag(cmd)
	cmd.Flags().StringArrayVar(&rule.Globs, "files", nil, "a `glob` of the committed files to change; may be repeated")
	cmd.Flags().StringVar(&rule.Check, "check", "", "a shell `command` that succeeds once the rule holds")
	return cmd
}
