package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/check/testrun"
	"lead/internal/text"
)

// Separate returns each statement as a script of its own, if the scripts run
// tests and no statement prepares or reads anything for another. Otherwise it
// returns nil. That holds for searches that are followed by runs of tests, and
// perhaps by a linter.
//
// One run of tests may still leave files that the next needs. Then the later one
// fails alone, and the caller can try them together.
func Separate(scripts []Script) []Script {
	var parts []Script
	var commands []Command
	for _, script := range scripts {
		for _, st := range script.Statements {
			parts, commands = append(parts, Script{Source: st.Text, Statements: []Statement{st}}), append(commands, Classify(st))
		}
	}
	tested := false
	for i, c := range commands {
		switch {
		case !c.standsAlone():
			return nil
		case (c.Demand.Runner != "" || c.RunsSuite()) && (i == 0 || c.AsksOnlySuccess()):
			tested = true
		case !tested && !c.MayWrite() && !slices.ContainsFunc(c.Calls, changesShell):
		case c.Purpose != Analyses || i < len(commands)-1 || !c.AsksOnlySuccess() || c.ReadsHistory():
			return nil
		}
	}
	if !tested || len(parts) < 2 {
		return nil
	}
	return parts
}

// standsAlone reports whether the statement is one command or pipeline that
// writes no file by redirection, and neither sets nor reads the shell's state.
func (c Command) standsAlone() bool {
	stmt := shell.ParseStatement(c.Text)
	plain := func(stage *syntax.Stmt) bool {
		call, ok := stage.Cmd.(*syntax.CallExpr)
		return ok && len(call.Args) > 0
	}
	return !stmt.Background && !c.HandsOn && !shell.ReadsStatus(stmt) && !c.redirectsToFile() &&
		!slices.ContainsFunc(shell.StagesOf(stmt), func(stage *syntax.Stmt) bool { return !plain(stage) }) &&
		!slices.ContainsFunc(c.Calls, func(words []string) bool { return words[0] == "tee" })
}

func changesShell(words []string) bool {
	return text.OneOf(words[0], "cd pushd popd export set shopt read printf exit return command local")
}

// OnlySelectsTests reports whether the statement is a runner's call that chooses
// which tests run and how much is printed, and changes nothing about how they run.
func (c Command) OnlySelectsTests() bool {
	stmt := shell.ParseStatement(c.Text)
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(c.Calls) != 1 || !c.standsAlone() || !c.AboutTests() || !c.AsksOnlySuccess() || len(c.Prose) > 0 {
		return false
	}
	return !slices.ContainsFunc(c.Calls[0], func(word string) bool {
		option, _, _ := strings.Cut(word, "=")
		return strings.HasPrefix(word, "-") && word != "-count=1" &&
			!text.OneOf(option, "-- -B -Dtest -m -run -k -t -v -q -x --test --run --test-name-pattern --testNamePattern --workspace --no-fail-fast")
	})
}

// IsPlainCargo reports whether the statement calls Cargo, perhaps into a pipe, and gives it no
// setting but its options. Cargo does not notice every variable that a build script reads.
func (c Command) IsPlainCargo() bool {
	if !c.standsAlone() {
		return false
	}
	call, _ := shell.StagesOf(shell.ParseStatement(c.Text))[0].Cmd.(*syntax.CallExpr)
	return len(call.Assigns) == 0 && call.Args[0].Lit() == "cargo" && !strings.Contains(c.Text, "--config")
}

// IsPlainMaven reports whether the statement only has Maven run some tests. Maven does not compile again for other options.
func (c Command) IsPlainMaven() bool { return c.Demand.Runner == testrun.Maven && c.OnlySelectsTests() }

// SameAs reports whether two statements differ at most in how much a runner prints, and whether it stops at a failure.
func (c Command) SameAs(other Command) bool {
	essence := func(c Command) []string {
		return slices.DeleteFunc(strings.Fields(c.Text), func(word string) bool { return text.OneOf(word, "-q -v -B -x -count=1 --no-fail-fast") })
	}
	plain := func(c Command) bool { return c.Demand.Runner != "" && c.OnlySelectsTests() }
	return c.Text == other.Text || plain(c) && plain(other) && slices.Equal(essence(c), essence(other))
}
