package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/agent/guard"
	"lead/internal/problem"
)

// refuseNested keeps an agent from starting agents, or deciding on its own work,
// through the lead that started it.
func refuseNested(cmd *cobra.Command) error {
	onlyReads := []string{"help", "show", "lint", "status", "log", "diff", "session current"}
	name := strings.TrimPrefix(cmd.CommandPath(), "lead ")
	if slices.Contains(onlyReads, name) || !guard.Refuses(append([]string{"lead"}, os.Args[1:]...)) {
		return nil
	}
	return problem.Input("refused to start lead %s: an agent may not start another agent, or lead", name).Fix("do the work yourself, or answer that you are blocked")
}
