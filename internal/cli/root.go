// Package cli is the command line. It parses flags, calls the run or the
// board, and prints; it decides nothing.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"lead/internal/problem"
	"lead/internal/wait"
)

// The groups in which the help lists commands.
const (
	groupRun     = "run"
	groupInspect = "inspect"
	groupBoard   = "board"
	groupSetup   = "setup"
)

// Main runs one command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	for _, p := range a.projects {
		if closeErr := p.Close(); closeErr != nil {
			a.warn("%v", closeErr)
		}
	}
	return a.exitStatus(ctx, err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lead",
		Short: "Carry a SPEC to a branch on which every criterion is shown to hold",
		Long: `lead gives each milestone of a SPEC to a fresh coding agent, reruns every check
itself on a clean checkout, and keeps the evidence.

Exit status:
  0    done: what you asked for passes, or you accepted it as debt
  1    lead itself failed
  2    the command line or a file is at fault, and all is as it was
  3    blocked: a criterion does not hold, a limit is reached, or lead needs your word
  130  interrupted; the same command resumes`,
		Example: `  lead demo
  lead plan "Cap the cart at ten items"
  lead run SPEC-CART-001`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// Cobra calls this once the command line has been accepted.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.parsed = true
			cmd.SetContext(wait.WithListener(cmd.Context(), a.printWait))
			if err := refuseNested(cmd); err != nil {
				return err
			}
			return hidePassword(cmd)
		},
	}
	addSettings(root.PersistentFlags(), storeFlag)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return problem.Input("%w", err).Fix("%s --help", cmd.CommandPath())
	})
	root.AddGroup(
		&cobra.Group{ID: groupRun, Title: "Carry a SPEC:"},
		&cobra.Group{ID: groupInspect, Title: "Look and check:"},
		&cobra.Group{ID: groupBoard, Title: "Work from a board:"},
		&cobra.Group{ID: groupSetup, Title: "Set up:"},
	)
	addCommands(root, groupRun,
		a.doCommand(),
		a.planCommand(),
		a.runCommand(),
		a.resolveCommand(),
		a.takeoverCommand(),
		a.bindCommand(),
		a.reviseCommand(),
		a.syncCommand(),
		a.landCommand(),
		a.sweepCommand(),
		a.stopCommand(),
	)
	addCommands(root, groupInspect,
		a.showCommand(),
		a.lintCommand(),
		a.statusCommand(),
		a.logCommand(),
		a.diffCommand(),
		a.reportCommand(),
		a.verifyCommand(),
		a.auditCommand(),
		a.reconCommand(),
		a.sessionCommand(),
	)
	addCommands(root, groupBoard,
		a.boardCommand(),
		a.cardCommand(), a.kanbanCommand(), a.factoryCommand(), a.laneCommand(),
		a.webCommand(),
	)
	addCommands(root, groupSetup,
		a.demoCommand(),
		a.initCommand(),
		a.doctorCommand(),
		a.mcpCommand(),
		a.cleanCommand(),
	)
	a.finishTree(root)
	return root
}

func addCommands(root *cobra.Command, group string, commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.GroupID = group
		root.AddCommand(cmd)
	}
}
