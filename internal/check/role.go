package check

import (
	"slices"
	"strings"
)

// role is what a command's exit status and output mean.
type role int

const (
	compound role = iota // a loop, a group or a conditional
	program              // anything not known: non-zero is its own refusal or failure
	runner               // tests, builds, linters: non-zero is a failure
	searcher             // grep: 1 is "no match", more is an error
	comparer             // diff: 1 is "they differ", more is an error
	tester               // test: prints nothing of note; 1 is "no", more is an error
	finder               // ls: fails when its operand does not exist
	lister               // find, git diff: succeeds whatever it lists
	filter               // wc, tail, awk: succeeds whatever it reads
	speaker              // echo
	setup                // cd, mkdir, an assignment
)

// answers reports whether a failing status can be the command's way to say no.
func (r role) answers() bool { return r == searcher || r == comparer || r == tester || r == finder }

// roleOf starts from the table of tools, and lets options and subcommands overrule it.
func roleOf(c call) role {
	known, ok := tools()[c.name]
	switch {
	case c.is("git"):
		return gitRole(c)
	case c.is("jq yq") && (c.option("e", "--exit-status") || c.verb() == "empty"),
		c.is("awk") && strings.Contains(strings.Join(c.args, " "), "exit"),
		c.is("sort") && c.option("cC", "--check"):
		return tester
	case c.is("sed yq gofmt goimports gofumpt") && c.option("iw", "--in-place"), c.is("find") && c.option("", "-delete"):
		return setup
	case c.is("go") && (oneOf(c.verb(), "list doc env") || c.verb() == "tool" && slices.Contains(c.args, "cover")),
		c.is("gh") && (slices.Contains(c.args, "list") || slices.Contains(c.args, "view")):
		return lister
	case isRunner(c):
		return runner
	case !ok, c.is("md5sum shasum sha256sum") && c.option("c", "--check"):
		return program
	}
	return known.role
}

func gitRole(c call) role {
	switch verb := c.verb(); {
	case verb == "grep":
		return searcher
	case oneOf(verb, "diff diff-index diff-files") && c.option("", "--quiet --exit-code --no-index --check"):
		return comparer
	case oneOf(verb, "check-ignore merge-base show-ref"), c.option("", "--error-unmatch"), verb == "config" && c.option("", "--get"):
		return tester
	case verb == "cat-file" && c.option("e", ""), verb == "rev-parse" && c.option("", "--verify"):
		return finder
	case oneOf(verb, "diff diff-tree status log show ls-files ls-tree rev-list branch tag blame shortlog describe"), slices.Contains(c.args, "list"):
		return lister
	}
	return program
}

// isRunner reports whether a tool with many jobs is asked to test, build or lint.
func isRunner(c call) bool {
	verb := c.verb()
	switch {
	case c.is("go cargo dotnet deno bun swift mix zig"):
		return oneOf(verb, "test build vet check clippy nextest mod generate install lint")
	case c.is("npm pnpm yarn"):
		if operands := c.operands(); verb == "run" && len(operands) > 1 {
			verb, _, _ = strings.Cut(operands[1], ":")
		}
		return oneOf(verb, "test t build lint check typecheck ci install")
	case c.is("python python3"):
		return c.option("m", "") && oneOf(verb, "pytest unittest mypy ruff flake8 compileall py_compile")
	case c.is("node"):
		return c.option("", "--test --check")
	}
	return false
}

// counts reports whether c prints how many things it found.
func (c call) counts() bool {
	return c.is("wc") || c.role == searcher && c.option("c", "--count") || c.is("git") && c.option("", "--count")
}

// quiet reports whether nothing that c finds reaches the statement's output.
func (c call) quiet() bool {
	return c.stdoutAway || c.role == searcher && c.option("q", "--quiet --silent") || c.is("test [") || c.role == tester && c.name == ""
}

// passesLines reports whether c only selects or reorders the lines it is given.
func (c call) passesLines() bool { return c.is("head tail tee cat sort uniq") }

// stopsEarly reports whether c may exit before its input ends.
func (c call) stopsEarly() bool {
	return c.is("head sed awk read cmp") || c.role == searcher && c.option("qlm", "--quiet --silent --max-count")
}

// measuresCoverage reports whether c is run for a percentage that its status ignores.
func (c call) measuresCoverage() bool {
	return c.role == runner && c.option("", "-cover --cov --coverage") && !c.option("", "--cov-fail-under")
}

// awaitsInput reports whether c names nothing to read, and so reads standard input.
func (c call) awaitsInput() bool {
	reads := c.is("grep egrep fgrep wc head tail cat sort sed") || c.is("jq") && !c.option("n", "--null-input")
	if c.hasInput || c.through("xargs") || !reads || c.option("", "--version --help") {
		return false
	}
	return len(c.files()) == 0 && (c.role != searcher || !c.option("rR", "--recursive"))
}

// script returns the file that c, an interpreter, is asked to run.
func (c call) script() string {
	operands := c.operands()
	switch {
	case c.is("go") && len(operands) > 1 && operands[0] == "run" && strings.HasPrefix(operands[1], "./") && !strings.HasSuffix(operands[1], "..."):
		return operands[1]
	case c.is("python python3 node ruby perl php sh bash tsx") && len(c.args) > 0 && len(operands) > 0 && operands[0] == c.args[0] && strings.Contains(operands[0], "."):
		return operands[0]
	}
	return ""
}
