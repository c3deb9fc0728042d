package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/store"
	"lead/internal/text"
)

func (a *app) statusCommand() *cobra.Command {
	var models bool
	cmd := &cobra.Command{
		Use:     "status [SPEC]",
		Short:   "Show where a run stands, or list all runs",
		Example: "  lead status\n  lead status SPEC-CART-001 --json",
		Args:    usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRuns(cmd, models)
			}
			p, s, err := a.openSpec(cmd, args[0])
			if err != nil {
				return err
			}
			st, err := run.Load(cmd.Context(), p, s)
			if err != nil {
				return err
			}
			if models {
				return a.reportModels(st)
			}
			return a.reportState(st)
		},
	}
	cmd.Flags().BoolVar(&models, "models", false, "give only the attempts, passes and cost of each model")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) listRuns(cmd *cobra.Command, onlyModels bool) error {
	p, err := a.openProject(cmd)
	if err != nil {
		return err
	}
	states, err := run.AllCurrent(cmd.Context(), p)
	if err != nil {
		return err
	}
	if onlyModels {
		return a.reportModels(states...)
	}
	reports := make([]state.Report, len(states))
	for i, st := range states {
		reports[i] = st.Report()
	}
	return a.report(reports, func(w io.Writer) {
		if len(reports) == 0 {
			fmt.Fprintln(w, "No SPEC has been run here. Start one with: lead run SPEC")
			return
		}
		printTable(w, "SPEC\tSTATE\tCRITERIA\tUSED\tUPDATED\tWHY", func(table io.Writer) {
			for i, r := range reports {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
					r.Spec, r.State, state.Tally(r.Criteria), r.Usage, states[i].Updated.Local().Format("Jan 2 15:04"), text.Line(why(r), 70))
			}
		})
		printModels(w, state.Models(states...))
		if reports[0].Resume != "" {
			fmt.Fprintf(w, "\n%s\n", reports[0].Resume)
		}
	})
}

// why says what a run waits for, or once it is done whether it can land.
func why(r state.Report) string {
	if r.State == event.StatusDone {
		return r.Readiness.Line()
	}
	return r.Reason
}

func (a *app) sessionCommand() *cobra.Command {
	current := &cobra.Command{
		Use:     "current",
		Short:   "Print the latest run's id, as used in evidence paths",
		Example: `  ls ".moai/state/verify/$(lead session current)"`,
		Args:    usage(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			starts, err := p.Store.Events(cmd.Context(), store.Filter{Kinds: []event.Kind{event.KindRunStarted}, Last: 1})
			if err != nil {
				return err
			}
			if len(starts) == 0 {
				return problem.Input("no SPEC has been run here").Fix("lead run SPEC")
			}
			start, _ := starts[0].Body.(event.RunStarted)
			return a.report(struct {
				Session string `json:"session"`
				Spec    string `json:"spec"`
			}{start.Session, starts[0].Spec}, func(w io.Writer) { fmt.Fprintln(w, start.Session) })
		},
	}
	a.jsonFlag(current)
	cmd := &cobra.Command{Use: "session", Short: "Name a run's session", Example: "  lead session current"}
	cmd.AddCommand(current)
	return cmd
}
