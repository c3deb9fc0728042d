package check

import (
	"slices"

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
		sh.remarks = remarksIn(stmt, false)
		called := map[string]bool{}
		for _, c := range sh.calls {
			if fn, ok := defined[c.name]; ok && !called[c.name] && !c.stdoutAway {
				called[c.name] = true
				sh.remarks = append(sh.remarks, fn.remarks...)
			}
		}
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
				defined[decl.Name.Value] = function{shapeOfStmt(decl.Body, defined).last().role, remarksIn(decl.Body, false)}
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
		case isAside(cmd.Y) || masks(cmd):
			sh.masked = sh.masked || masks(cmd)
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

// keeps reports whether the statement stores what it finds, in a variable or a file.
func (sh shape) keeps() bool {
	c := sh.last()
	return c.name == "" && c.role == setup || c.role == searcher && c.stdoutAway && !c.stdoutHushed
}

// announces reports whether the statement says PASS or FAIL, in words whose
// meaning is plain, in place of an exit status.
func (sh shape) announces() bool { return sh.remarksWith(good) || sh.remarksWith(bad) }

func (sh shape) remarksWith(t tone) bool {
	return slices.ContainsFunc(sh.remarks, func(c call) bool { return toneOf(c) == t })
}

func (sh shape) callsAny(match func(call) bool) bool { return slices.ContainsFunc(sh.calls, match) }
