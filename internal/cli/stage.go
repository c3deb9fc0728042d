package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/view"
	"lead/internal/stage"
	"lead/internal/text"
	"lead/internal/tui"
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
	a.agentFlags(cmd)
	cmd.Flags().StringVar(&options.ID, "id", "", "the new SPEC's id (default: made from the goal)")
	return cmd
}

func (a *app) syncCommand() *cobra.Command {
	cmd := a.specCommand(&cobra.Command{
		Use:   "sync SPEC",
		Short: "Update the docs of a finished run, and audit the whole",
		Long: `An author updates the docs and the changelog, every criterion is checked again, and
a read-only auditor scores functionality, security, craft and consistency.`,
		Example: "  lead sync SPEC-CART-001",
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		var result stage.SyncResult
		sync := func(ctx context.Context, p *project.Project, s *spec.Spec, o run.Options) (_ *run.State, err error) {
			result, err = stage.Sync(ctx, p, s, o)
			return result.State, err
		}
		state, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Start: sync, Resume: sync})
		if err != nil {
			return err
		}
		if result.Audit == nil {
			return a.reportRun(state, false)
		}
		return a.reportSync(result)
	})
	a.agentFlags(cmd)
	a.plainFlag(cmd)
	return cmd
}

func (a *app) reportSync(result stage.SyncResult) error {
	audit, report, arg := result.Audit, result.State.Report(), result.State.Plan.Arg
	if !audit.Passed {
		report.State = event.StatusBlocked
		report.Blocker = &event.Blocked{Milestone: "sync", Criteria: []string{}, Reason: audit.Line(), Report: audit.Report}
	}
	err := a.report(struct {
		run.Report
		Audit *stage.Audit `json:"audit"`
	}{report, audit}, func(w io.Writer) {
		fmt.Fprintln(w)
		printMatrix(w, report.Criteria)
		fmt.Fprintln(w)
		for _, d := range audit.Dimensions {
			fmt.Fprintf(w, "%-14s %.2f  (weight %.0f%%)\n", d.Name, d.Score, 100*d.Weight)
		}
		for _, f := range audit.Findings {
			fmt.Fprintf(w, "- %s\n", text.Line(f.Severity+": "+f.Text, 400))
		}
		fmt.Fprintf(w, "\n%s: %s\nReport: %s\n", report.Spec, audit.Line(), audit.Report)
		if audit.Passed {
			fmt.Fprintf(w, "Merge it: lead land %s\n", arg)
		} else {
			fmt.Fprintf(w, "Have it mended, then audited again:\n  lead revise %[1]s \"what to mend\" && lead sync %[1]s\n", arg)
		}
	})
	if err == nil && !audit.Passed {
		return exitError(exitBlocked)
	}
	return err
}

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
	a.agentFlags(cmd)
	a.plainFlag(cmd)
	cmd.Flags().StringArrayVar(&rule.Globs, "files", nil, "a `glob` of the committed files to change; may be repeated")
	cmd.Flags().StringVar(&rule.Check, "check", "", "a shell `command` that succeeds once the rule holds")
	return cmd
}
