package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
)

func (a *app) verifyCommand() *cobra.Command {
	var (
		peer  bool
		junit string
	)
	cmd := a.specCommand(&cobra.Command{
		Use:   "verify SPEC",
		Short: "Check your working tree against a SPEC",
		Long: `Run every check on a clean checkout of your files as they are, uncommitted work
included. No agent starts unless you pass --peer, and without it a criterion that
no command decides is GAP.`,
		Example: `  lead verify SPEC-CART-001
  lead verify SPEC-CART-001 --junit report.xml`,
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		began := time.Now()
		report, evidence, err := run.Verify(cmd.Context(), p, s, peer)
		if err != nil {
			return err
		}
		report.Seconds = time.Since(began).Seconds()
		var results []event.Result
		for _, e := range evidence {
			results = append(results, e.Result)
		}
		report.Notices = state.NoticesOf(results)
		if junit != "" {
			if err := writeJUnit(junit, s.ID, evidence); err != nil {
				return err
			}
		}
		return a.reportOutcome(report, report.Blocker != nil, func(w io.Writer) {
			printMatrix(w, report.Criteria)
			printNotices(w, report.Notices)
			if report.Blocker != nil {
				printFailures(w, report.Blocker.Results)
			}
			fmt.Fprintf(w, "\n%s at %.7s. Evidence: %s/\n", state.Tally(report.Criteria), report.Commit, record.SessionDir(report.Session))
		})
	})
	addAgentFlags(cmd)
	cmd.Flags().BoolVar(&peer, "peer", false, "have a read-only agent judge the work too")
	cmd.Flags().StringVar(&junit, "junit", "", "also write the verdicts to this `file` as JUnit XML")
	return cmd
}

func writeJUnit(path, id string, evidence []record.Evidence) error {
	data, err := record.JUnit(id, evidence)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		return fmt.Errorf("write the JUnit report: %w", err)
	}
	return nil
}
