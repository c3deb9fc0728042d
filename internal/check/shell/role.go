package shell

import (
	"slices"
	"strings"

	"lead/internal/text"
)

// Role is what a command's exit status and output mean.
type Role int

const (
	Compound Role = iota // a loop, a group or a conditional
	Program              // anything not known: non-zero is its own refusal or failure
	Runner               // tests, builds, linters: non-zero is a failure
	Searcher             // grep: 1 is "no match", more is an error
	Comparer             // diff: 1 is "they differ", more is an error
	Tester               // test: prints nothing of note; 1 is "no", more is an error
	Finder               // ls: fails when its operand does not exist
	Lister               // find, git diff: succeeds whatever it lists
	Filter               // wc, tail, awk: succeeds whatever it reads
	Printer              // echo
	Setup                // cd, mkdir, an assignment
)

// Answers reports whether a failing status can be the command's way to say no.
func (r Role) Answers() bool { return r == Searcher || r == Comparer || r == Tester || r == Finder }

// roleOf starts from the table of tools, and lets options and subcommands overrule it.
func roleOf(c Call) Role {
	known, ok := tools()[c.Name]
	switch {
	case c.Is("git"):
		return gitRole(c)
	case c.Is("jq yq") && (c.HasOption("e", "--exit-status") || c.Subcommand() == "empty"),
		c.Is("awk") && strings.Contains(strings.Join(c.Args, " "), "exit"),
		c.Is("sort") && c.HasOption("cC", "--check"):
		return Tester
	case c.Is("sed yq gofmt goimports gofumpt") && c.HasOption("iw", "--in-place"), c.Is("find") && c.HasOption("", "-delete"):
		return Setup
	case c.Is("go") && (text.OneOf(c.Subcommand(), "list doc env") || c.Subcommand() == "tool" && slices.Contains(c.Args, "cover")),
		c.Is("gh") && (slices.Contains(c.Args, "list") || slices.Contains(c.Args, "view")):
		return Lister
	case isRunner(c):
		return Runner
	case !ok, c.Is("md5sum shasum sha256sum") && c.HasOption("c", "--check"):
		return Program
	}
	return known.role
}

func gitRole(c Call) Role {
	switch verb := c.Subcommand(); {
	case verb == "grep":
		return Searcher
	case text.OneOf(verb, "diff diff-index diff-files") && c.HasOption("", "--quiet --exit-code --no-index --check"):
		return Comparer
	case text.OneOf(verb, "check-ignore merge-base show-ref"), c.HasOption("", "--error-unmatch"), verb == "config" && c.HasOption("", "--get"):
		return Tester
	case verb == "cat-file" && c.HasOption("e", ""), verb == "rev-parse" && c.HasOption("", "--verify"):
		return Finder
	case text.OneOf(verb, "diff diff-tree status log show ls-files ls-tree rev-list branch tag blame shortlog describe"), slices.Contains(c.Args, "list"):
		return Lister
	}
	return Program
}

// isRunner reports whether a tool with many jobs is asked to test, build or lint.
func isRunner(c Call) bool {
	verb := c.Subcommand()
	switch {
	case c.Is("npm pnpm yarn bun"):
		if operands := c.Operands(); text.OneOf(verb, "run exec") && len(operands) > 1 {
			verb = operands[1]
		}
		// These also start a tool of the project's by its name.
		task, _, _ := strings.Cut(verb, ":")
		return text.OneOf(task, "test t build lint check typecheck ci install") || HasTrait(verb, TestRunner|Analyser)
	case c.Is("go cargo dotnet deno swift mix zig"):
		return text.OneOf(verb, "test build vet check clippy nextest mod generate install lint")
	case c.Is("python python3"):
		return c.HasOption("m", "") && text.OneOf(verb, "pytest unittest mypy ruff flake8 compileall py_compile")
	case c.Is("node"):
		return c.HasOption("", "--test --check")
	}
	return false
}

// Counts reports whether c prints how many things it found.
func (c Call) Counts() bool {
	return c.Is("wc") || c.Role == Searcher && c.HasOption("c", "--count") || c.Is("git") && c.HasOption("", "--count")
}

// Quiet reports whether nothing that c finds reaches the statement's output.
func (c Call) Quiet() bool {
	return c.StdoutAway || c.Role == Searcher && c.HasOption("q", "--quiet --silent") || c.Is("test [") || c.Role == Tester && c.Name == ""
}

// PassesLines reports whether c only selects or reorders the lines it is given.
func (c Call) PassesLines() bool { return c.Is("head tail tee cat sort uniq") }

// StopsEarly reports whether c may exit before its input ends.
func (c Call) StopsEarly() bool {
	return c.Is("head sed awk read cmp") || c.Role == Searcher && c.HasOption("qlm", "--quiet --silent --max-count")
}

// MeasuresCoverage reports whether c is run for a percentage that its status ignores.
func (c Call) MeasuresCoverage() bool {
	return c.Role == Runner && c.HasOption("", "-cover --cov --coverage") && !c.HasOption("", "--cov-fail-under")
}

// AwaitsInput reports whether c names nothing to read, and so reads standard input.
func (c Call) AwaitsInput() bool {
	reads := c.Is("grep egrep fgrep wc head tail cat sort sed") || c.Is("jq") && !c.HasOption("n", "--null-input")
	if c.HasInput || c.WrappedBy("xargs") || !reads || c.HasOption("", "--version --help") {
		return false
	}
	return len(c.Files()) == 0 && (c.Role != Searcher || !c.HasOption("rR", "--recursive"))
}

// Script returns the file that c, an interpreter, is asked to run.
func (c Call) Script() string {
	operands := c.Operands()
	switch {
	case c.Is("go") && len(operands) > 1 && operands[0] == "run" && strings.HasPrefix(operands[1], "./") && !strings.HasSuffix(operands[1], "..."):
		return operands[1]
	case c.Is("python python3 node ruby perl php sh bash tsx") && len(c.Args) > 0 && len(operands) > 0 && operands[0] == c.Args[0] && strings.Contains(operands[0], "."):
		return operands[0]
	}
	return ""
}

// Measures reports whether c's result is in its output.
func (c Call) Measures() bool { return c.Role.Answers() || c.Role == Filter || c.Role == Lister }
