package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"lead/internal/text"
)

// Demand is what a statement's own words ask of a test runner.
type Demand struct {
	// Runner is the runner that it calls by name, if any.
	Runner Runner
	// Inert is set when it asks a runner to build, list or measure, and not to test.
	Inert bool
	// Partial is set when it has a compiler leave out part of the project.
	Partial bool
	// selectors are the tests that it names. Each must find one that passed.
	selectors []selector
}

// DemandOf reads the simple commands of one statement.
func DemandOf(calls [][]string) Demand {
	var demand Demand
	for _, call := range calls {
		runner, args := runnerOf(call)
		if runner == "" {
			demand.selectors = append(demand.selectors, forwarded(call)...)
			continue
		}
		if inert(runner, args) {
			demand.Inert = true
			continue
		}
		demand.Runner, demand.Partial = runner, demand.Partial || buildsPart(runner, args)
		demand.selectors = append(demand.selectors, selectorsOf(runner, args)...)
	}
	demand.Inert = demand.Inert && demand.Runner == ""
	return demand
}

// Picks reports whether the statement picks its tests by name.
func (d Demand) Picks() bool {
	return slices.ContainsFunc(d.selectors, func(s selector) bool { return !s.broad })
}

// SinglesOut reports whether the statement picks this test by name.
func (d Demand) SinglesOut(t Test) bool {
	return slices.ContainsFunc(d.selectors, func(s selector) bool {
		return !s.broad && (s.matches(t) || t.Parent == "" && strings.HasPrefix(strings.TrimPrefix(s.text, "^"), t.Name+"/"))
	})
}

// runnerOf finds the runner that a command starts, and the arguments it gets.
func runnerOf(call []string) (Runner, []string) {
	if len(call) == 0 {
		return "", nil
	}
	program, args := path.Base(call[0]), call[1:]
	switch {
	case program == "go":
		if len(args) > 2 && args[0] == "-C" {
			args = args[2:]
		}
		if len(args) > 0 && args[0] == "test" {
			return Go, args[1:]
		}
	case program == "cargo":
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "+") })
		if len(args) > 0 && args[0] == "test" {
			return Cargo, args[1:]
		}
		if len(args) > 1 && args[0] == "nextest" && text.OneOf(args[1], "run r") {
			return Nextest, args[2:]
		}
	case program == "bun" && len(args) > 0 && args[0] == "test":
		return Bun, args[1:]
	case text.OneOf(program, "mvn mvnw") && asksForTests(args):
		return Maven, args
	case text.OneOf(program, "gradle gradlew") && asksForTests(args):
		return Gradle, args
	case program == "node" && slices.Contains(args, "--test"):
		return Node, args
	case strings.HasPrefix(program, "python") || program == "coverage":
		if i := slices.Index(args, "-m"); i >= 0 {
			return runnerOf(args[i+1:])
		}
	case slices.Contains([]string{"uv", "poetry", "pipenv", "pdm", "npm", "pnpm", "yarn"}, program) && len(args) > 0:
		if args[0] == "exec" || args[0] == "run" && !strings.HasSuffix(program, "npm") {
			args = args[1:]
		}
		return runnerOf(args)
	}
	return map[string]Runner{"pytest": Pytest, "py.test": Pytest, "unittest": Unittest, "jest": Jest, "vitest": Vitest, "mocha": Mocha, "_mocha": Mocha}[program], args
}

// inert reports whether these arguments keep the runner from testing on purpose.
func inert(runner Runner, args []string) bool {
	flags := []string{"version", "help", "h"}
	switch runner {
	case Go:
		flags = append(flags, "c", "n", "list", "bench", "fuzz")
		if run := values(args, "run"); len(run) > 0 && slices.Contains([]string{"^$", "$^", "NONE", "-"}, run[0]) {
			return true
		}
	case Pytest:
		flags = append(flags, "collect-only", "co", "fixtures", "markers")
	case Cargo:
		flags = append(flags, "no-run", "list")
	case Nextest:
		flags = append(flags, "no-run")
	case Mocha:
		flags = append(flags, "dry-run", "list-reporters")
	case Gradle:
		flags = append(flags, "dry-run", "m")
	case Jest:
		flags = append(flags, "listTests", "showConfig")
	case Vitest:
		if len(args) > 0 && (args[0] == "list" || args[0] == "bench") {
			return true
		}
	default:
	}
	return hasFlag(args, flags...)
}

func buildsPart(runner Runner, args []string) bool {
	switch runner {
	case Go:
		return !slices.Contains(args, "./...")
	case Cargo, Nextest:
		return hasFlag(args, "p", "package", "exclude", "manifest-path", "lib", "bin", "bins", "test", "tests", "doc")
	case Maven:
		return hasFlag(args, "pl", "projects", "f", "file")
	case Gradle:
		return hasFlag(args, "p", "x") || slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, ":") })
	default:
		return false
	}
}

func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { name, _, _ := flag(arg); return slices.Contains(names, name) })
}

// forwarded reads what `npm test -- -t NAME` passes on to whichever runner is behind it.
func forwarded(call []string) []selector {
	if len(call) < 3 || !slices.Contains([]string{"npm", "pnpm", "yarn"}, call[0]) ||
		!slices.ContainsFunc(call[1:3], func(word string) bool { return strings.HasPrefix(word, "test") }) {
		return nil
	}
	return selectorsOf(Jest, call[2:])
}

func selectorsOf(runner Runner, args []string) []selector {
	var selectors []selector
	each := func(words []string, read func(string) []selector) {
		for _, word := range words {
			if !expands().MatchString(word) {
				selectors = append(selectors, read(word)...)
			}
		}
	}
	switch runner {
	case Pytest:
		each(values(args, "k"), byKeywords)
		each(operands(args, "ignore", "ignore-glob", "deselect", "k", "c", "p", "cov"), byPath)
	case Unittest:
		each(values(args, "k"), byKeywords)
		if !slices.Contains(args, "discover") {
			each(operands(args, "k", "durations"), byDottedName)
		}
	case Node, Jest, Vitest, Bun:
		each(values(args, "t", "testNamePattern", "test-name-pattern"), byRegexp)
		each(operands(args, "t", "c", "config", "exclude", "import", "require", "r", "setupFiles", "testPathIgnorePatterns"), byPath)
	case Mocha:
		if len(values(append(slices.Clone(args), ""), "i", "invert")) == 0 {
			each(values(args, "g", "grep"), byRegexp)
			each(values(args, "f", "fgrep"), func(words string) []selector { return byRegexp(regexp.QuoteMeta(words)) })
		}
		each(operands(args, "g", "grep", "f", "fgrep", "r", "require", "file", "config", "ignore", "exclude", "R", "reporter"), byPath)
	case Maven:
		each(values(args, "Dtest"), byJavaName)
	case Gradle:
		each(values(args, "tests"), byGradleFilter)
	case Cargo, Nextest:
		each(operands(args, "p", "package", "test", "bin", "example", "bench", "features", "F", "manifest-path", "target",
			"target-dir", "exclude", "skip", "test-threads", "color", "format", "j", "jobs", "profile", "config", "Z", "message-format",
			"E", "filterset", "filter-expr", "P", "cargo-profile", "retries", "partition", "run-ignored", "status-level", "final-status-level",
			"failure-output", "success-output", "max-fail", "no-tests", "config-file", "build-jobs"), byRustPath)
	case Go:
		each(values(args, "run", "test.run"), byGoPattern)
	default:
	}
	return selectors
}

// expands matches a word whose value only the shell knows.
var expands = text.Pattern("\\$[\\w{(]|`")

func flag(arg string) (name, value string, hasValue bool) {
	if !strings.HasPrefix(arg, "-") {
		return "", "", false
	}
	return strings.Cut(strings.TrimLeft(arg, "-"), "=")
}

// values returns what the flags of these names are set to.
func values(args []string, names ...string) []string {
	var found []string
	for i, arg := range args {
		switch name, value, hasValue := flag(arg); {
		case !slices.Contains(names, name):
		case hasValue:
			found = append(found, value)
		case i+1 < len(args):
			found = append(found, args[i+1])
		}
	}
	return found
}

// operands returns the arguments that are neither flags nor values of the named flags.
func operands(args []string, valued ...string) []string {
	var found []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := flag(args[i])
		if !strings.HasPrefix(args[i], "-") {
			found = append(found, args[i])
		} else if !hasValue && slices.Contains(valued, name) {
			i++
		}
	}
	return found
}
