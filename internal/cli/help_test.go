package cli

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func newTree() *cobra.Command {
	return (&app{stdout: io.Discard, stderr: io.Discard}).rootCommand()
}

func TestEveryCommandThatReportsTakesJSON(t *testing.T) {
	// These serve or draw until they are ended, or print text for another program.
	reportNothing := []string{"lead board", "lead web", "lead mcp", "lead lane", "lead help"}
	for cmd := range walk(newTree()) {
		path := cmd.CommandPath()
		exempt := cmd.HasSubCommands() || slices.Contains(reportNothing, path) || strings.HasPrefix(path, "lead completion")
		if !exempt && cmd.Flags().Lookup("json") == nil {
			t.Errorf("%s does not take --json", path)
		}
	}
}

func TestEveryCommandHasAnExampleThatItAccepts(t *testing.T) {
	for cmd := range walk(newTree()) {
		shown := false
		for _, args := range leadCalls(t, cmd.Example) {
			called, rest, err := newTree().Find(args)
			if err == nil {
				called.InitDefaultHelpFlag()
				err = called.ParseFlags(rest)
			}
			if err == nil {
				err = called.ValidateArgs(called.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: the example %q is refused: %v", cmd.CommandPath(), args, err)
			}
			shown = shown || strings.HasPrefix(called.CommandPath(), cmd.CommandPath())
		}
		if !shown {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

// leadCalls returns the arguments of each call of lead in a shell script.
func leadCalls(t *testing.T, script string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%q is not shell: %v", script, err)
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "lead" {
			continue
		}
		args, err := expand.Fields(&expand.Config{CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil }}, call.Args[1:]...)
		if err != nil {
			t.Fatalf("%q: %v", script, err)
		}
		calls = append(calls, args)
	}
	return calls
}
