package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lead/internal/cli/starter"
	"lead/internal/config"
	"lead/internal/spec/load"
)

func (a *app) initCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a lead.yaml that suggests gates and a formatter",
		Long: `Init writes lead.yaml in the project's root. Every setting in it is a comment
until you switch it on, and lead works without the file. An existing file is kept.`,
		Example: `  lead init
  lead init --schema > lead.schema.json`,
		Args: usage(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if schema {
				_, err := io.WriteString(a.stdout, config.Schema)
				return err
			}
			return a.writeStarter()
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema of lead.yaml, and write nothing")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) writeStarter() error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	root := load.Root(cwd)
	// A new file would hide a lead.yml, and a faulty one is worth hearing of.
	if _, err := config.Load(root); err != nil {
		return err
	}
	suggested := starter.Suggest(os.DirFS(root))
	created, err := starter.Write(root, suggested)
	if err != nil {
		return err
	}
	path := filepath.Join(root, config.FileName)
	return a.report(struct {
		Path      string              `json:"path"`
		Created   bool                `json:"created"`
		Suggested starter.Suggestions `json:"suggested"`
	}{path, created, suggested}, func(w io.Writer) {
		if created {
			fmt.Fprintf(w, "Wrote %s. Its settings are comments until you switch them on.\n", path)
		} else {
			fmt.Fprintf(w, "%s exists, and was left as it is.\n", path)
		}
		for _, gate := range suggested.Gates {
			fmt.Fprintf(w, "  suggested gate:   %s\n", gate)
		}
		if suggested.Format != "" {
			fmt.Fprintf(w, "  suggested format: %s\n", suggested.Format)
		}
		fmt.Fprintln(w, "Next: lead doctor")
	})
}
