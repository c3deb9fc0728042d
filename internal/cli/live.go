package cli

import (
	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/tui"
)

// plainFlag lets a command that has a live view take --plain.
func (a *app) plainFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.plain, "plain", false, "print plain lines and never prompt, as in a pipe")
}

// terminal returns nil where output is plain lines.
func (a *app) terminal() *tui.Terminal {
	if a.json || a.plain {
		return nil
	}
	return tui.Find(a.stdin, a.stdout)
}

// carry does a command's work on a run, under the live view if there is a terminal for it.
func (a *app) carry(cmd *cobra.Command, job tui.Job) (*state.Run, error) {
	ctx, terminal := cmd.Context(), a.terminal()
	job.Options.Flags, job.Options.Watch = settingsLine(cmd), a.printEvent
	if terminal == nil {
		return job.Start(ctx, job.Project, job.Spec, job.Options)
	}
	state, err := terminal.Carry(ctx, job)
	if err == nil && ctx.Err() != nil && state.Status == event.StatusBlocked {
		// The question was interrupted, not the run.
		if err = a.reportState(state); err == nil {
			err = exitError(exitInterrupted)
		}
	}
	return state, err
}
