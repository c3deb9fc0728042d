package cli

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/agent/guard"
	"lead/internal/problem"
	"lead/internal/sandbox"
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

// hidePassword starts the command again with a --store that holds a password
// moved to LEAD_STORE. Under Landlock an agent can read every command line,
// but no environment.
func hidePassword(cmd *cobra.Command) error {
	store := cmd.Flag("store").Value.String()
	address, unreadable := url.Parse(store)
	if unreadable != nil {
		return nil //nolint:nilerr // The store says what is wrong with it.
	}
	if _, has := address.User.Password(); !has && !address.Query().Has("password") {
		return nil
	}
	args := slices.Clone(os.Args[1:])
	for i := len(args) - 1; i >= 0; i-- {
		if args[i] == "--store" {
			args = slices.Delete(args, i, min(i+2, len(args)))
		} else if strings.HasPrefix(args[i], "--store=") {
			args = slices.Delete(args, i, i+1)
		}
	}
	if err := os.Setenv("LEAD_STORE", store); err != nil {
		return err
	}
	return sandbox.Restart(args)
}
