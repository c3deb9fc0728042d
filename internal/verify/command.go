package verify

import (
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/tamper"
)

// purpose is how far a statement goes with the files that it is given. It
// decides which of them can be its judges.
type purpose int

const (
	// inspects only looks at files, so each is its subject and none its judge.
	inspects purpose = iota
	// analyses builds or lints. Settings can sway it; tests are its subject.
	analyses
	// runs starts the project's code, and perhaps its tests.
	runs
)

// Lists of words, each with a space on either side.
const (
	inspectors = " : [ [[ awk basename bc cat cd comm command cut date dirname du echo egrep exit export expr false fgrep file find grep head jq" +
		" local ls md5sum nl paste popd printf pushd pwd read readlink realpath return sed set sha256sum shasum sort stat tail tee test tr true type uniq wc which xargs yq "
	analysers      = " git rg gofmt goimports golangci-lint staticcheck ruff flake8 mypy pyright pylint black isort eslint prettier biome tsc shellcheck markdownlint "
	analysingTasks = " build vet lint fmt format typecheck clippy doc list mod "
	drivers        = " go cargo make just npm pnpm yarn "
	runners        = " pytest py.test jest vitest mocha tox bats "
	shells         = " bash sh dash zsh source . python python3 node ruby perl tsx "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// command is a statement with what its words tell.
type command struct {
	check.Statement
	calls   [][]string
	purpose purpose
	demand  testrun.Demand
}

func commandOf(statement check.Statement) command {
	c := command{Statement: statement, calls: slices.DeleteFunc(statement.Calls(), func(call []string) bool { return len(call) == 0 })}
	c.demand = testrun.DemandOf(c.calls)
	for _, call := range c.calls {
		c.purpose = max(c.purpose, purposeOf(call))
	}
	return c
}

func commandsOf(scripts []check.Script) []command {
	var commands []command
	for _, script := range scripts {
		for _, statement := range script.Statements {
			commands = append(commands, commandOf(statement))
		}
	}
	return commands
}

func purposeOf(call []string) purpose {
	switch program, tasks := call[0], tasksOf(call); {
	case slices.Contains(call, "-exec"), program == "xargs" && len(call) > 1:
		if slices.ContainsFunc(call[1:], func(word string) bool { return among(inspectors, word) }) {
			return inspects
		}
	case among(inspectors, program), program == "git" && (slices.Contains(call, "check-attr") || slices.Contains(call, "ls-files")):
		return inspects
	case among(analysers, program), program == "cargo" && slices.Equal(tasks, []string{"check"}),
		len(call) > 2 && call[1] == "-m" && among(analysers, call[2]),
		len(tasks) > 0 && !slices.ContainsFunc(tasks, func(task string) bool { return !among(analysingTasks, task) }):
		return analyses
	}
	return runs
}

// tasksOf returns the targets, script or subcommand that a build tool is asked for.
func tasksOf(call []string) []string {
	if !among(drivers, call[0]) {
		return nil
	}
	var tasks []string
	for i, word := range call[1:] {
		valued := among(" -C -f --prefix --filter -w --workspace --dir ", call[i])
		if !valued && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && (word != "run" || !runsPackageScripts(call[0])) {
			tasks = append(tasks, word)
		}
	}
	if call[0] != "make" {
		return tasks[:min(1, len(tasks))]
	}
	return tasks
}

func runsPackageScripts(program string) bool { return among(" npm pnpm yarn ", program) }

// mayWrite reports whether the next check needs a fresh checkout after this statement.
func (c command) mayWrite() bool {
	quiet := strings.NewReplacer("2>&1", "", ">&2", "", ">/dev/null", "", "> /dev/null", "")
	return c.purpose != inspects || strings.Contains(quiet.Replace(c.Text), ">") ||
		slices.ContainsFunc(c.calls, func(call []string) bool {
			return among(" awk command sed sort tee uniq xargs yq ", call[0]) || call[0] == "find" && slices.ContainsFunc(call, func(word string) bool {
				return word == "-delete" || strings.HasPrefix(word, "-exec") || strings.HasPrefix(word, "-fprint")
			})
		})
}

var testingWord = text.Pattern(`(?i)test|spec|check|verify|cover|assert|\b(ci|e2e|tox|nox|make|just|task|mage|npm|pnpm|yarn|mvnw?|gradlew?|docker|bats)\b|\.(ba)?sh\b`)

// aboutTests reports whether tests that run under the statement are its own. A
// program under test may run some, or print their results, as its very job.
func (c command) aboutTests() bool {
	return c.purpose == runs && (c.demand.Runner != "" || testingWord().MatchString(c.Text))
}

func (c command) compares() bool {
	return slices.ContainsFunc(c.calls, func(call []string) bool { return call[0] == "diff" || call[0] == "cmp" })
}

func (c command) readsHistory() bool {
	return slices.ContainsFunc(c.calls, func(call []string) bool { return call[0] == "git" && !slices.Contains(call, "grep") })
}

// asksOnlySuccess reports whether nothing is expected of the statement but that it succeeds.
func (c command) asksOnlySuccess() bool {
	return !c.ExpectsFailure() && !slices.ContainsFunc(c.Expect, func(e check.Expectation) bool { return e.Kind != check.Success && e.Kind != check.Exit })
}

// mentions reports whether the statement names a file, or the module that it holds.
func (c command) mentions(file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return tamper.IsCode(file) && slices.ContainsFunc(c.calls, func(call []string) bool {
		return slices.ContainsFunc(call[1:], func(word string) bool { return strings.Contains("."+word+".", "."+stem+".") })
	}) || strings.Contains(c.Text, path.Base(file))
}

// programs returns the files of the project that the statement runs.
func (c command) programs() []tamper.Call {
	var found []tamper.Call
	for _, call := range c.calls {
		if among(shells, call[0]) {
			i := slices.IndexFunc(call[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
			if i < 0 || call[i] == "-c" || call[i] == "-m" {
				continue
			}
			call = call[i+1:]
		} else if call[0] == "go" && len(call) > 2 && call[1] == "run" {
			call = call[2:]
		} else if !strings.Contains(call[0], "/") {
			continue
		}
		fed := len(call) > 1 || strings.ContainsAny(c.Text, "<")
		found = append(found, tamper.Call{Path: call[0], Fed: fed, Read: !c.asksOnlySuccess() || strings.ContainsAny(c.Text, "|(>")})
	}
	return found
}
