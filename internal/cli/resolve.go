package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
)

func (a *app) resolveCommand() *cobra.Command {
	var answer run.Answer
	cmd := a.specCommand(&cobra.Command{
		Use:   "resolve SPEC retry|accept|halt|recheck|signoff|reject",
		Short: "Decide how a blocked run is to go on",
		Long: `  retry    give the blocked milestones, or only --milestone, their attempts again; authors get --note
  accept   record --criterion as debt, for the reason in --note; "audit" names a failed audit
  halt     stop the run and keep its work; retry takes it up again
  recheck  judge your own changes (see lead takeover), using no author and no attempt
  signoff  give your word on a --criterion that needs a person
  reject   say in --note why such a --criterion does not hold; an author then mends it`,
		Example: `  lead resolve SPEC-CART-001 retry --milestone M2 --note "The limit lives in cart/config.go"
  lead resolve SPEC-CART-001 accept --criterion AC-004 --note "Needs the new API"`,
		Args: usage(2, 2),
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, args []string) error {
		answer.Action = event.Action(strings.ToLower(args[0]))
		state, err := run.Resolve(cmd.Context(), p, s, answer, a.runOptions(cmd))
		switch {
		case err != nil:
			return err
		case answer.Action == event.Recheck:
			return a.reportRun(state, state.Status == event.StatusPaused || state.Status == event.StatusDone)
		case state.Resumable():
			return a.report(state.Report(), func(w io.Writer) { fmt.Fprintf(w, "Go on with: %s\n", state.Command()) })
		default:
			return a.reportState(state)
		}
	})
	addAgentFlags(cmd)
	cmd.Flags().StringVar(&answer.Criterion, "criterion", "", "the `ID` of the criterion to accept, sign off or reject, or audit")
	cmd.Flags().StringVar(&answer.Milestone, "milestone", "", "the `ID` of the one milestone to retry (default: all that are blocked)")
	cmd.Flags().StringVar(&answer.Note, "note", "", "your reason, or a hint for the next author")
	return cmd
}

func (a *app) takeoverCommand() *cobra.Command {
	cmd := a.specCommand(&cobra.Command{
		Use:   "takeover SPEC",
		Short: "Lend you the blocked attempt to mend, and print where it is",
		Long: `The worktree holds the blocked attempt, with dependencies installed. Edit its
files, with or without committing, then have them judged with lead resolve recheck.`,
		Example: `  cd "$(lead takeover SPEC-CART-001)"`,
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		dir, err := run.Takeover(cmd.Context(), p, s)
		if err != nil {
			return err
		}
		a.warn("when you are done there: lead resolve %s recheck", run.Arg(s))
		return a.report(struct {
			Path string `json:"path"`
		}{dir}, func(w io.Writer) { fmt.Fprintln(w, dir) })
	})
	addCheckFlags(cmd)
	return cmd
}
