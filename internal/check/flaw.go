package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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
	shapes := s.shapes()
	assigned := assignedIn(shapes)
	var flaws []Flaw
	inert, inScratch := len(shapes) > 0, false
	for i, sh := range shapes {
		st := s.Statements[i]
		found := statementFlaws(st, sh, assigned)
		for _, c := range sh.calls {
			inScratch = inScratch || c.is("cd pushd") && isScratch(c.verb())
			found = append(found, callFlaws(c, inScratch)...)
		}
		for _, f := range found {
			if f.Line = st.Line; !slices.Contains(flaws, f) {
				flaws = append(flaws, f)
			}
		}
		inert = inert && st.Unread == "" && !sh.looksAtProject()
	}
	if inert && !slices.ContainsFunc(flaws, func(f Flaw) bool { return f.Kind == CannotFail }) {
		flaws = slices.Insert(flaws, 0, Flaw{CannotFail, s.Statements[0].Line, "nothing in it looks at the project", "run a test, or search a file, that shows the criterion"})
	}
	return flaws
}

// looksAtProject reports whether the statement's result can depend on the code.
func (sh shape) looksAtProject() bool {
	for r := range nodes[*syntax.Redirect](sh.stmt) {
		if r.Op == syntax.RdrIn {
			return true
		}
	}
	for test := range nodes[*syntax.UnaryTest](sh.stmt) {
		if test.Op != syntax.TsEmpStr && test.Op != syntax.TsNempStr {
			return true
		}
	}
	return sh.callsAny(func(c call) bool {
		switch {
		case c.is("test ["):
			return c.option("efdsxrwLh", "") && !c.option("", "-eq -ne -ge -le")
		case c.is("grep wc cat head tail sort"):
			return !c.awaitsInput() && !c.hasInput
		case c.role == speaker:
			return strings.Contains(strings.Join(c.args, " "), "*")
		}
		return c.is("cd cp") || c.role != setup && !c.is("exit")
	})
}

func statementFlaws(st Statement, sh shape, assigned map[string]bool) []Flaw {
	var flaws []Flaw
	const expectFix = "add a line such as `# expect: no matches`, `# expect: >= 1` or `# expect: exit 0` below it"
	switch {
	case sh.stages[0].awaitsInput() && st.Unread != "":
		flaws = append(flaws, Flaw{Kind: CannotRun, Text: quoteCode(st.Text) + " names no file to read", Fix: "add the file or folder"})
	case sh.masked && st.Unread != "" && len(st.Prose) == 0 && len(sh.remarks) == 0:
		flaws = append(flaws, Flaw{Kind: CannotFail, Text: quoteCode(st.Text) + " cannot fail: " + st.Unread, Fix: "remove the `||` and what follows it"})
	case st.Unread != "" && len(st.Prose) == 0 && (sh.last().role != searcher || sh.masked) && !sh.subject().measuresCoverage():
		flaws = append(flaws, Flaw{Kind: CannotFail, Text: quoteCode(st.Text) + " cannot fail: " + st.Unread, Fix: expectFix})
	}
	for _, e := range st.Expect {
		if (e.Kind == Lines || e.Kind == Exit || e.Kind == Number && sh.counts()) && (e.Op == AtLeast && e.Value <= 0 || e.Op == Above && e.Value < 0) {
			flaws = append(flaws, Flaw{Kind: CannotFail, Text: "every count is " + string(e.Op) + " " + formatNumber(e.Value), Fix: "expect the count that the work must reach"})
		}
		if e.Kind != Matches {
			continue
		}
		if pattern, err := e.compile(); err == nil && pattern.MatchString("") && pattern.MatchString("\x00") {
			flaws = append(flaws, Flaw{Kind: CannotFail, Text: "the pattern " + quoteCode(e.Text) + " matches any output", Fix: "make it name what must be printed"})
		}
	}
	for _, name := range sh.borrowed(assigned) {
		if !oneOf(name, "HOME PWD OLDPWD PATH TMPDIR USER PORT RANDOM PIPESTATUS") && !strings.HasPrefix(name, "LEAD_") {
			flaws = append(flaws, Flaw{Kind: CannotRun, Text: "it reads $" + name + ", which the script does not set", Fix: "set " + name + " in the same fence"})
		}
	}
	return flaws
}

func callFlaws(c call, inScratch bool) []Flaw {
	var flaws []Flaw
	add := func(kind FlawKind, text, fix string) {
		command := quoteCode(strings.Join(append([]string{c.name}, c.args...), " "))
		flaws = append(flaws, Flaw{Kind: kind, Text: command + " " + text, Fix: fix})
	}
	switch {
	case c.publishes() && (!inScratch || !c.is("git") || c.verb() == "push"):
		add(Publishes, "commits or publishes", "check the files instead; the lead makes the commits")
	case c.changesState() && !inScratch:
		add(ChangesState, "changes what it should only check", "work on a copy in `$(mktemp -d)`, or move the step into the plan")
	}
	if c.role != searcher && c.role != speaker && slices.ContainsFunc(c.args, isHomePath) || c.role == searcher && slices.ContainsFunc(c.files(), isHomePath) {
		add(CannotRun, "names a path on one person's machine", "make the path relative to the project")
	}
	if c.through("sudo") || c.is("vi vim nano emacs less open") {
		add(CannotRun, "needs a person at the terminal", "use a command that runs unattended")
	}
	extended := c.is("egrep rg") || c.is("grep") && c.option("E", "--extended-regexp")
	if (extended || c.is("go") && c.verb() == "test") && slices.ContainsFunc(c.args, hasEscapedAlternation) {
		add(CannotFail, `has "\|" where it is a literal bar, so the pattern matches nothing`, `write "|" without the backslash`)
	}
	return flaws
}

func hasEscapedAlternation(arg string) bool {
	return strings.Contains(arg, `\|`) && escapedAlternation().MatchString(arg)
}

var escapedAlternation = lazyPattern(`\w\\\|\w`)

func isHomePath(word string) bool {
	return strings.HasPrefix(word, "/Users/") || strings.HasPrefix(word, "/home/")
}

// isScratch reports whether a path is outside the project, or not known until the script runs.
func isScratch(word string) bool {
	return strings.HasPrefix(word, "/tmp") || strings.HasPrefix(word, "/dev/") || strings.HasPrefix(word, "$") && !strings.HasPrefix(word, "$HOME")
}

func (c call) publishes() bool {
	operands := append(c.operands(), "", "")
	switch {
	case c.is("git"):
		return operands[0] == "push" || operands[0] == "commit" && !c.option("", "--dry-run") && (len(c.args) < 2 || c.args[0] != "-C" || !isScratch(c.args[1]))
	case c.is("gh"):
		return oneOf(operands[1], "create merge close comment edit delete upload review")
	}
	return c.is("npm pnpm yarn cargo docker twine") && oneOf(operands[0], "publish push upload") && !c.option("", "--dry-run")
}

func (c call) changesState() bool {
	operands := c.operands()
	switch {
	case c.is("git"):
		return oneOf(c.verb(), "add rm mv checkout switch reset restore stash clean merge rebase pull apply revert cherry-pick") &&
			!c.option("n", "--dry-run --check") && !slices.Contains(operands, "list") && !slices.ContainsFunc(c.args, isScratch)
	case c.is("rm rmdir mv chmod truncate"), c.role == setup && c.is("sed yq gofmt goimports gofumpt find"):
		return len(operands) > 0 && !isScratch(operands[len(operands)-1])
	case c.is("go"):
		return oneOf(c.verb(), "get install") || c.verb() == "mod" && slices.Contains(operands, "tidy") && !c.option("", "-diff")
	}
	return c.is("pip pip3 brew apt apt-get cargo") && c.verb() == "install" || c.role == runner && c.option("", "--fix")
}
