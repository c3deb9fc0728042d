package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
)

// Script returns the script as it now stands, having decided which of its
// statements commands alone can judge.
func (d *Draft) Script() Script {
	for i := range d.Statements {
		st := &d.Statements[i]
		st.HandsOn = i+1 < len(d.Statements) && d.isTallied(i) || d.StatusIsRead(i) && d.statusIsJudged(i)
		if st.Unread = strings.Join(st.Prose, "; "); st.Unread == "" {
			st.Unread = d.undecidable(i)
		}
	}
	s := d.script
	s.Statements = slices.Clone(d.Statements)
	return s
}

// StatusIsRead reports whether the statement after i looks at its exit status.
func (d *Draft) StatusIsRead(i int) bool {
	return i+1 < len(d.Shapes) && shell.ReadsStatus(d.Shapes[i+1].Stmt)
}

// isTallied reports whether statement i notes its result in a variable, as in
// "check || bad=1", that a later statement judges.
func (d *Draft) isTallied(i int) bool {
	for list := range shell.Nodes[*syntax.BinaryCmd](d.Shapes[i].Stmt) {
		if shell.IsPipe(list) || !shell.OnlyReacts(list.Y) {
			continue
		}
		for _, name := range shell.ChangedIn(list.Y) {
			if d.isJudgedAfter(i, name) {
				return true
			}
		}
	}
	return false
}

// judges reports whether statement i tests what it reads, and does not just print or keep it.
func (d *Draft) judges(i int) bool {
	return !d.Shapes[i].Prepares() || len(d.Statements[i].Expect) > 0
}

func (d *Draft) isJudgedAfter(i int, variable string) bool {
	for j := i + 1; j < len(d.Shapes); j++ {
		if d.judges(j) && d.Shapes[j].Reads(variable) {
			return true
		}
	}
	return false
}

// undecidable says why running statement i cannot show that it holds.
func (d *Draft) undecidable(i int) string {
	st, sh := d.Statements[i], d.Shapes[i]
	switch {
	case strings.Contains(st.Text, "`") && hasOpaqueSubstitution(st.Text, sh.Stmt):
		return "an error inside its backquotes would go unseen; write $(...)"
	case sh.Stages[0].AwaitsInput() && !shell.Has[*syntax.Redirect](sh.Stmt):
		return sh.Stages[0].Name + " names no file, so it reads nothing"
	case st.expects(Expectation.AboutOutput):
		return hidesOutput(sh, st)
	case st.wantsFailingStatus() && sh.Loops:
		return "a loop has the exit status of its last turn only"
	case st.wantsFailingStatus() && sh.Masked:
		return "what follows || hides its exit status"
	case st.wantsFailingStatus():
		return ""
	case st.HandsOn && st.Bare(), d.StatusPrintedBy(i) >= 0:
		return ""
	case d.StatusIsRead(i) && st.Bare():
		return "its exit status is only printed, and nothing says what it must be"
	case sh.ShowsValue(d.Assigned) && !d.showsJudgedValues(i),
		sh.ShowsFile() && !slices.ContainsFunc(d.Shapes[i+1:], func(later shell.Shape) bool { return !later.Prepares() && !later.ShowsFile() }):
		return "it only prints, and nothing says what"
	case sh.ShowsFile():
		return ""
	case d.onlyKeeps(i):
		return "it only keeps a result in a variable, and nothing checks it"
	}
	return hidesStatus(sh, st)
}

func hasOpaqueSubstitution(words string, stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(slices.Collect(shell.Nodes[*syntax.CmdSubst](stmt)), func(subst *syntax.CmdSubst) bool { return isOpaque(subst, words) })
}

// statusIsJudged reports whether a statement after i tests the status that it hands on.
func (d *Draft) statusIsJudged(i int) bool {
	name := d.Shapes[i+1].SavedStatus()
	return d.judges(i+1) || name != "" && d.isJudgedAfter(i+1, name)
}

// showsJudgedValues reports whether all that statement i prints is tested by another.
func (d *Draft) showsJudgedValues(i int) bool {
	sh := d.Shapes[i]
	for p := range shell.Nodes[*syntax.ParamExp](sh.Stmt) {
		if name := shell.ParamName(p); d.Assigned[name] && !d.holdsOutput(name) && !d.isJudgedAfter(-1, name) || name == "?" {
			return false
		}
	}
	return !sh.CallsAny(shell.Call.Measures)
}

// holdsOutput reports whether a variable only holds what a program printed,
// which leaves the verdict to that program's status.
func (d *Draft) holdsOutput(variable string) bool {
	return slices.ContainsFunc(d.Shapes, func(sh shell.Shape) bool {
		return sh.Keeps() && !sh.Loops && len(sh.Calls) > 0 && !sh.CallsAny(shell.Call.Measures) && slices.Contains(shell.ChangedIn(sh.Stmt), variable)
	})
}

// onlyKeeps reports whether the script ends by storing what a search found.
func (d *Draft) onlyKeeps(i int) bool {
	sh := d.Shapes[i]
	if i+1 < len(d.Shapes) || sh.Last().Name != "" || sh.Last().Role != shell.Setup {
		return false
	}
	return sh.CallsAny(func(c shell.Call) bool {
		return c.Role != shell.Setup && c.Role != shell.Printer && c.Role != shell.Runner && c.Role != shell.Program
	}) || sh.Loops || sh.Masked
}

// hidesOutput says why the statement's output cannot show what is expected of it.
func hidesOutput(sh shell.Shape, st Statement) string {
	c := sh.Last()
	switch {
	case sh.Searches() && !st.expects(func(e Expectation) bool { return e.AboutOutput() && !e.WantsNone() }), len(sh.Messages) > 0:
	case c.StdoutAway && !sh.Several && st.expects(Expectation.metBySilence) && c.Role != shell.Runner && c.Role != shell.Program && c.Role != shell.Comparer:
		return "its output is redirected, so there is none to judge"
	case c.Quiet() && c.Role == shell.Searcher:
		return "a quiet grep prints nothing to judge"
	case c.Name == "" && c.Role == shell.Setup:
		return "an assignment prints nothing to judge"
	}
	return ""
}

// hidesStatus says why the statement would succeed whether or not it holds.
func hidesStatus(sh shell.Shape, st Statement) string {
	last, subject := sh.Last(), sh.Subject()
	switch {
	case sh.ReportsOutcome():
		if sh.Loops && !sh.Says(shell.SaysFail) && !sh.Says(shell.NoOutcome) && (sh.Masked || shell.Has[*syntax.IfClause](sh.Stmt)) {
			return "it reports the turns that succeed, but not those that fail"
		}
		if sh.Says(shell.SaysFail) || sh.Masked || last.Role == shell.Compound {
			return ""
		}
	case len(sh.Messages) > 0 && (st.Bare() || sh.Masked || last.Role == shell.Compound):
		return "it prints a message in place of failing, and nothing says which is right"
	case sh.Masked && last.Role != shell.Setup && !shell.Aborts(sh.Stmt):
		return "what follows || hides its exit status"
	case last.Role == shell.Compound && !shell.Aborts(sh.Stmt) && !decidesInBranch(sh):
		return "it succeeds whichever branch it takes"
	}
	switch {
	case last.StdoutAway && !last.Role.Answers() && !st.HandsOn && (last.Role != shell.Filter || !last.StdoutHushed || len(sh.Stages) == 1), sh.Generates():
	case sh.Counts() && (st.Bare() || last.Role != shell.Searcher):
		return "it prints a count, and nothing says what that must be"
	case last.Is("sh bash") && len(last.Args) > 1 && last.Args[0] == "-c":
		return hidesStatus(shell.ShapeOf(last.Args[1], nil), st)
	case subject.Is("curl") && !subject.HasOption("f", "--fail --fail-with-body") && st.Bare() && !sh.ReportsOutcome():
		return "curl succeeds whatever the server answers"
	case sh.Stages[0].MeasuresCoverage() && !last.Quiet() && st.Bare():
		return "it prints a coverage figure, and nothing says what that must be"
	case subject.Role == shell.Lister && (st.Bare() || !subject.Is("go")), subject.Role == shell.Filter && (st.Bare() || len(sh.Stages) > 1):
		return subject.Name + " succeeds whatever it prints"
	case last.PassesLines() && len(sh.Stages) > 1 && subject.Role != shell.Runner && (subject.Role != shell.Program || st.Bare() && !last.Is("tee")):
		return "it ends in " + last.Name + ", which succeeds whatever it is given"
	case last.Role == shell.Searcher && !sh.Negated && st.Bare() && !sh.ReportsOutcome() && last.HasOption("vL", "--invert-match --files-without-match") && !last.Quiet():
		return "it lists what is left over, and nothing says whether anything should be"
	}
	return ""
}

// decidesInBranch reports whether a conditional runs a check in one of its branches.
func decidesInBranch(sh shell.Shape) bool {
	var branches []*syntax.Stmt
	for clause := range shell.Nodes[*syntax.IfClause](sh.Stmt) {
		branches = append(branches, clause.Then...)
	}
	for item := range shell.Nodes[*syntax.CaseItem](sh.Stmt) {
		branches = append(branches, item.Stmts...)
	}
	if len(branches) == 0 {
		// A group or a loop at the end of a pipe.
		return sh.Last().Stmt != sh.Stmt && hidesStatus(shell.ShapeOfStmt(sh.Last().Stmt, nil), Statement{}) == "" && !shell.ShapeOfStmt(sh.Last().Stmt, nil).Prepares()
	}
	return slices.ContainsFunc(branches, func(stmt *syntax.Stmt) bool { return shell.CallOf(stmt, nil).Role != shell.Printer })
}
