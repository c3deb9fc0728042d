package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"lead/internal/mcp"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/spec/load"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [FOLDER]",
		Short: "Serve this project to your coding agent, over MCP on stdin and stdout",
		Long: `Your agent can then plan, start a run and wait for it, read a blocker, pass on your
decision, land, and work with cards. A run outlives the agent's session.

No tool takes a shell line, an agent or a sandbox. Those come from lead.yaml and
from the flags given here. FOLDER is the project, for a client that starts elsewhere.`,
		Example: `  claude mcp add lead -- lead mcp
  lead mcp ~/src/shop --agent codex --budget 10`,
		Args: usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if err := os.Chdir(args[0]); err != nil {
					return problem.Input("%w", err).Fix("name the project's folder")
				}
			}
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			return mcpServer(cmd, load.Root(cwd)).Serve(cmd.Context(), a.stdin, a.stdout)
		},
	}
	addAgentFlags(cmd)
	return cmd
}

func mcpServer(cmd *cobra.Command, root string) *mcp.Server {
	return &mcp.Server{
		Root: root, Version: version(), Flags: slices.Concat(givenSettings(cmd)...), ShownFlags: settingsLine(cmd),
		Open: func(ctx context.Context) (*project.Project, error) {
			cfg, err := settings(cmd, root)
			if err != nil {
				return nil, err
			}
			return project.Open(ctx, root, cfg)
		},
	}
}
