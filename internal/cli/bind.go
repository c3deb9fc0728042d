package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/text"
)

// boundChecks is the checks file as scripts read it.
type boundChecks struct {
	Spec   string       `json:"spec"`
	Path   string       `json:"path"`
	Checks []boundCheck `json:"checks"`
}

type boundCheck struct {
	Criterion string `json:"criterion"`
	Origin    string `json:"origin"`
	Script    string `json:"script"`
}

func (a *app) bindCommand() *cobra.Command {
	cmd := a.specCommand(&cobra.Command{
		Use:   "bind SPEC",
		Short: "Have an agent propose checks for criteria that lack them",
		Long: `A read-only agent proposes a check for each criterion that commands do not decide.
The lead tries each on the base, refuses those that could never fail, and writes the
rest to a file beside the SPEC, which you may edit. lead run does this by itself;
bind lets you read the checks first.`,
		Example: "  lead bind SPEC-CART-001",
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		s, err := run.Bind(cmd.Context(), p, s, a.runOptions(cmd))
		if err != nil {
			return err
		}
		file, err := os.ReadFile(s.ChecksPath)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		bound := boundChecks{Spec: s.ID, Path: s.ChecksPath, Checks: []boundCheck{}}
		for _, c := range s.Criteria {
			for _, script := range c.Scripts {
				if c.Origin != spec.FromSpec {
					bound.Checks = append(bound.Checks, boundCheck{c.ID, c.Origin.String(), script.Source})
				}
			}
		}
		return a.report(bound, func(w io.Writer) {
			if len(file) == 0 {
				fmt.Fprintf(w, "No check was added. See what will run with: lead show %s\n", run.Arg(s))
				return
			}
			fmt.Fprintf(w, "\n%s\nThese are in %s. Edit them as you like, then: lead run %s\n", text.Decode(file), s.ChecksPath, run.Arg(s))
		})
	})
	addAgentFlags(cmd)
	return cmd
}
