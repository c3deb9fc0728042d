package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lead/internal/config"
	"lead/internal/text"
)

const (
	referencePath = "../../docs/commands.md"
	regenerate    = "go test ./internal/cli -run TestCommandReference -update"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the help")

func TestCommandReferenceMatchesTheHelp(t *testing.T) {
	want := []byte(reference(newTree()))
	if *update {
		if err := os.WriteFile(referencePath, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if drift := diff.Diff("docs/commands.md", got, "the help", want); drift != nil {
		t.Errorf("the reference has drifted from the help; run: %s\n%s", regenerate, drift)
	}
}

// sharedFlags are listed once, and only named under the commands that take them.
type sharedFlags struct {
	title string
	flags *pflag.FlagSet
}

func reference(root *cobra.Command) string {
	common := storeFlag(new(config.Default()))
	jsonOnly := &cobra.Command{}
	new(app).jsonFlag(jsonOnly)
	shared := []sharedFlags{
		{"JSON output", jsonOnly.Flags()},
		{"agent flags", crewFlags(new(config.Default()))},
		{"check flags", checkFlags(new(config.Default()))},
	}

	var b strings.Builder
	fmt.Fprintf(&b, "# Commands\n\nThis page is generated from `lead --help`. After changing the help, run\n`%s`.\n\n%s\n",
		regenerate, text.Fence("text", root.Long))
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range listed(root, group) {
			if cmd.Parent() == root {
				links = append(links, fmt.Sprintf("[%s](#lead-%[1]s)", cmd.Name()))
			}
		}
		fmt.Fprintf(&b, "\n**%s** %s\n", group.Title, strings.Join(links, ", "))
	}
	b.WriteString("\n## Shared flags\n\nA flag wins over its key in [lead.yaml](configuration.md).\n")
	for _, set := range append([]sharedFlags{{"every command", common}}, shared...) {
		fmt.Fprintf(&b, "\n### %s%s\n", strings.ToUpper(set.title[:1]), set.title[1:])
		writeFlags(&b, flagsOf(set.flags))
	}
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range listed(root, group) {
			writeCommand(&b, cmd, shared)
		}
	}
	return b.String()
}

// listed returns a group's commands with their subcommands, except for each shell's own page.
func listed(root *cobra.Command, group *cobra.Group) (commands []*cobra.Command) {
	for _, top := range root.Commands() {
		for cmd := range walk(top) {
			if top.GroupID == group.ID && cmd.IsAvailableCommand() && cmd.Parent().Name() != "completion" {
				commands = append(commands, cmd)
			}
		}
	}
	return commands
}

func writeCommand(b *strings.Builder, cmd *cobra.Command, shared []sharedFlags) {
	fmt.Fprintf(b, "\n### %s\n\n`%s %s`: %s.", cmd.CommandPath(), cmd.Parent().CommandPath(), cmd.Use, cmd.Short)
	own := flagsOf(cmd.LocalFlags())
	var links []string
	for _, set := range shared {
		others := slices.DeleteFunc(slices.Clone(own), func(f *pflag.Flag) bool { return set.flags.Lookup(f.Name) != nil })
		if len(own)-len(others) == len(flagsOf(set.flags)) {
			own = others
			links = append(links, fmt.Sprintf("[%s](#%s)", set.title, strings.ToLower(strings.ReplaceAll(set.title, " ", "-"))))
		}
	}
	if len(links) > 0 {
		fmt.Fprintf(b, " Takes %s.", strings.Join(links, ", "))
	}
	b.WriteString("\n")
	switch {
	case strings.Contains("\n"+cmd.Long, "\n  "): // It is laid out in columns.
		fmt.Fprintf(b, "\n%s\n", text.Fence("text", cmd.Long))
	case cmd.Long != "":
		fmt.Fprintf(b, "\n%s\n", strings.NewReplacer("<", `\<`, "*", `\*`).Replace(cmd.Long))
	}
	writeFlags(b, own)
	fmt.Fprintf(b, "\n%s\n", text.Fence("sh", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:]))
}

func flagsOf(set *pflag.FlagSet) (flags []*pflag.Flag) {
	set.VisitAll(func(f *pflag.Flag) { flags = append(flags, f) })
	return flags
}

func writeFlags(b *strings.Builder, flags []*pflag.Flag) {
	if len(flags) > 0 {
		b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	}
	for _, f := range flags {
		value, meaning := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"0", "0s", "false", "[]"}, cmp.Or(f.DefValue, "0")) {
			meaning += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(b, "| `%s` | %s |\n", name, text.Cell(meaning))
	}
}
