package cli

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"lead/internal/spec/lint"
	"lead/internal/spec/load"
	"lead/internal/text"
)

type lintReport struct {
	Specs    int            `json:"specs"`
	Errors   int            `json:"errors"`
	Warnings int            `json:"warnings"`
	Findings []lint.Finding `json:"findings"`
}

func (a *app) lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [SPEC]",
		Short: "Find weak criteria, and leaf agents that can start agents",
		Long: `Name the criteria that cannot fail, cannot run, have no milestone or change
state, each with its fix. With no argument, lint every SPEC of the project.
Definitions in .claude/agents/ that are marked as leaves must not have the Agent tool.

Nothing is run. The exit status is 3 if there are errors, and 0 for warnings alone.`,
		Example: "  lead lint\n  lead lint SPEC-CART-001",
		Args:    usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := lintProject(cmd, args)
			if err != nil {
				return err
			}
			return a.reportOutcome(report, report.Errors > 0, report.print)
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

func lintProject(cmd *cobra.Command, args []string) (lintReport, error) {
	cwd, err := workingDir(cmd)
	if err != nil {
		return lintReport{}, err
	}
	root, report := load.Root(cwd), lintReport{Specs: 1}
	if len(args) == 0 {
		// Reading makes much garbage and keeps little, so it pays to collect seldom.
		defer debug.SetGCPercent(debug.SetGCPercent(1000))
		paths := load.All(root)
		report.Specs, report.Findings = len(paths), lint.All(root, paths)
	} else {
		s, err := load.Spec(cwd, args[0])
		if err != nil {
			return lintReport{}, err
		}
		root, report.Findings = s.Root, lint.Spec(s)
	}
	report.Findings = append(append([]lint.Finding{}, report.Findings...), lint.Agents(root)...)
	report.Errors = lint.Errors(report.Findings)
	report.Warnings = len(report.Findings) - report.Errors
	return report, nil
}

func (r lintReport) print(w io.Writer) {
	for _, finding := range r.Findings {
		fmt.Fprintln(w, finding)
	}
	fmt.Fprintf(w, "%s: %s, %s\n", text.Count(r.Specs, "SPEC"), text.Count(r.Errors, "error"), text.Count(r.Warnings, "warning"))
}
