package check

import (
	"slices"
	"strings"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// IsStep reports whether a script sets something up, takes it down, keeps running or
// works on another machine, rather than checking. It is for commands that a plan only
// quotes: a wrong yes leaves the criterion to the binder, while a wrong no runs the step.
func (s Script) IsStep() bool {
	for i, sh := range s.Shapes() {
		told := len(s.Statements[i].Expect) > 0
		if sh.CallsAny(func(c shell.Call) bool { return operatesSystem(c) || c.Is("ssh scp") || !told && namesChange(c) }) {
			return true
		}
	}
	return false
}

// Alone returns the script that is only this statement.
func (st Statement) Alone() Script { return Script{Source: st.Text, Statements: []Statement{st}} }

// NeedsServer reports whether a script makes a request, and starts nothing that could answer it.
func (s Script) NeedsServer() bool {
	requests, starts := false, false
	for i, sh := range s.Shapes() {
		asks, line := sh.CallsAny(func(c shell.Call) bool { return c.Is("curl wget") || asksContainer(c) }), s.Statements[i].Text
		// An address without quotes may end a request in "&" too.
		requests, starts = requests || asks, starts || !asks && strings.HasSuffix(line, "&") || strings.Contains(line, " & ")
	}
	return requests && !starts
}

func asksContainer(c shell.Call) bool {
	return c.Is("docker docker-compose podman kubectl") && hasVerb(c, "exec logs ps")
}

// operatesSystem takes whatever a tool for containers or servers does for a change, unless it is known to only look.
func operatesSystem(c shell.Call) bool {
	return c.Is("docker docker-compose podman kubectl helm terraform systemctl") && !onlyAsks(c) &&
		!hasVerb(c, "build config describe diff exec fmt get images inspect lint logs ls plan ps run status template test validate version")
}

// namesChange goes by the verb that follows the program, whichever program that is.
func namesChange(c shell.Call) bool {
	if c.Role == shell.Searcher || c.Role == shell.Printer || c.Is("test [ ls cat wc") || c.Subcommand() == "test" || onlyAsks(c) {
		return false
	}
	return hasVerb(c, "apply delete deploy destroy dev down drop install kill migrate preview prune purge push release reset restart rm "+
		"runserver seed serve server start stop uninstall up upgrade watch")
}

func onlyAsks(c shell.Call) bool { return c.HasOption("", "--help --version --dry-run --check") }

// hasVerb also finds one in the name of a task, such as db:reset.
func hasVerb(c shell.Call, verbs string) bool {
	operands := c.Operands()
	words := strings.FieldsFunc(strings.Join(operands[:min(len(operands), 3)], ":"), func(r rune) bool { return r == ':' })
	return slices.ContainsFunc(words, func(word string) bool { return text.OneOf(word, verbs) })
}

var (
	// mends matches the task or option of a formatter, a fixer or a generator: fmt, lint:fix, ktlintFormat, --write.
	mends = text.Pattern(`^(?:\w+[:-])?(?:fmt|format|fix|generate)$|^[a-z]+Format$|^--(?:fmt|fix|write|auto-?correct)$`)
	// onlyReports matches what makes one leave the files alone.
	onlyReports = text.Pattern(`-(?:check|diff|dry-run|verify|set-exit)`)
)

// Reformats reports whether a script formats, fixes or generates code, and so would pass on work that left that undone.
func (s Script) Reformats() bool {
	rewrites := func(c shell.Call) bool {
		return c.Role != shell.Searcher && c.Role != shell.Printer && slices.ContainsFunc(c.Args, mends().MatchString) && !slices.ContainsFunc(c.Args, onlyReports().MatchString)
	}
	// A script that goes on to ask git what changed, or that has a result to show, is a check after all.
	checks := func(st Statement) bool {
		c := Classify(st)
		return len(st.Expect) > 0 || c.ReadsHistory() || c.Demand.Picks()
	}
	return slices.ContainsFunc(s.Shapes(), func(sh shell.Shape) bool { return sh.CallsAny(rewrites) }) && !slices.ContainsFunc(s.Statements, checks)
}
