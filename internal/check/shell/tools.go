package shell

import (
	"strings"
	"sync"
)

// Trait is one fact about a well-known program.
type Trait uint

const (
	// ReadsOnly marks a program that looks at files and runs none of the project's code.
	ReadsOnly Trait = 1 << iota
	// CanWrite marks a ReadsOnly program that some option or operand makes write a file.
	CanWrite
	// Analyser marks a program that the project's settings sway, but that runs none of its code.
	Analyser
	// TestRunner marks a program whose only job is to run tests.
	TestRunner
	// Driver marks a build tool whose operands name tasks.
	Driver
	// PackageScripts marks a driver whose tasks are the scripts of package.json.
	PackageScripts
	// Interpreter marks a program that runs the file it is given.
	Interpreter
	// System marks any other program that is never a project's own.
	System
)

// tool is what is known of a program by its name alone. Its options and
// subcommand can give one call another role.
type tool struct {
	role   Role
	traits Trait
}

// tools is the one table of well-known programs.
var tools = sync.OnceValue(func() map[string]tool {
	table := map[string]tool{}
	for _, row := range []struct {
		role   Role
		traits Trait
		names  string
	}{
		{Searcher, ReadsOnly, "grep egrep fgrep"},
		{Searcher, Analyser, "rg"},
		{Searcher, 0, "zgrep ag pgrep"},
		// The file that a comparison reads may be a judge, so these are not ReadsOnly.
		{Comparer, System, "diff cmp"},
		{Tester, ReadsOnly, "test [ which type expr"},
		{Tester, ReadsOnly | CanWrite, "command"},
		{Tester, 0, "hash"},
		{Finder, ReadsOnly, "ls stat readlink"},
		{Lister, ReadsOnly, "find du comm file"},
		{Lister, Analyser, "gofmt goimports"},
		{Lister, 0, "fd tree gofumpt"},
		{Filter, ReadsOnly, "wc head tail cat cut tr jq paste nl bc md5sum shasum sha256sum"},
		{Filter, ReadsOnly | CanWrite, "tee sort uniq sed awk yq xargs"},
		{Filter, 0, "tac column od xxd"},
		{Printer, ReadsOnly, "echo printf"},
		{Setup, ReadsOnly, "cd pushd popd set true : read pwd date basename dirname"},
		{Setup, System, "sleep"},
		{Setup, 0, "shopt unset trap umask mkdir rm rmdir cp mv ln touch chmod mktemp kill pkill wait mapfile readarray shift break continue seq yes"},
		{Runner, Analyser, "golangci-lint staticcheck ruff flake8 mypy eslint tsc shellcheck"},
		{Runner, TestRunner, "pytest py.test jest vitest mocha tox bats"},
		{Runner, Driver, "make just"},
		{Runner, 0, "rspec phpunit ctest gotestsum mvn gradle ./gradlew ./mvnw actionlint hugo"},
		{Program, ReadsOnly, "exit return false realpath"},
		{Program, Analyser | System, "git"},
		{Program, Analyser, "pyright pylint black isort prettier biome markdownlint"},
		{Program, Driver, "go cargo"},
		{Program, Driver | PackageScripts, "npm pnpm yarn"},
		{Program, Interpreter, "bash sh dash zsh source . python python3 node ruby perl php tsx"},
		{Program, System, "env"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			table[name] = tool{row.role, row.traits}
		}
	}
	return table
})

// HasTrait reports whether the program of this name has any of the traits.
func HasTrait(name string, traits Trait) bool { return tools()[name].traits&traits != 0 }
