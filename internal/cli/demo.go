package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"lead/internal/demo"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "See the whole job on a bundled project: no key, no network",
		Example: "  lead demo",
		Args:    usage(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprint(a.progress(), "The engine is the real one; the agent is scripted, and calls no model.\nWatch M2: its author will claim a pass that it does not have, and then\nhard-code the answer, which a test that it could not see will catch.\n\n")
			root, st, err := demo.Run(cmd.Context(), a.printDemoEvent)
			if err != nil {
				return err
			}
			if st.Status != event.StatusDone {
				return a.reportRun(st, false)
			}
			report := st.Report()
			return a.report(struct {
				state.Report
				Root string `json:"root"`
			}{report, root}, func(w io.Writer) {
				fmt.Fprintln(w)
				printMatrix(w, report.Criteria)
				fmt.Fprintf(w, "\n%s is done in %s: %s on the branch %s.\n\n", report.Spec, text.Duration(st.Worked()), state.Tally(report.Criteria), report.Branch)
				fmt.Fprintf(w, "The project:  %s\nThe evidence: %s\n", root, filepath.Join(root, record.SessionDir(report.Session)))
				fmt.Fprintf(w, "There, try:   lead diff %[1]s, lead audit %[1]s, lead land %[1]s\n\n", report.Spec)
				fmt.Fprint(w, "For real, in your own repository:\n  lead plan \"what you want\"\n  lead run SPEC\n")
			})
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

// printDemoEvent also shows the false claim, which a real run leaves to its evidence.
func (a *app) printDemoEvent(e event.Event) {
	a.printEvent(e)
	if rejected, ok := e.Body.(event.Rejected); ok {
		printFailures(a.progress(), rejected.Results)
		fmt.Fprintln(a.progress())
	}
}
