package cli

import (
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/web"
)

func (a *app) webCommand() *cobra.Command {
	options := web.Options{Ready: a.printAccess}
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve the board and the runs as a live page",
		Long: `Serve the page on 127.0.0.1 and print its link, which holds the token. The link
stays the same across restarts. If the page is being served already, print the
link and return.

The agent flags are for what the page starts: the board, a planner or a new run.`,
		Example: "  lead web\n  lead web --port 7433",
		Args:    usage(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Port < 0 || options.Port > math.MaxUint16 {
				return problem.Input("there is no port %d", options.Port).Fix("lead web --port 7433")
			}
			p, err := a.openProject(cmd)
			if err != nil {
				return err
			}
			// A run that the page resumes must use the same store.
			if err := os.Setenv("LEAD_STORE", p.Config.Store); err != nil {
				return err
			}
			options.Flags = givenFlags(cmd)
			return web.Serve(cmd.Context(), p, options)
		},
	}
	a.jsonFlag(cmd)
	addAgentFlags(cmd)
	cmd.Flags().IntVar(&options.Port, "port", 0, "the port (default: the last one used, or any that is free)")
	cmd.Flags().BoolVar(&options.NewToken, "new-token", false, "make a new token, which ends every earlier link")
	return cmd
}

// givenFlags returns the settings for a child process. The store goes by the
// environment, since anyone may read a command line.
func givenFlags(cmd *cobra.Command) (flags []string) {
	for _, flag := range givenSettings(cmd) {
		if flag[0] != "--store" {
			flags = append(flags, flag...)
		}
	}
	return flags
}

// printAccess keeps the token out of a file, which an agent might read.
func (a *app) printAccess(access web.Access, elsewhere bool) error {
	link := access.Link()
	if file, ok := a.stdout.(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode().IsRegular() {
			link = access.Origin()
			a.warn("the token is not written to a file; run lead web in a terminal or a pipe for the whole link")
		}
	}
	return a.report(struct {
		URL string `json:"url"`
	}{link}, func(w io.Writer) {
		if fmt.Fprintln(w, link); !elsewhere {
			a.warn("serving the page until Ctrl-C; whoever has its link can act as you")
		}
	})
}

func (a *app) reportCommand() *cobra.Command {
	var output string
	cmd := a.specCommand(&cobra.Command{
		Use:   "report SPEC",
		Short: "Write a run's page as one HTML file, with its evidence",
		Long: `Write the run page, with the evidence and the diffs, as one file that needs no
server and no network. It holds no actions, no token and no transcripts.`,
		Example: "  lead report SPEC-CART-001\n  lead report SPEC-CART-001 --output cart.html",
	}, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, _ []string) error {
		html, err := web.Report(cmd.Context(), p, s)
		if err != nil {
			return err
		}
		path := output
		if path == "" {
			path, err = record.WriteReport(p.Root, url.PathEscape(s.ID)+".html", string(html))
			path = filepath.Join(p.Root, path)
		} else {
			err = os.WriteFile(path, html, 0o666)
		}
		if err != nil {
			return problem.Failure("cannot write the report: %w", err).Fix("name another file with --output")
		}
		return a.report(struct {
			Spec string `json:"spec"`
			Path string `json:"path"`
		}{s.ID, path}, func(w io.Writer) { fmt.Fprintln(w, path) })
	})
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: .moai/reports/<id>.html)")
	return cmd
}
