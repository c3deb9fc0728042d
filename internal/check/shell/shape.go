package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Shape is what a statement's syntax says about its status and its output.
type Shape struct {
	Stmt  *syntax.Stmt
	Calls []Call
	// Stages is the pipeline, often of one command, whose result the statement shows.
	Stages  []Call
	Negated bool // by "!"
	Masked  bool // by "|| true" or "|| echo"
	Loops   bool
	Several bool // other commands than stages print or decide too
	// Messages are the echo commands that run only on some condition.
	Messages []Call
}

// ShapeOf parses one statement, which may call the defined functions.
func ShapeOf(source string, defined Functions) Shape {
	return ShapeOfStmt(ParseStatement(source), defined)
}

// ShapeOfStmt is ShapeOf for a statement that is parsed already.
func ShapeOfStmt(stmt *syntax.Stmt, defined Functions) Shape {
	sh := Shape{Stmt: stmt, Calls: CallsIn(stmt, defined)}
	sh.descend(stmt, defined)
	if _, declares := stmt.Cmd.(*syntax.FuncDecl); !declares {
		sh.Messages = messagesIn(stmt, false)
		called := map[string]bool{}
		for _, c := range sh.Calls {
			if fn, ok := defined[c.Name]; ok && !called[c.Name] && !c.StdoutAway {
				called[c.Name] = true
				sh.Messages = append(sh.Messages, fn.messages...)
			}
		}
	}
	return sh
}

// ShapesOf returns the shape of each statement, and the script's functions.
func ShapesOf(statements []string) ([]Shape, Functions) {
	shapes, defined := make([]Shape, len(statements)), Functions{}
	for i, source := range statements {
		stmt := ParseStatement(source)
		for decl := range Nodes[*syntax.FuncDecl](stmt) {
			if decl.Name != nil {
				defined[decl.Name.Value] = function{ShapeOfStmt(decl.Body, defined).Last().Role, messagesIn(decl.Body, false)}
			}
		}
		shapes[i] = ShapeOfStmt(stmt, defined)
	}
	return shapes, defined
}

func (sh *Shape) descend(stmt *syntax.Stmt, defined Functions) {
	sh.Negated = sh.Negated != stmt.Negated
	var body []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch {
		case IsPipe(cmd):
		case OnlyReacts(cmd.Y) || Masks(cmd):
			sh.Masked = sh.Masked || Masks(cmd)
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
		body, sh.Loops = cmd.Do, true
	case *syntax.WhileClause:
		body, sh.Loops = cmd.Do, true
	}
	if len(body) == 0 {
		for _, stage := range StagesOf(stmt) {
			sh.Stages = append(sh.Stages, CallOf(stage, defined))
		}
		return
	}
	for _, earlier := range body[:len(body)-1] {
		c := CallOf(earlier, defined)
		sh.Several = sh.Several || c.Role != Setup && !c.Quiet()
	}
	sh.descend(body[len(body)-1], defined)
	if redirectionOf(stmt).StdoutAway {
		sh.Stages[len(sh.Stages)-1].StdoutAway = true
	}
}

// Last returns the last command of the pipeline whose result the statement shows.
func (sh Shape) Last() Call { return sh.Stages[len(sh.Stages)-1] }

// Subject returns the last stage that does more than pass lines along.
func (sh Shape) Subject() Call {
	for _, c := range slices.Backward(sh.Stages) {
		if !c.PassesLines() {
			return c
		}
	}
	return sh.Stages[0]
}

// Counts reports whether the statement prints how many things it found.
func (sh Shape) Counts() bool {
	for _, c := range slices.Backward(sh.Stages) {
		if c.Counts() || !c.PassesLines() && !c.Is("tr xargs") {
			return c.Counts()
		}
	}
	return false
}

// Lists reports whether the statement prints one line for each thing it found.
func (sh Shape) Lists() bool {
	r := sh.Subject().Role
	return !sh.Counts() && (r == Searcher || r == Lister || r == Finder || r == Comparer)
}

// Searches reports whether the status of one grep tells if anything was found.
func (sh Shape) Searches() bool {
	c := sh.Last()
	return c.Role == Searcher && !sh.Loops && !sh.Several && !c.WrappedBy("xargs") && !c.HasOption("L", "--files-without-match")
}

// Prepares reports whether the statement only sets the scene for others.
func (sh Shape) Prepares() bool {
	r := sh.Last().Role
	return !sh.Several && !sh.ReportsOutcome() && (r == Setup || r == Printer || r == Filter && sh.Last().StdoutAway)
}

// Keeps reports whether the statement stores what it finds, in a variable or a file.
func (sh Shape) Keeps() bool {
	c := sh.Last()
	return c.Name == "" && c.Role == Setup || c.Role == Searcher && c.StdoutAway && !c.StdoutHushed
}

// ReportsOutcome reports whether the statement says PASS or FAIL, in words whose
// meaning is plain, in place of an exit status.
func (sh Shape) ReportsOutcome() bool { return sh.Says(SaysPass) || sh.Says(SaysFail) }

// Says reports whether one of the statement's conditional messages states this outcome.
func (sh Shape) Says(t Outcome) bool {
	return slices.ContainsFunc(sh.Messages, func(c Call) bool { return OutcomeOf(c) == t })
}

// CallsAny reports whether any command in the statement, however nested, matches.
func (sh Shape) CallsAny(match func(Call) bool) bool { return slices.ContainsFunc(sh.Calls, match) }

// PrintsValues reports whether a listing tool prints figures rather than findings.
func (sh Shape) PrintsValues() bool {
	return sh.Subject().Is("du stat") || sh.CallsAny(func(c Call) bool {
		return c.Is("go") && slices.Contains(c.Args, "cover") || c.MeasuresCoverage() || c.HasOption("", "-coverprofile")
	})
}

// ShowsValue reports whether the statement prints something that the script computed.
func (sh Shape) ShowsValue(assigned map[string]bool) bool {
	c := sh.Last()
	if c.Role != Printer || c.StdoutAway || len(sh.Messages) > 0 {
		return false
	}
	for p := range Nodes[*syntax.ParamExp](c.Stmt) {
		if assigned[ParamName(p)] || ParamName(p) == "?" && sh.Several || sh.Loops && sh.CallsAny(func(c Call) bool { return c.Role.Answers() }) {
			return true
		}
	}
	return slices.ContainsFunc(CallsIn(c.Stmt, nil), Call.Measures)
}

// ShowsFile reports whether the statement only displays a file.
func (sh Shape) ShowsFile() bool {
	c := sh.Last()
	return len(sh.Stages) == 1 && c.Is("cat head tail") && !c.StdoutAway && !sh.Negated && len(sh.Messages) == 0 && !sh.Generates()
}

// Generates reports whether the statement's output owes nothing to the project.
func (sh Shape) Generates() bool {
	c := sh.Stages[0]
	if c.Role == Filter {
		return c.HasInput && len(c.Files()) == 0 && !slices.ContainsFunc(c.Stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrIn }) ||
			len(c.Files()) == 1 && strings.HasPrefix(c.Files()[0], "/dev/")
	}
	return c.Is("yes seq echo printf") && !Has[*syntax.ParamExp](c.Stmt) && !Has[*syntax.CmdSubst](c.Stmt)
}
