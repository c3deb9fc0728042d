package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/stage"
	"lead/internal/text"
	"lead/internal/tui"
)

func (a *app) syncCommand() *cobra.Command {
	cmd := a.specCommand(&cobra.Command{
		Use:   "sync SPEC",
		Short: "Update the docs of a finished run, and audit the whole",
		Long: `An author updates the docs and the changelog, every criterion is checked again, and
a read-only auditor scores functionality, security, craft and consistency. If the
audit fails, an author mends its findings and it is taken again, within --attempts.`,
		Example: "  lead sync SPEC-CART-001",
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		var result stage.SyncResult
		sync := func(ctx context.Context, p *project.Project, s *spec.Spec, o run.Options) (_ *state.Run, err error) {
			result, err = stage.Sync(ctx, p, s, o)
			return result.State, err
		}
		st, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Start: sync, Resume: sync})
		if err != nil {
			return err
		}
		if result.Audit == nil {
			return a.reportRun(st, false)
		}
		return a.reportSync(result)
	})
	addAgentFlags(cmd)
	a.plainFlag(cmd)
	return cmd
}

func (a *app) reportSync(result stage.SyncResult) error {
	audit, report := result.Audit, result.State.Report()
	if audit.Blocks() {
		report.State = event.StatusBlocked
		report.Blocker = &event.Blocked{Milestone: "sync", Criteria: []string{}, Reason: audit.Line(), Report: audit.Report}
	}
	return a.reportOutcome(struct {
		state.Report
		Audit *event.Audited `json:"audit"`
	}{report, audit}, audit.Blocks(), func(w io.Writer) {
		fmt.Fprintln(w)
		printMatrix(w, slices.Concat(report.Criteria, report.Gates))
		fmt.Fprintln(w)
		for _, d := range audit.Dimensions {
			fmt.Fprintf(w, "%-14s %.2f  (weight %.0f%%)\n", d.Name, d.Score, 100*d.Weight)
		}
		for _, f := range audit.Findings {
			fmt.Fprintf(w, "- %s\n", text.Line(f.String(), 400))
		}
		fmt.Fprintf(w, "\n%s: %s\nReport: %s\n", report.Spec, audit.Line(), audit.Report)
		// The audit and its findings stand just above.
		printNotices(w, slices.DeleteFunc(slices.Clone(report.Notices), func(n event.MergeNotice) bool { return n.Kind == state.NoticeAudit }))
		printReadiness(w, report.Readiness)
	})
}
