package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/check/testrun"
	"lead/internal/text"
)

// Purpose is how far a statement goes with the files that it is given. It
// decides which of them can be its judges.
type Purpose int

// The purposes, each going further than the one before.
const (
	// Inspects only looks at files, so each is its subject and none its judge.
	Inspects Purpose = iota
	// Analyses builds or lints. Settings can sway it; tests are its subject.
	Analyses
	// Runs starts the project's code, and perhaps its tests.
	Runs
)

// Command is a statement with what its words tell.
type Command struct {
	Statement
	// Calls holds the words of each simple command, and none is empty.
	Calls   [][]string
	Purpose Purpose
	Demand  testrun.Demand
}

// Program is a file of the project that a statement runs.
type Program struct {
	Path string
	// A program under test is Fed something to work on, or has its output Read.
	// Of a judge, a statement asks only whether it succeeds.
	Fed, Read bool
}

// Task is a make target or a package script.
type Task struct {
	// Manifest is the file that defines the task: "Makefile" or "package.json".
	Manifest string
	// Name is empty where the tool is left to pick its default.
	Name string
}

// Classify works out what kind of command a statement is.
func Classify(st Statement) Command {
	c := Command{Statement: st, Calls: st.Calls()}
	c.Demand = testrun.DemandOf(c.Calls)
	for _, words := range c.Calls {
		c.Purpose = max(c.Purpose, purposeOf(words))
	}
	return c
}

func purposeOf(words []string) Purpose {
	name, tasks := words[0], tasksOf(words)
	runsCode := func(task string) bool {
		return !text.OneOf(task, "build vet lint fmt format typecheck clippy doc list mod")
	}
	switch {
	case name == "find":
		return purposeOfFind(words)
	case shell.HasTrait(name, shell.ReadsOnly), name == "git" && (slices.Contains(words, "check-attr") || slices.Contains(words, "ls-files")):
		return Inspects
	case shell.HasTrait(name, shell.Analyser), name == "cargo" && slices.Equal(tasks, []string{"check"}),
		len(words) > 2 && words[1] == "-m" && shell.HasTrait(words[2], shell.Analyser),
		len(tasks) > 0 && !slices.ContainsFunc(tasks, runsCode):
		return Analyses
	}
	return Runs
}

// purposeOfFind goes as far as the commands that find is told to start.
func purposeOfFind(words []string) Purpose {
	purpose := Inspects
	for i, word := range words[:len(words)-1] {
		if text.OneOf(word, "-exec -execdir") && !shell.HasTrait(words[i+1], shell.ReadsOnly) {
			purpose = Runs
		}
	}
	return purpose
}

// tasksOf returns the targets, script or subcommand that a build driver is asked for.
func tasksOf(words []string) []string {
	if !shell.HasTrait(words[0], shell.Driver) {
		return nil
	}
	var tasks []string
	for i, word := range words[1:] {
		isValue := text.OneOf(words[i], "-C -f --prefix --filter -w --workspace --dir")
		if !isValue && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && (word != "run" || !shell.HasTrait(words[0], shell.PackageScripts)) {
			tasks = append(tasks, word)
		}
	}
	if words[0] != "make" {
		return tasks[:min(1, len(tasks))]
	}
	return tasks
}

// Tasks returns the make targets and package scripts that the statement calls.
func (c Command) Tasks() []Task {
	var tasks []Task
	for _, words := range c.Calls {
		manifest := "Makefile"
		if shell.HasTrait(words[0], shell.PackageScripts) {
			manifest = "package.json"
		} else if words[0] != "make" {
			continue
		}
		names := tasksOf(words)
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			tasks = append(tasks, Task{manifest, name})
		}
	}
	return tasks
}

// Programs returns the files of the project that the statement runs.
func (c Command) Programs() []Program {
	var found []Program
	for _, words := range c.Calls {
		switch {
		case shell.HasTrait(words[0], shell.Interpreter):
			i := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
			if i < 0 || text.OneOf(words[i], "-c -m") {
				continue
			}
			words = words[i+1:]
		case len(words) > 2 && words[0] == "go" && words[1] == "run":
			words = words[2:]
		case !strings.Contains(words[0], "/"):
			continue
		}
		found = append(found, Program{
			Path: words[0],
			Fed:  len(words) > 1 || strings.Contains(c.Text, "<"),
			Read: !c.AsksOnlySuccess() || strings.ContainsAny(c.Text, "|(>"),
		})
	}
	return found
}

// MayWrite reports whether the statement may leave the checkout changed.
func (c Command) MayWrite() bool {
	findWrites := func(word string) bool {
		return word == "-delete" || strings.HasPrefix(word, "-exec") || strings.HasPrefix(word, "-fprint")
	}
	return c.Purpose != Inspects || c.redirectsToFile() || slices.ContainsFunc(c.Calls, func(words []string) bool {
		return shell.HasTrait(words[0], shell.CanWrite) || words[0] == "find" && slices.ContainsFunc(words, findWrites)
	})
}

func (c Command) redirectsToFile() bool {
	for r := range shell.Nodes[*syntax.Redirect](shell.ParseStatement(c.Text)) {
		target := shell.Unquote(r.Word.Parts)
		reads := slices.Contains([]syntax.RedirOperator{syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, r.Op)
		if !reads && target != "/dev/null" && (r.Op != syntax.DplOut || !text.OneOf(target, "1 2 -")) {
			return true
		}
	}
	return false
}

var testingWord = text.Pattern(`(?i)test|spec|check|verify|cover|assert|\b(ci|e2e|tox|nox|make|just|task|mage|npm|pnpm|yarn|mvnw?|gradlew?|docker|bats)\b|\.(ba)?sh\b`)

// AboutTests reports whether tests that run under the statement are its own. A
// program under test may run some, or print their results, as its very job.
func (c Command) AboutTests() bool {
	return c.Purpose == Runs && (c.Demand.Runner != "" || testingWord().MatchString(c.Text))
}

// RunsSuite reports whether the statement seems to run tests that it does not pick by name.
func (c Command) RunsSuite() bool {
	return c.Purpose == Runs && !c.Demand.Picks() && (c.Demand.Runner != "" || slices.ContainsFunc(c.Calls, func(words []string) bool {
		return slices.ContainsFunc(append(tasksOf(words), path.Base(words[0])), func(word string) bool {
			return word != "test" && strings.Contains(word, "test") || shell.HasTrait(words[0], shell.Driver) && text.OneOf(word, "test check ci")
		})
	}))
}

// ReadsHistory reports whether the result can depend on commits, and not only on files.
func (c Command) ReadsHistory() bool {
	return slices.ContainsFunc(c.Calls, func(words []string) bool { return words[0] == "git" && !slices.Contains(words, "grep") })
}

// Compares reports whether the statement compares one file with another.
func (c Command) Compares() bool {
	return slices.ContainsFunc(c.Calls, func(words []string) bool { return text.OneOf(words[0], "diff cmp") })
}

// AsksOnlySuccess reports whether nothing is expected of the statement but that it succeeds.
func (c Command) AsksOnlySuccess() bool {
	return !c.ExpectsFailure() && !c.expects(Expectation.AboutOutput)
}

// LooksAtOutput reports whether the statement can fail for what its programs print, however they end.
func (c Command) LooksAtOutput() bool {
	return !c.AsksOnlySuccess() || slices.ContainsFunc(shell.CallsIn(shell.ParseStatement(c.Text), nil), func(call shell.Call) bool {
		return call.Role == shell.Searcher || call.Role == shell.Tester
	})
}

// WantsGreen reports whether a failed test must be a failure of the statement.
// It need not be where the statement itself looks at how the tests ended.
func (c Command) WantsGreen() bool {
	if c.ExpectsFailure() || c.HandsOn || len(c.Prose) > 0 {
		return false
	}
	if c.Demand.Runner == "" && c.AsksOnlySuccess() && len(c.Calls) == 1 {
		return true
	}
	stmt := shell.ParseStatement(c.Text)
	return !testsStatus(stmt) && !c.expects(func(e Expectation) bool { return e.Kind != Lacks && failureWords().MatchString(e.Text) }) &&
		!slices.ContainsFunc(shell.CallsIn(stmt, nil), func(call shell.Call) bool {
			return call.Role != shell.Runner && call.Role != shell.Program && slices.ContainsFunc(call.Args, failureWords().MatchString)
		})
}

var failureWords = text.Pattern(`(?i)\bfail(s|ed|ure|ing)?\b`)

// testsStatus reports whether stmt negates, branches on or reads an exit status.
func testsStatus(stmt *syntax.Stmt) bool {
	for node := range shell.Nodes[syntax.Node](stmt) {
		switch n := node.(type) {
		case *syntax.Stmt:
			if n.Negated {
				return true
			}
		case *syntax.IfClause:
			return true
		case *syntax.WhileClause:
			if n.Until {
				return true
			}
		case *syntax.ParamExp:
			if shell.ParamName(n) == "?" {
				return true
			}
		}
	}
	return false
}

// IsStandardTool reports whether name is a system utility, a build driver or an
// interpreter, which no project provides for itself.
func IsStandardTool(name string) bool {
	return shell.HasTrait(name, shell.ReadsOnly|shell.System|shell.Driver|shell.Interpreter)
}

// IsProjectTool reports whether name is a linter or a test runner, which a
// project may install among its dependencies.
func IsProjectTool(name string) bool { return shell.HasTrait(name, shell.Analyser|shell.TestRunner) }

// IsToolchain reports whether name is a build driver or an interpreter.
func IsToolchain(name string) bool { return shell.HasTrait(name, shell.Driver|shell.Interpreter) }
