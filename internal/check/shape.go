package check

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// shape is what a statement's syntax says about its status and its output.
type shape struct {
	stmt  *syntax.Stmt
	calls []call
	// stages is the pipeline, often of one command, whose result the statement shows.
	stages  []call
	negated bool // by "!"
	masked  bool // by "|| true" or "|| echo"
	loops   bool
	several bool // other commands than stages print or decide too
	// remarks are the echo commands that run only on some condition.
	remarks []call
}

func shapeOf(text string, defined functions) shape {
	return shapeOfStmt(parseStatement(text), defined)
}

func shapeOfStmt(stmt *syntax.Stmt, defined functions) shape {
	sh := shape{stmt: stmt, calls: callsIn(stmt, defined)}
	sh.descend(stmt, defined)
	if _, declares := stmt.Cmd.(*syntax.FuncDecl); !declares {
		sh.remarks = remarksIn(stmt, false, defined)
	}
	return sh
}

// shapesOf returns the shape of each statement, and the script's functions.
func shapesOf(statements []Statement) ([]shape, functions) {
	shapes, defined := make([]shape, len(statements)), functions{}
	for i, st := range statements {
		stmt := parseStatement(st.Text)
		for decl := range nodes[*syntax.FuncDecl](stmt) {
			if decl.Name != nil {
				defined[decl.Name.Value] = call{role: shapeOfStmt(decl.Body, defined).last().role, stmt: decl.Body}
			}
		}
		shapes[i] = shapeOfStmt(stmt, defined)
	}
	return shapes, defined
}

func (sh *shape) descend(stmt *syntax.Stmt, defined functions) {
	sh.negated = sh.negated != stmt.Negated
	var body []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch {
		case isPipe(cmd):
		case isAside(cmd.Y):
			sh.masked = sh.masked || cmd.Op == syntax.OrStmt && !aborts(cmd.Y)
			body = []*syntax.Stmt{cmd.X}
		default:
			body = []*syntax.Stmt{cmd.X, cmd.Y}
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			body = []*syntax.Stmt{cmd.Stmt}
		}
	case *syntax.Block:
		body = cmd.Stmts
	case *syntax.Subshell:
		body = cmd.Stmts
	case *syntax.ForClause:
		body, sh.loops = cmd.Do, true
	case *syntax.WhileClause:
		body, sh.loops = cmd.Do, true
	}
	if len(body) == 0 {
		for _, stage := range stagesOf(stmt) {
			sh.stages = append(sh.stages, callOf(stage, defined))
		}
		return
	}
	for _, earlier := range body[:len(body)-1] {
		c := callOf(earlier, defined)
		sh.several = sh.several || c.role != setup && !c.quiet()
	}
	sh.descend(body[len(body)-1], defined)
	if redirectionOf(stmt).stdoutAway {
		sh.stages[len(sh.stages)-1].stdoutAway = true
	}
}

func (sh shape) last() call { return sh.stages[len(sh.stages)-1] }

// subject returns the last stage that does more than pass lines along.
func (sh shape) subject() call {
	for _, c := range slices.Backward(sh.stages) {
		if !c.passesLines() {
			return c
		}
	}
	return sh.stages[0]
}

// counts reports whether the statement prints how many things it found.
func (sh shape) counts() bool {
	for _, c := range slices.Backward(sh.stages) {
		if c.counts() || !c.passesLines() && !c.is("tr xargs") {
			return c.counts()
		}
	}
	return false
}

// lists reports whether the statement prints one line for each thing it found.
func (sh shape) lists() bool {
	r := sh.subject().role
	return !sh.counts() && (r == searcher || r == lister || r == finder || r == comparer)
}

// searches reports whether the status of one grep tells if anything was found.
func (sh shape) searches() bool {
	c := sh.last()
	return c.role == searcher && !sh.loops && !sh.several && !c.through("xargs") && !c.option("L", "--files-without-match")
}

// prepares reports whether the statement only sets the scene for others.
func (sh shape) prepares() bool {
	r := sh.last().role
	return !sh.several && !sh.announces() && (r == setup || r == speaker || r == filter && sh.last().stdoutAway)
}

// announces reports whether the statement says PASS or FAIL, in words whose
// meaning is plain, in place of an exit status.
func (sh shape) announces() bool {
	return len(sh.remarks) > 0 && !slices.ContainsFunc(sh.remarks, func(c call) bool { return toneOf(c) == neutral })
}

func (sh shape) remarksWith(t tone) bool {
	return slices.ContainsFunc(sh.remarks, func(c call) bool { return toneOf(c) == t })
}

func (sh shape) callsAny(match func(call) bool) bool { return slices.ContainsFunc(sh.calls, match) }

// isAside reports whether stmt only comments on, or acts on, the result of the
// command before it.
func isAside(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		return !slices.ContainsFunc(cmd.Stmts, func(s *syntax.Stmt) bool { return !isAside(s) })
	case *syntax.Subshell:
		return !slices.ContainsFunc(cmd.Stmts, func(s *syntax.Stmt) bool { return !isAside(s) })
	case *syntax.BinaryCmd:
		return !isPipe(cmd) && isAside(cmd.X) && isAside(cmd.Y)
	}
	c := callOf(stmt, nil)
	return c.is("echo printf true : false exit return break continue") || c.name == "" && c.role == setup && !has[*syntax.CmdSubst](stmt)
}

// aborts reports whether stmt can end with a failing status on purpose.
func aborts(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(callsIn(stmt, nil), func(c call) bool {
		return c.is("false") || c.is("exit return") && c.verb() != "0"
	})
}

// remarksIn finds the echo commands that run on a condition, other than those
// that explain a failing exit.
func remarksIn(stmt *syntax.Stmt, conditional bool, defined functions) []call {
	var remarks []call
	within := func(conditional bool, stmts ...*syntax.Stmt) {
		if conditional && len(stmts) > 0 && isAside(stmts[len(stmts)-1]) && aborts(stmts[len(stmts)-1]) {
			return
		}
		for _, s := range stmts {
			remarks = append(remarks, remarksIn(s, conditional, defined)...)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		c := callOf(stmt, defined)
		if body, ok := defined[c.name]; ok {
			return remarksIn(body.stmt, conditional, nil)
		}
		if conditional && c.role == speaker && !c.stdoutAway {
			return []call{c}
		}
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			within(false, cmd.Y)
		} else {
			within(conditional && isAside(cmd.X), cmd.X)
			within(isAside(cmd.Y), cmd.Y)
		}
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			within(true, branch.Then...)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			within(true, item.Stmts...)
		}
	case *syntax.Block:
		within(conditional, cmd.Stmts...)
	case *syntax.Subshell:
		within(conditional, cmd.Stmts...)
	case *syntax.ForClause:
		within(false, cmd.Do...)
	case *syntax.WhileClause:
		within(false, cmd.Do...)
	}
	return remarks
}

// tone is what an echo says of the check that it reports on.
type tone int

const (
	neutral tone = iota
	good
	bad
)

// toneOf reads an echo's verdict. Words such as "found" and "absent" have none:
// either may be what the SPEC wants.
func toneOf(c call) tone {
	said := strings.Join(c.operands(), " ")
	words := strings.FieldsFunc(strings.ReplaceAll(said, `\n`, " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.Is(unicode.So, r) && r != '$'
	})
	words = slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "$") })
	var isGood, isBad bool
	for i, word := range words {
		lower := strings.ToLower(word)
		// In a sentence, only capitals or the first word make a verdict.
		if word != strings.ToUpper(word) && i > 0 && len(words) > 2 {
			continue
		}
		if oneOf(lower, "no not expected correctly") && !isGood && !isBad {
			return neutral
		}
		isGood = isGood || oneOf(lower, "pass passed ok success 통과 성공 ✓ ✔ ✅")
		isBad = isBad || oneOf(lower, "fail failed failure error bad violation mismatch drift unexpected 실패 위반 ✗ ✘ ❌")
	}
	switch {
	case isBad && !isGood && !strings.Contains(strings.ToLower(said), "as expected"):
		return bad
	case isGood && !isBad:
		return good
	}
	return neutral
}
