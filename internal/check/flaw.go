package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// FlawKind is a way in which a script is a poor check.
type FlawKind string

// The kinds of flaw.
const (
	CannotFail   FlawKind = "cannot-fail"
	CannotRun    FlawKind = "cannot-run"
	ChangesState FlawKind = "changes-state"
	Publishes    FlawKind = "publishes" // commits, pushes, opens a pull request or releases
)

// Flaw is a weakness that can be seen without running the script.
type Flaw struct {
	Kind FlawKind
	// Line counts from 1 within the script's Source.
	Line int
	Text string // what is wrong
	Fix  string
}

// Flaws returns the script's weaknesses, in the order of its lines.
func (s Script) Flaws() []Flaw {
	shapes := s.Shapes()
	assigned := shell.AssignedIn(shapes)
	var flaws []Flaw
	inert, inScratch := len(shapes) > 0, false
	for i, sh := range shapes {
		st := s.Statements[i]
		found := statementFlaws(st, sh, assigned)
		for _, c := range sh.Calls {
			inScratch = inScratch || c.Is("cd pushd") && isScratch(c.Subcommand())
			found = append(found, callFlaws(c, inScratch)...)
		}
		for _, f := range found {
			if f.Line = st.Line; !slices.Contains(flaws, f) {
				flaws = append(flaws, f)
			}
		}
		inert = inert && st.Unread == "" && !looksAtProject(sh)
	}
	if inert && !slices.ContainsFunc(flaws, func(f Flaw) bool { return f.Kind == CannotFail }) {
		flaws = slices.Insert(flaws, 0, Flaw{CannotFail, s.Statements[0].Line, "nothing in it looks at the project", "run a test, or search a file, that shows the criterion"})
	}
	return flaws
}

// HasFlaw reports whether the script has a weakness of one of the kinds.
func (s Script) HasFlaw(kinds ...FlawKind) bool {
	return slices.ContainsFunc(s.Flaws(), func(f Flaw) bool { return slices.Contains(kinds, f.Kind) })
}

// looksAtProject reports whether the statement's result can depend on the code.
func looksAtProject(sh shell.Shape) bool {
	for r := range shell.Nodes[*syntax.Redirect](sh.Stmt) {
		if r.Op == syntax.RdrIn {
			return true
		}
	}
	for test := range shell.Nodes[*syntax.UnaryTest](sh.Stmt) {
		if test.Op != syntax.TsEmpStr && test.Op != syntax.TsNempStr {
			return true
		}
	}
	return sh.CallsAny(func(c shell.Call) bool {
		switch {
		case c.Is("test ["):
			return c.HasOption("efdsxrwLh", "") && !c.HasOption("", "-eq -ne -ge -le")
		case c.Is("grep wc cat head tail sort"):
			return !c.AwaitsInput() && !c.HasInput
		case c.Role == shell.Printer:
			return strings.Contains(strings.Join(c.Args, " "), "*")
		}
		return c.Is("cd cp") || c.Role != shell.Setup && !c.Is("exit")
	})
}

func statementFlaws(st Statement, sh shell.Shape, assigned map[string]bool) []Flaw {
	var flaws []Flaw
	const expectFix = "add a line such as `# expect: no matches`, `# expect: >= 1` or `# expect: exit 0` below it"
	switch {
	case sh.Stages[0].AwaitsInput() && st.Unread != "":
		flaws = append(flaws, Flaw{Kind: CannotRun, Text: quoteCode(st.Text) + " names no file to read", Fix: "add the file or folder"})
	case sh.Masked && st.Unread != "" && len(st.Prose) == 0 && len(sh.Messages) == 0:
		flaws = append(flaws, Flaw{Kind: CannotFail, Text: quoteCode(st.Text) + " cannot fail: " + st.Unread, Fix: "remove the `||` and what follows it"})
	case st.Unread != "" && len(st.Prose) == 0 && (sh.Last().Role != shell.Searcher || sh.Masked) && !sh.Subject().MeasuresCoverage():
		flaws = append(flaws, Flaw{Kind: CannotFail, Text: quoteCode(st.Text) + " cannot fail: " + st.Unread, Fix: expectFix})
	}
	for _, e := range st.Expect {
		if (e.Kind == Lines || e.Kind == Exit || e.Kind == Number && sh.Counts()) && (e.Op == AtLeast && e.Value <= 0 || e.Op == Above && e.Value < 0) {
			flaws = append(flaws, Flaw{Kind: CannotFail, Text: "every count is " + string(e.Op) + " " + formatNumber(e.Value), Fix: "expect the count that the work must reach"})
		}
		if e.Kind != Matches {
			continue
		}
		if pattern, err := e.Compile(); err == nil && pattern.MatchString("") && pattern.MatchString("\x00") {
			flaws = append(flaws, Flaw{Kind: CannotFail, Text: "the pattern " + quoteCode(e.Text) + " matches any output", Fix: "make it name what must be printed"})
		}
	}
	for _, name := range sh.UnsetVariables(assigned) {
		if !text.OneOf(name, "HOME PWD OLDPWD PATH TMPDIR USER PORT RANDOM PIPESTATUS") && !strings.HasPrefix(name, "LEAD_") {
			flaws = append(flaws, Flaw{Kind: CannotRun, Text: "it reads $" + name + ", which the script does not set", Fix: "set " + name + " in the same fence"})
		}
	}
	return flaws
}

func callFlaws(c shell.Call, inScratch bool) []Flaw {
	var flaws []Flaw
	add := func(kind FlawKind, words, fix string) {
		command := quoteCode(strings.Join(append([]string{c.Name}, c.Args...), " "))
		flaws = append(flaws, Flaw{Kind: kind, Text: command + " " + words, Fix: fix})
	}
	switch {
	case publishes(c) && (!inScratch || !c.Is("git") || c.Subcommand() == "push"):
		add(Publishes, "commits or publishes", "check the files instead; the lead makes the commits")
	case changesState(c) && !inScratch:
		add(ChangesState, "changes what it should only check", "work on a copy in `$(mktemp -d)`, or move the step into the plan")
	}
	if isHomePath(c.Name) || c.Role != shell.Searcher && c.Role != shell.Printer && slices.ContainsFunc(c.Args, isHomePath) ||
		c.Role == shell.Searcher && slices.ContainsFunc(c.Files(), isHomePath) {
		add(CannotRun, "names a path on one person's machine", "make the path relative to the project")
	}
	if c.WrappedBy("sudo") || c.Is("vi vim nano emacs less open") {
		add(CannotRun, "needs a person at the terminal", "use a command that runs unattended")
	}
	extended := c.Is("egrep rg") || c.Is("grep") && c.HasOption("E", "--extended-regexp")
	if (extended || c.Is("go") && c.Subcommand() == "test") && slices.ContainsFunc(c.Args, hasEscapedAlternation) {
		add(CannotFail, `has "\|" where it is a literal bar, so the pattern matches nothing`, `write "|" without the backslash`)
	}
	return flaws
}

func hasEscapedAlternation(arg string) bool {
	return strings.Contains(arg, `\|`) && escapedAlternation().MatchString(arg)
}

var escapedAlternation = text.Pattern(`\w\\\|\w`)

// isHomePath also takes a Windows drive. Bash drops the backslashes that follow it.
func isHomePath(word string) bool {
	return strings.HasPrefix(word, "/Users/") || strings.HasPrefix(word, "/home/") || windowsDrive().MatchString(word)
}

var windowsDrive = text.Pattern(`^[C-Fc-f]:(?:[\\/]\w|Users)`)

// isScratch reports whether a path is outside the project, or not known until the script runs.
func isScratch(word string) bool {
	return strings.HasPrefix(word, "/tmp") || strings.HasPrefix(word, "/dev/") || strings.HasPrefix(word, "$") && !strings.HasPrefix(word, "$HOME")
}

func publishes(c shell.Call) bool {
	operands := append(c.Operands(), "", "")
	switch {
	case c.Is("git"):
		return operands[0] == "push" || operands[0] == "commit" && !c.HasOption("", "--dry-run") && (len(c.Args) < 2 || c.Args[0] != "-C" || !isScratch(c.Args[1]))
	case c.Is("gh"):
		return text.OneOf(operands[1], "create merge close comment edit delete upload review")
	}
	return c.Is("npm pnpm yarn cargo docker twine") && text.OneOf(operands[0], "publish push upload") && !c.HasOption("", "--dry-run")
}

func changesState(c shell.Call) bool {
	operands := c.Operands()
	switch {
	case c.Is("git"):
		return text.OneOf(c.Subcommand(), "add rm mv checkout switch reset restore stash clean merge rebase pull apply revert cherry-pick") &&
			!c.HasOption("n", "--dry-run --check") && !slices.Contains(operands, "list") && !slices.ContainsFunc(c.Args, isScratch)
	case c.Is("rm rmdir mv chmod truncate"), c.Role == shell.Setup && c.Is("sed yq gofmt goimports gofumpt find"):
		return len(operands) > 0 && !isScratch(operands[len(operands)-1])
	case c.Is("go"):
		return text.OneOf(c.Subcommand(), "get install") || c.Subcommand() == "mod" && slices.Contains(operands, "tidy") && !c.HasOption("", "-diff")
	}
	return c.Is("pip pip3 brew apt apt-get cargo") && c.Subcommand() == "install" || c.Role == shell.Runner && c.HasOption("", "--fix")
}
