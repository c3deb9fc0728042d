package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/github"
	"lead/internal/problem"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/view"
	"lead/internal/stage"
)

// planRequest holds the flags that lead plan and lead do share.
type planRequest struct{ id, from string }

func (r *planRequest) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.id, "id", "", "the new SPEC's id (default: made from the goal)")
	cmd.Flags().StringVar(&r.from, "from", "", "plan from this `file`, in any format or language, or from an issue's number or URL; - is stdin")
}

func (a *app) planOptions(cmd *cobra.Command, r planRequest, args []string) (o stage.PlanOptions, err error) {
	o = stage.PlanOptions{Goal: strings.Join(args, " "), ID: r.id, Watch: a.printEvent}
	issue := r.from
	if _, err := os.Stat(r.from); r.from != "" && (err == nil || !github.IsIssue(r.from)) {
		o.From, err = stage.ReadDocument(r.from, a.stdin)
		return o, err
	} else if r.from == "" && github.IsIssue(o.Goal) && !cmd.Flags().Changed("amend") {
		issue, o.Goal = o.Goal, ""
	}
	if issue == "" {
		return o, nil
	}
	dir, err := workingDir(cmd)
	if err != nil {
		return o, err
	}
	cfg, err := settings(cmd, load.Root(dir))
	if err == nil {
		err = o.FromIssue(cmd.Context(), github.Client{Dir: dir, MaxWait: cfg.MaxWait}, issue)
	}
	return o, err
}

func (a *app) planCommand() *cobra.Command {
	var (
		request planRequest
		amend   string
	)
	cmd := &cobra.Command{
		Use:   `plan "goal"`,
		Short: "Have an agent draft a SPEC, convert a document into one, or amend one",
		Long: `Scouts read the code, and a planner drafts milestones and checks. The lead lints the
draft, tries its checks on HEAD and sends defects back. The SPEC is written under
.moai/specs/ for you to read; nothing else changes until you run it.

With --from the planner converts a document, and the lead confirms that each of its
tasks and criteria is covered or expressly left out. With --amend the planner edits
a SPEC, also during its run, and the lead shows the difference.`,
		Example: `  lead plan "Cap the cart at ten items"
  lead plan "Add CSV export" --id SPEC-EXPORT-001 --no-recon
  lead plan --from .taskmaster/tasks/tasks.json
  lead plan --from 12
  lead plan --amend SPEC-CART-001 "Make the limit twelve"`,
		Args: usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.planOptions(cmd, request, args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("amend") {
				return a.amend(cmd, amend, options)
			}
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			s, err := stage.Plan(cmd.Context(), p, options)
			if err != nil {
				return err
			}
			shown := view.Of(s)
			a.warnAll(shown.Warnings)
			return a.report(shown, func(w io.Writer) {
				fmt.Fprintln(w)
				printSpec(w, s, shown)
				fmt.Fprintf(w, "\nThe SPEC is in %s. Edit it, or say what to change:\n  lead plan --amend %s \"change\"\nThen:\n  %s\n", s.Path, run.Arg(s), runLine(cmd, s))
			})
		},
	}
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	request.addFlags(cmd)
	cmd.Flags().StringVar(&amend, "amend", "", "edit this `SPEC` as the words ask, or to follow --from")
	return cmd
}

// amendedSpec is what lead show gives, with the change.
type amendedSpec struct {
	view.Spec
	Diff string `json:"diff"`
}

func (a *app) amend(cmd *cobra.Command, name string, o stage.PlanOptions) error {
	if o.ID != "" {
		return problem.Input("--amend keeps the SPEC's id").Fix("leave out --id")
	}
	p, s, err := a.openSpec(cmd, name)
	if err != nil {
		return err
	}
	result, err := stage.Amend(cmd.Context(), p, s, stage.AmendOptions{Change: o.Goal, From: o.From, Watch: o.Watch})
	if err != nil {
		return err
	}
	st, err := run.Logged(cmd.Context(), p, s.ID)
	if err != nil {
		return err
	}
	shown := view.Of(result.Spec)
	a.warnAll(shown.Warnings)
	return a.report(amendedSpec{shown, result.Diff}, func(w io.Writer) {
		fmt.Fprintf(w, "\n%s\n", result.Diff)
		if st.Status == event.StatusRunning {
			fmt.Fprintf(w, "%s is amended. Its run takes the change up after the present step.\n", s.ID)
		} else {
			fmt.Fprintf(w, "%s is amended. Carry it with:\n  %s\n", s.ID, runLine(cmd, s))
		}
	})
}

// runLine is the command that runs s with this command's settings.
func runLine(cmd *cobra.Command, s *spec.Spec) string {
	return strings.TrimSpace("lead run " + run.Arg(s) + " " + settingsLine(cmd))
}
