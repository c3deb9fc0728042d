package cli

import (
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"lead/internal/problem"
)

// finishTree sets up what all commands have in common.
func (a *app) finishTree(root *cobra.Command) {
	adoptBuiltIns(root)
	for cmd := range walk(root) {
		a.completeByUsage(cmd)
		if cmd.HasParent() && cmd.HasSubCommands() {
			cmd.Args = noUnknownCommand
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

// adoptBuiltIns adds cobra's own commands now, so that they can be finished like ours.
func adoptBuiltIns(root *cobra.Command) {
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Use, cmd.Long, cmd.Example = "help [COMMAND]", "", "  lead help card add"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				found, rest, _ := root.Find(args)
				return noUnknownCommand(found, rest)
			}
		case "completion":
			cmd.Short = "Print a script with which your shell completes commands, SPECs and cards"
			cmd.Long, cmd.Example = "", "  source <(lead completion bash)\n  lead completion zsh --help"
			for _, shell := range cmd.Commands() {
				shell.Example = fmt.Sprintf("  lead completion %[1]s > lead.%[1]s", shell.Name())
			}
		}
	}
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return problem.Input("unknown command %q for %q", args[0], cmd.CommandPath()).Fix("%s --help", cmd.CommandPath())
}

// walk yields a command and all below it.
func walk(cmd *cobra.Command) iter.Seq[*cobra.Command] {
	return func(yield func(*cobra.Command) bool) {
		if !yield(cmd) {
			return
		}
		for _, child := range cmd.Commands() {
			for below := range walk(child) {
				if !yield(below) {
					return
				}
			}
		}
	}
}

// usage accepts from least to most arguments, and otherwise shows how the command is used.
func usage(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return problem.Input("usage: %s", cmd.UseLine()).Fix("%s --help", cmd.CommandPath())
		}
		return nil
	}
}
