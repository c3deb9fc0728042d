package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"lead/internal/audit"
	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/spec/load"
	"lead/internal/text"
)

func (a *app) auditCommand() *cobra.Command {
	var o audit.Options
	cmd := &cobra.Command{
		Use:   "audit SPEC",
		Short: "Check that every fold line's evidence exists, unaltered",
		Long: `Audit holds the evidence files, the fold lines and the criteria against the
evidence ref. What is absent is restored; what was altered is GAP, and exit 3.
It works in any clone that has fetched refs/lead/*.`,
		Example: `  lead audit SPEC-CART-001
  git fetch origin '+refs/lead/*:refs/lead/*'
  lead audit SPEC-CART-001 --finished --rerun --at HEAD`,
		Args: usage(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o.Spec, o.Rerun = args[0], o.Rerun || o.At != ""
			if o.Cwd, err = workingDir(cmd); err != nil {
				return err
			}
			if o.Config, err = settings(cmd, load.Root(o.Cwd)); err != nil {
				return err
			}
			report, err := audit.Run(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reportOutcome(report, report.Blocker != nil, func(w io.Writer) { printAudit(w, report) })
		},
	}
	cmd.Flags().BoolVar(&o.Finished, "finished", false, "also require that the run is done and ready to land")
	cmd.Flags().BoolVar(&o.Rerun, "rerun", false, "repeat the pinned checks on a clean checkout of the last checked commit")
	cmd.Flags().StringVar(&o.At, "at", "", "repeat them on this `revision` instead")
	addCheckFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func printAudit(w io.Writer, r audit.Report) {
	printMatrix(w, slices.Concat(r.Criteria, r.Gates))
	fmt.Fprintln(w)
	for _, d := range r.Damage {
		fmt.Fprintln(w, text.Line("GAP "+d.Criterion+" "+d.String(), 500))
	}
	if r.Files > 0 {
		fmt.Fprintf(w, "Compared %s with the evidence ref, and restored %d.\n", text.Count(r.Files, "file"), len(r.Restored))
	}
	if r.Rerun > 0 {
		fmt.Fprintf(w, "Ran the checks of %s again.\n", text.Count(r.Rerun, "criterion"))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s\n", note)
	}
	// Altered evidence is listed above, with the criterion that it lowers.
	printNotices(w, slices.DeleteFunc(slices.Clone(r.Notices), func(n event.MergeNotice) bool { return n.Kind == state.NoticeEvidence }))
	switch {
	case r.Blocker != nil:
		fmt.Fprintf(w, "%s fails the audit: %s\n", r.Spec, text.Line(r.Blocker.Reason, 500))
		printWays(w, r.Blocker.Ways)
	case r.State == event.StatusDone:
		fmt.Fprintf(w, "%s is done, and its record holds for commit %.7s.\n%s\n", r.Spec, r.Commit, r.Readiness.Line())
	default:
		fmt.Fprintf(w, "%s is not finished. Its record holds so far.\n", r.Spec)
	}
}
