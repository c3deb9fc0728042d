package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lead/internal/board"
	"lead/internal/config"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// completeByUsage has the shell complete what a command's usage line and flags name.
func (a *app) completeByUsage(cmd *cobra.Command) {
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if complete := a.flagCompleter(flag.Name); complete != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // A command's own stays.
		}
	})
	if cmd.ValidArgsFunction != nil || cmd.ValidArgs != nil || cmd.HasSubCommands() {
		return
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		words := strings.Fields(cmd.Use)[1:]
		at := len(args)
		if strings.HasSuffix(cmd.Use, "...") {
			at = min(at, len(words)-1)
		}
		if at >= len(words) || slices.ContainsFunc(words[:at+1], func(word string) bool { return word[0] == '-' }) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.wordCompleter(strings.Trim(words[at], "[]."))(cmd, args, typed)
	}
}

func (a *app) wordCompleter(word string) cobra.CompletionFunc {
	switch {
	case word == "SPEC":
		return completeSpec
	case word == "ID":
		return a.completeCard
	case word == "MILESTONE":
		return completeFromSpec(milestoneNames)
	case word == "FILE":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case word == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case strings.Contains(word, "|"):
		return oneOf(strings.Split(word, "|")...)
	default:
		return cobra.NoFileCompletions
	}
}

func (a *app) flagCompleter(name string) cobra.CompletionFunc {
	switch name {
	case "spec":
		return completeSpec
	case "card", "before", "after":
		return a.completeCard
	case "until", "skip":
		return completeFromSpec(milestoneNames)
	case "criterion":
		return completeFromSpec(criterionNames)
	case "agent":
		return oneOf(config.AgentNames()...)
	default:
		return nil
	}
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeSpec offers the project's SPECs. Where none fits, the shell offers files.
func completeSpec(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []cobra.Completion
	for _, path := range load.All(load.Root(cwd)) {
		name := filepath.Base(path)
		if !strings.HasPrefix(name, "SPEC-") {
			name, _ = filepath.Rel(cwd, path)
		}
		if strings.HasPrefix(name, typed) {
			names = append(names, text.Plain(name))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completeFromSpec offers parts of the SPEC that is the command's first argument.
func completeFromSpec(names func(*spec.Spec) []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if cwd, err := os.Getwd(); err == nil && len(args) > 0 {
			if s, err := load.Spec(cwd, args[0]); err == nil {
				return names(s), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
			}
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

func milestoneNames(s *spec.Spec) (names []cobra.Completion) {
	for _, m := range s.Work() {
		names = append(names, described(m.ID, m.Title))
	}
	return names
}

func criterionNames(s *spec.Spec) (names []cobra.Completion) {
	for _, c := range s.Criteria {
		names = append(names, described(c.ID, c.Title))
	}
	return names
}

// completeCard offers the cards that are not on the command line yet. A done one can only be looked at.
func (a *app) completeCard(cmd *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	p, err := a.openProject(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	cards, _ := board.New(p.Store, p.Repo.StateDir).Cards(cmd.Context()) // A shell has no place for an error.
	onlyLooks := cmd.Name() == "show" || cmd.Name() == "log"
	for _, c := range cards {
		if (onlyLooks || c.Column != board.Done) && strings.HasPrefix(c.ID, typed) && !slices.Contains(args, c.ID) {
			names = append(names, described(c.ID, c.Text))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func described(id, title string) cobra.Completion {
	return cobra.CompletionWithDesc(id, text.Line(title, 60))
}
