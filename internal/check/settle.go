package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// settle decides, once the expectations are bound, which statements commands alone can judge.
func (b *binder) settle() {
	for i := range b.statements {
		st := &b.statements[i]
		st.HandsOn = i+1 < len(b.statements) && b.isTallied(i) || b.statusIsRead(i) && b.statusIsJudged(i)
		if len(st.Expect) > 0 && slices.ContainsFunc(st.Prose, isOnlyBaseline) {
			st.Prose = slices.DeleteFunc(slices.Clone(st.Prose), isOnlyBaseline)
		}
		if st.Unread = strings.Join(st.Prose, "; "); st.Unread == "" {
			st.Unread = b.undecidable(i)
		}
	}
}

func (b *binder) statusIsRead(i int) bool {
	return i+1 < len(b.shapes) && readsStatus(b.shapes[i+1].stmt)
}

// isTallied reports whether statement i notes its result in a variable, as in
// "check || bad=1", that a later statement judges.
func (b *binder) isTallied(i int) bool {
	for list := range nodes[*syntax.BinaryCmd](b.shapes[i].stmt) {
		if isPipe(list) || !isAside(list.Y) {
			continue
		}
		for _, name := range changedIn(list.Y) {
			if b.isJudgedAfter(i, name) {
				return true
			}
		}
	}
	return false
}

// judges reports whether statement i tests what it reads, and does not just print or keep it.
func (b *binder) judges(i int) bool {
	return !b.shapes[i].prepares() || len(b.statements[i].Expect) > 0
}

func (b *binder) isJudgedAfter(i int, variable string) bool {
	for j := i + 1; j < len(b.shapes); j++ {
		if b.judges(j) && b.shapes[j].reads(variable) {
			return true
		}
	}
	return false
}

// undecidable says why running statement i cannot show that it holds.
func (b *binder) undecidable(i int) string {
	st, sh := b.statements[i], b.shapes[i]
	switch {
	case strings.Contains(st.Text, "`") && hasOpaqueSubstitution(st.Text, sh.stmt):
		return "an error inside its backquotes would go unseen; write $(...)"
	case sh.stages[0].awaitsInput() && !has[*syntax.Redirect](sh.stmt):
		return sh.stages[0].name + " names no file, so it reads nothing"
	case st.expects(Expectation.aboutOutput):
		return sh.hidesOutput(st)
	case st.wantsFailingStatus() && sh.loops:
		return "a loop has the exit status of its last turn only"
	case st.wantsFailingStatus() && sh.masked:
		return "what follows || hides its exit status"
	case st.wantsFailingStatus():
		return ""
	case st.HandsOn && st.bare(), b.reported(i) >= 0:
		return ""
	case b.statusIsRead(i) && st.bare():
		return "its exit status is only printed, and nothing says what it must be"
	case sh.showsValue(b.assigned) && !b.showsJudgedValues(i),
		sh.showsFile() && !slices.ContainsFunc(b.shapes[i+1:], func(later shape) bool { return !later.prepares() && !later.showsFile() }):
		return "it only prints, and nothing says what"
	case sh.showsFile():
		return ""
	case b.onlyKeeps(i):
		return "it only keeps a result in a variable, and nothing checks it"
	}
	return sh.hidesStatus(st)
}

func hasOpaqueSubstitution(text string, stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(slices.Collect(nodes[*syntax.CmdSubst](stmt)), func(subst *syntax.CmdSubst) bool { return isOpaque(subst, text) })
}

// statusIsJudged reports whether a statement after i tests the status that it hands on.
func (b *binder) statusIsJudged(i int) bool {
	name := b.shapes[i+1].savedStatus()
	return b.judges(i+1) || name != "" && b.isJudgedAfter(i+1, name)
}

// showsJudgedValues reports whether all that statement i prints is tested by another.
func (b *binder) showsJudgedValues(i int) bool {
	sh := b.shapes[i]
	for p := range nodes[*syntax.ParamExp](sh.stmt) {
		if name := paramName(p); b.assigned[name] && !b.holdsOutput(name) && !b.isJudgedAfter(-1, name) || name == "?" {
			return false
		}
	}
	return !sh.callsAny(call.measures)
}

// holdsOutput reports whether a variable only holds what a program printed,
// which leaves the verdict to that program's status.
func (b *binder) holdsOutput(variable string) bool {
	return slices.ContainsFunc(b.shapes, func(sh shape) bool {
		return sh.keeps() && !sh.loops && len(sh.calls) > 0 && !sh.callsAny(call.measures) && slices.Contains(changedIn(sh.stmt), variable)
	})
}

// measures reports whether c's result is in its output.
func (c call) measures() bool { return c.role.answers() || c.role == filter || c.role == lister }

// onlyKeeps reports whether the script ends by storing what a search found.
func (b *binder) onlyKeeps(i int) bool {
	sh := b.shapes[i]
	if i+1 < len(b.shapes) || sh.last().name != "" || sh.last().role != setup {
		return false
	}
	return sh.callsAny(func(c call) bool {
		return c.role != setup && c.role != speaker && c.role != runner && c.role != program
	}) || sh.loops || sh.masked
}

// showsValue reports whether the statement prints something that the script computed.
func (sh shape) showsValue(assigned map[string]bool) bool {
	c := sh.last()
	if c.role != speaker || c.stdoutAway || len(sh.remarks) > 0 {
		return false
	}
	for p := range nodes[*syntax.ParamExp](c.stmt) {
		if assigned[paramName(p)] || paramName(p) == "?" && sh.several || sh.loops && sh.callsAny(func(c call) bool { return c.role.answers() }) {
			return true
		}
	}
	return slices.ContainsFunc(callsIn(c.stmt, nil), call.measures)
}

// showsFile reports whether the statement only displays a file.
func (sh shape) showsFile() bool {
	c := sh.last()
	return len(sh.stages) == 1 && c.is("cat head tail") && !c.stdoutAway && !sh.negated && len(sh.remarks) == 0 && !sh.generates()
}

// generates reports whether the statement's output owes nothing to the project.
func (sh shape) generates() bool {
	c := sh.stages[0]
	if c.role == filter {
		return c.hasInput && len(c.files()) == 0 && !slices.ContainsFunc(c.stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrIn }) ||
			len(c.files()) == 1 && strings.HasPrefix(c.files()[0], "/dev/")
	}
	return c.is("yes seq echo printf") && !has[*syntax.ParamExp](c.stmt) && !has[*syntax.CmdSubst](c.stmt)
}

// hidesOutput says why the statement's output cannot show what is expected of it.
func (sh shape) hidesOutput(st Statement) string {
	c := sh.last()
	switch {
	case sh.searches() && !st.expects(func(e Expectation) bool { return e.aboutOutput() && !e.wantsNone() }), len(sh.remarks) > 0:
	case c.stdoutAway && !sh.several && st.expects(Expectation.metBySilence) && c.role != runner && c.role != program && c.role != comparer:
		return "its output is redirected, so there is none to judge"
	case c.quiet() && c.role == searcher:
		return "a quiet grep prints nothing to judge"
	case c.name == "" && c.role == setup:
		return "an assignment prints nothing to judge"
	}
	return ""
}

// hidesStatus says why the statement would succeed whether or not it holds.
func (sh shape) hidesStatus(st Statement) string {
	last, subject := sh.last(), sh.subject()
	switch {
	case sh.announces():
		if sh.loops && !sh.remarksWith(bad) && !sh.remarksWith(neutral) && (sh.masked || has[*syntax.IfClause](sh.stmt)) {
			return "it reports the turns that succeed, but not those that fail"
		}
		if sh.remarksWith(bad) || sh.masked || last.role == compound {
			return ""
		}
	case len(sh.remarks) > 0 && (st.bare() || sh.masked || last.role == compound):
		return "it prints a message in place of failing, and nothing says which is right"
	case sh.masked && last.role != setup && !aborts(sh.stmt):
		return "what follows || hides its exit status"
	case last.role == compound && !aborts(sh.stmt) && !sh.decidesInBranch():
		return "it succeeds whichever branch it takes"
	}
	switch {
	case last.stdoutAway && !last.role.answers() && !st.HandsOn && (last.role != filter || !last.stdoutHushed || len(sh.stages) == 1), sh.generates():
	case sh.counts() && (st.bare() || last.role != searcher):
		return "it prints a count, and nothing says what that must be"
	case last.is("sh bash") && len(last.args) > 1 && last.args[0] == "-c":
		return shapeOf(last.args[1], nil).hidesStatus(st)
	case subject.is("curl") && !subject.option("f", "--fail --fail-with-body") && st.bare() && !sh.announces():
		return "curl succeeds whatever the server answers"
	case sh.stages[0].measuresCoverage() && !last.quiet() && st.bare():
		return "it prints a coverage figure, and nothing says what that must be"
	case subject.role == lister && (st.bare() || !subject.is("go")), subject.role == filter && (st.bare() || len(sh.stages) > 1):
		return subject.name + " succeeds whatever it prints"
	case last.passesLines() && len(sh.stages) > 1 && subject.role != runner && (subject.role != program || st.bare() && !last.is("tee")):
		return "it ends in " + last.name + ", which succeeds whatever it is given"
	case last.role == searcher && !sh.negated && st.bare() && !sh.announces() && last.option("vL", "--invert-match --files-without-match") && !last.quiet():
		return "it lists what is left over, and nothing says whether anything should be"
	}
	return ""
}

// decidesInBranch reports whether a conditional runs a check in one of its branches.
func (sh shape) decidesInBranch() bool {
	var branches []*syntax.Stmt
	for clause := range nodes[*syntax.IfClause](sh.stmt) {
		branches = append(branches, clause.Then...)
	}
	for item := range nodes[*syntax.CaseItem](sh.stmt) {
		branches = append(branches, item.Stmts...)
	}
	if len(branches) == 0 {
		// A group or a loop at the end of a pipe.
		return sh.last().stmt != sh.stmt && shapeOfStmt(sh.last().stmt, nil).hidesStatus(Statement{}) == "" && !shapeOfStmt(sh.last().stmt, nil).prepares()
	}
	return slices.ContainsFunc(branches, func(stmt *syntax.Stmt) bool { return callOf(stmt, nil).role != speaker })
}
