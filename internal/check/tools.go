package check

import (
	"strings"
	"sync"
)

// trait is one fact about a well-known program.
type trait uint

const (
	// readsOnly marks a program that looks at files and runs none of the project's code.
	readsOnly trait = 1 << iota
	// canWrite marks a readsOnly program that some option or operand makes write a file.
	canWrite
	// analyser marks a program that the project's settings sway, but that runs none of its code.
	analyser
	// testRunner marks a program whose only job is to run tests.
	testRunner
	// driver marks a build tool whose operands name tasks.
	driver
	// packageScripts marks a driver whose tasks are the scripts of package.json.
	packageScripts
	// interpreter marks a program that runs the file it is given.
	interpreter
	// system marks any other program that is never a project's own.
	system
)

// tool is what is known of a program by its name alone. Its options and
// subcommand can give one call another role.
type tool struct {
	role   role
	traits trait
}

// tools is the one table of well-known programs.
var tools = sync.OnceValue(func() map[string]tool {
	table := map[string]tool{}
	for _, row := range []struct {
		role   role
		traits trait
		names  string
	}{
		{searcher, readsOnly, "grep egrep fgrep"},
		{searcher, analyser, "rg"},
		{searcher, 0, "zgrep ag pgrep"},
		// The file that a comparison reads may be a judge, so these are not readsOnly.
		{comparer, system, "diff cmp"},
		{tester, readsOnly, "test [ which type expr"},
		{tester, readsOnly | canWrite, "command"},
		{tester, 0, "hash"},
		{finder, readsOnly, "ls stat readlink"},
		{lister, readsOnly, "find du comm file"},
		{lister, analyser, "gofmt goimports"},
		{lister, 0, "fd tree gofumpt"},
		{filter, readsOnly, "wc head tail cat cut tr jq paste nl bc md5sum shasum sha256sum"},
		{filter, readsOnly | canWrite, "tee sort uniq sed awk yq xargs"},
		{filter, 0, "tac column od xxd"},
		{speaker, readsOnly, "echo printf"},
		{setup, readsOnly, "cd pushd popd set true : read pwd date basename dirname"},
		{setup, system, "sleep"},
		{setup, 0, "shopt unset trap umask mkdir rm rmdir cp mv ln touch chmod mktemp kill pkill wait mapfile readarray shift break continue seq yes"},
		{runner, analyser, "golangci-lint staticcheck ruff flake8 mypy eslint tsc shellcheck"},
		{runner, testRunner, "pytest py.test jest vitest mocha tox bats"},
		{runner, driver, "make just"},
		{runner, 0, "rspec phpunit ctest gotestsum mvn gradle ./gradlew ./mvnw actionlint hugo"},
		{program, readsOnly, "exit return false realpath"},
		{program, analyser | system, "git"},
		{program, analyser, "pyright pylint black isort prettier biome markdownlint"},
		{program, driver, "go cargo"},
		{program, driver | packageScripts, "npm pnpm yarn"},
		{program, interpreter, "bash sh dash zsh source . python python3 node ruby perl php tsx"},
		{program, system, "env"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			table[name] = tool{row.role, row.traits}
		}
	}
	return table
})

// hasTrait reports whether the program of this name has any of the traits.
func hasTrait(name string, traits trait) bool { return tools()[name].traits&traits != 0 }

// IsStandardTool reports whether name is a system utility, a build driver or an
// interpreter, which no project provides for itself.
func IsStandardTool(name string) bool { return hasTrait(name, readsOnly|system|driver|interpreter) }

// IsProjectTool reports whether name is a linter or a test runner, which a
// project may install among its dependencies.
func IsProjectTool(name string) bool { return hasTrait(name, analyser|testRunner) }

// IsToolchain reports whether name is a build driver or an interpreter.
func IsToolchain(name string) bool { return hasTrait(name, driver|interpreter) }
