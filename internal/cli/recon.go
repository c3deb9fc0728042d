package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lead/internal/recon"
)

func (a *app) reconCommand() *cobra.Command {
	var lenses []string
	cmd := &cobra.Command{
		Use:   `recon "question"`,
		Short: "Have read-only scouts look into a question, and join what they find",
		Long: `One scout for each lens reads your files as they are, five at a time. Their
findings are joined into one report under .moai/reports/recon/. Where they disagree,
the report shows both sides.`,
		Example: `  lead recon "How are sessions stored?"
  lead recon "What would a rename of Cart break?" --lens api --lens storage`,
		Args: usage(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			report, path, err := recon.Ask(cmd.Context(), p, args[0], lenses, a.printEvent)
			if err != nil {
				return err
			}
			return a.report(struct {
				recon.Report
				Mode           string                `json:"mode"`
				Path           string                `json:"report"`
				Contradictions []recon.Contradiction `json:"contradictions"`
			}{report, "fanout", path, append([]recon.Contradiction{}, report.Disagreements()...)}, func(w io.Writer) {
				fmt.Fprintf(w, "\n%s\nReport: %s\n", report.Markdown(), path)
			})
		},
	}
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	cmd.Flags().StringArrayVar(&lenses, "lens", nil, "an area or folder for a scout of its own (default: four general lenses)")
	return cmd
}
