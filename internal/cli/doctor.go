package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/config"
	"lead/internal/doctor"
	"lead/internal/spec/load"
	"lead/internal/text"
)

func (a *app) doctorCommand() *cobra.Command {
	var selfTest bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the repository, lead.yaml, the sandbox and the agents",
		Long: `Doctor says whether a run could start here, and what the sandbox and each
installed agent guarantee. It spends no tokens.

With --self-test it tries the sandbox instead: it plants decoy files and sockets in
your home and temporary folders, reaches for them as a check would, prints what
holds, and removes them. It fails if the sandbox breaks a promise.

It exits 0 when a run could start, 2 when lead.yaml is at fault, and 1 otherwise.`,
		Example: `  lead doctor
  lead doctor --agent codex
  lead doctor --self-test --sandbox landlock
  lead doctor --json`,
		Args: usage(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := examine(cmd, selfTest)
			if err != nil {
				return err
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			err = a.report(report, func(w io.Writer) {
				if printFindings(w, report); !selfTest {
					printWhetherReady(w, report)
				}
			})
			switch {
			case err != nil || report.Ready:
				return err
			case report.BadSettings:
				return exitError(exitInput)
			default:
				return exitError(exitFailure)
			}
		},
	}
	cmd.Flags().BoolVar(&selfTest, "self-test", false, "try the sandbox on this machine, and print what holds")
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	return cmd
}

func examine(cmd *cobra.Command, selfTest bool) (doctor.Report, error) {
	cwd, err := workingDir(cmd)
	if err != nil {
		return doctor.Report{}, err
	}
	root := load.Root(cwd)
	cfg, err := config.Load(root)
	if err != nil && !selfTest {
		return doctor.Examine(cmd.Context(), root, cfg, err), nil
	}
	// A bad flag is a mistake on the command line, and no finding.
	switch cfg, err = settings(cmd, root); {
	case err != nil:
		return doctor.Report{}, err
	case selfTest:
		return doctor.SelfTest(cmd.Context(), cfg.Sandbox.Use), nil
	default:
		return doctor.Examine(cmd.Context(), root, cfg, nil), nil
	}
}

func printFindings(w io.Writer, report doctor.Report) {
	for _, f := range report.Findings {
		detail := strings.ReplaceAll(f.Detail, "\n  ", "\nfix: ")
		for _, g := range f.Guarantees {
			if g.Holds {
				detail += "\n  yes  " + g.What
			} else {
				detail += "\n  no   " + g.What
			}
		}
		fmt.Fprintf(w, "%-8s %-15s %s\n", f.Status, f.Subject, text.Hang(detail, 8+1+15+1))
	}
}

func printWhetherReady(w io.Writer, report doctor.Report) {
	if report.Ready {
		fmt.Fprintln(w, "\nA run can start here.")
	} else {
		fmt.Fprintln(w, "\nA run cannot start until what failed is mended.")
	}
}
