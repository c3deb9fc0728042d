package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// A statement's exit status hides most of what happened inside it: the error
// early in a pipe, in $(...) or behind "|| true", the iteration before the
// last. So each command is rewritten to report when it fails, as
//
//	{ command || __lead_note N; }
//
// which leaves its status and output as they were. N indexes a table of probes,
// which says what a failure at that place means.

// probeKind is what a probe reports.
type probeKind int

const (
	onCommand probeKind = iota // a simple command failed
	onStep                     // something failed, and the statement went on regardless
	onGate                     // the left of && failed, so the work on its right was not done
	onMessage                  // an echo ran
	onUnset                    // a variable that the script never sets is not in the environment either
)

// use is what becomes of a command's exit status.
type use struct {
	tested   bool // a condition, "!", "||" or "$?" looks at it
	guard    bool // and only to decide on a message, as in "grep -q x f && echo found"
	ignored  bool // by "|| true" or "|| echo"
	optional bool // another way to the same end follows, as in "python3 x || python x"
	feeds    bool // its output goes into a pipe or a substitution, and its status nowhere
	cutShort bool // and the reader may stop early
	// laterSearch is a grep further down the pipe. If it matches, the command did
	// print what was looked for, whatever its status.
	laterSearch *syntax.Stmt
}

type probe struct {
	kind probeKind
	call shell.Call
	use  use
	code string // the source text, for messages
	// stage is the command's place in a statement that is a plain pipeline.
	// PIPESTATUS reports on those, so they are not rewritten. Otherwise it is -1.
	stage     int
	statement int
}

// plan is a script made ready to run and to judge.
type plan struct {
	shapes []shell.Shape
	probes []probe
	code   []string // each statement, rewritten
	// needs holds, for each statement, its onUnset probes.
	needs [][]int
}

// rewriter places the probes of one statement.
type rewriter struct {
	*plan
	defined    shell.Functions
	statement  int
	source     string
	stages     []*syntax.Stmt
	tracksJobs bool // the script names its background jobs
	readsPipes bool // the script looks at PIPESTATUS
	unhushes   bool // nothing judges what the statement prints, so it may print more
	edits      []edit
}

type edit struct {
	at   int
	text string
}

func (s Script) plan() *plan {
	p := &plan{}
	var defined shell.Functions
	p.shapes, defined = s.parse()
	assigned := shell.AssignedIn(p.shapes)
	for i, st := range s.Statements {
		stmt := p.shapes[i].Stmt
		r := rewriter{plan: p, defined: defined, statement: i, source: st.Text, stages: shell.StagesOf(stmt)}
		// Rewriting a background job would make $! name its subshell.
		r.tracksJobs = strings.Contains(s.Source, "$!") || strings.Contains(s.Source, "kill")
		r.readsPipes = strings.Contains(s.Source, "PIPESTATUS")
		r.unhushes = !st.expects(Expectation.AboutOutput) && !shell.Has[*syntax.FuncDecl](stmt)
		r.walk(stmt, use{tested: st.HandsOn})
		r.restorePipeStatus(stmt)
		var needs []int
		for _, name := range p.shapes[i].UnsetVariables(assigned) {
			needs = append(needs, r.add(probe{kind: onUnset, code: name, stage: -1}))
		}
		p.code, p.needs = append(p.code, r.apply()), append(p.needs, needs)
	}
	return p
}

func (r *rewriter) walk(stmt *syntax.Stmt, u use) {
	if stmt.Background && r.tracksJobs || stmt.Cmd == nil {
		return
	}
	if stmt.Negated {
		u.tested = true
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		r.command(stmt, u)
		return
	case *syntax.BinaryCmd:
		r.binary(stmt, cmd, u)
	case *syntax.Block:
		r.sequence(cmd.Stmts, u, false)
	case *syntax.Subshell:
		r.sequence(cmd.Stmts, u, false)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			r.walk(cmd.Stmt, u)
		}
	case *syntax.FuncDecl:
		r.walk(cmd.Body, use{tested: true})
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			r.sequence(branch.Cond, use{tested: true}, false)
			r.sequence(branch.Then, u, false)
		}
	case *syntax.CaseClause:
		r.substitutions(cmd.Word, use{feeds: true})
		for _, item := range cmd.Items {
			r.sequence(item.Stmts, u, false)
		}
	case *syntax.WhileClause:
		r.sequence(cmd.Cond, use{tested: true}, false)
		r.sequence(cmd.Do, u, true)
	case *syntax.ForClause:
		r.substitutions(cmd.Loop, use{feeds: true})
		r.sequence(cmd.Do, u, true)
	case *syntax.CoprocClause:
	default:
		r.substitutions(cmd, use{feeds: true})
	}
	for _, redirect := range stmt.Redirs {
		r.substitutions(redirect, use{feeds: true})
	}
}

func (r *rewriter) binary(stmt *syntax.Stmt, cmd *syntax.BinaryCmd, u use) {
	switch {
	case shell.IsPipe(cmd):
		r.pipe(shell.StagesOf(stmt), u)
	case cmd.Op == syntax.OrStmt:
		first := u
		first.tested, first.guard, first.ignored = true, false, shell.Masks(cmd)
		first.optional = !u.tested && !u.feeds && !shell.OnlyReacts(cmd.Y) && !cmd.X.Negated && shell.CallOf(cmd.X, nil).Role == shell.CallOf(cmd.Y, nil).Role
		r.walk(cmd.X, first)
		r.walk(cmd.Y, u)
	case shell.OnlyReacts(cmd.Y):
		r.walk(cmd.X, use{tested: true, guard: true})
		r.walk(cmd.Y, u)
	case u.tested:
		r.walk(cmd.X, u)
		r.walk(cmd.Y, u)
	default:
		r.wrap(cmd.X, shell.Offset(cmd.X.Pos()), probe{kind: onGate, use: u}, func() { r.walk(cmd.X, u) })
		r.walk(cmd.Y, u)
	}
}

// pipe walks the stages of a pipeline. One that may stop early is made to read on
// behind a runner, which would otherwise die before it has told of a later failure.
func (r *rewriter) pipe(stages []*syntax.Stmt, u use) {
	calls := make([]shell.Call, len(stages))
	for i, stage := range stages {
		calls[i] = shell.CallOf(stage, r.defined)
	}
	for i, stage := range stages {
		own := u
		if i < len(stages)-1 {
			own = use{feeds: true, tested: u.tested && r.readsPipes, cutShort: u.cutShort || slices.ContainsFunc(calls[i+1:], shell.Call.StopsEarly)}
		}
		if n := slices.IndexFunc(calls[i+1:], keepsMatches); n >= 0 {
			own.laterSearch = stages[i+1+n]
		}
		if !calls[i].StopsEarly() || !slices.ContainsFunc(calls[:i], endsWithResult) {
			r.walk(stage, own)
			continue
		}
		r.edits = append(r.edits, edit{shell.CodeStart(stage), " { "})
		r.walk(stage, own)
		r.edits = append(r.edits, edit{shell.CodeEnd(stage), "; __lead_drain; }"})
	}
}

func keepsMatches(c shell.Call) bool {
	return c.Role == shell.Searcher && !c.HasOption("v", "--invert-match")
}

// endsWithResult leaves out the make targets that may start a server.
func endsWithResult(c shell.Call) bool {
	return c.Role == shell.Runner && (!c.Is("make just") || slices.ContainsFunc(c.Args, testingWord().MatchString))
}

// sequence walks statements that run one after another. The last one gives the
// sequence its status, unless it repeats.
func (r *rewriter) sequence(stmts []*syntax.Stmt, u use, repeats bool) {
	for i, stmt := range stmts {
		last := i == len(stmts)-1
		switch {
		case last && !repeats:
			r.walk(stmt, u)
		case !last && shell.ReadsStatus(stmts[i+1]):
			r.walk(stmt, use{tested: true})
		default:
			r.step(stmt, use{feeds: u.feeds, cutShort: u.cutShort, laterSearch: u.laterSearch})
		}
	}
}

// step probes a statement whose status nothing looks at, if it is a check.
func (r *rewriter) step(stmt *syntax.Stmt, u use) {
	sh := shell.ShapeOfStmt(stmt, r.defined)
	isCheck := sh.Last().Role != shell.Setup && sh.Last().Role != shell.Printer && !sh.Last().Is("exit return")
	switch cmd := stmt.Cmd.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		isCheck = false // their own steps are probed
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt && shell.OnlyReacts(cmd.Y) {
			isCheck = sh.Says(shell.SaysPass)
		}
	}
	if !isCheck || stmt.Background || u.feeds && sh.Last().Role.Answers() {
		r.walk(stmt, u)
		return
	}
	r.wrap(stmt, shell.Offset(stmt.Pos()), probe{kind: onStep, call: sh.Last(), use: u}, func() { r.walk(stmt, u) })
}

func (r *rewriter) command(stmt *syntax.Stmt, u use) {
	c := shell.CallOf(stmt, r.defined)
	inner := use{feeds: true}
	if c.Name == "" {
		// An assignment takes the status of its substitution.
		inner.tested, inner.ignored = u.tested, u.ignored
	}
	inside := func() {
		r.substitutions(stmt, inner)
		// Only its complaint tells a program that crashed from one that refused.
		if c.StderrHushed && r.unhushes && (c.Role == shell.Program || c.Role == shell.Runner) && !c.WrappedBy("exec") && !c.Is("exec") {
			r.edits = append(r.edits, edit{shell.CodeEnd(stmt), " 2>&58"})
		}
	}
	p := probe{kind: onCommand, call: c, use: u, stage: slices.Index(r.stages, stmt)}
	switch {
	case c.Role == shell.Printer && p.stage < 0 && !u.feeds:
		p.kind = onMessage
		r.wrap(stmt, shell.CodeStart(stmt), p, inside)
	case c.Name == "" || c.Role == shell.Printer || c.WrappedBy("exec") || c.Is("exit return exec eval source . false") || c.Role == shell.Setup && !c.Is("cd pushd"):
		inside()
	case p.stage >= 0 && !stmt.Background && len(requiredFiles(c)) == 0:
		p.code = r.source[shell.CodeStart(stmt):shell.CodeEnd(stmt)]
		r.add(p)
		inside()
	default:
		r.wrap(stmt, shell.CodeStart(stmt), p, inside)
	}
}

// substitutions walks the commands in $(...) and <(...) under node.
func (r *rewriter) substitutions(node syntax.Node, u use) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch subst := n.(type) {
		case *syntax.CmdSubst:
			if !isOpaque(subst, r.source) {
				r.sequence(subst.Stmts, u, false)
			}
		case *syntax.ProcSubst:
			r.sequence(subst.Stmts, use{feeds: true, cutShort: true}, false)
		default:
			return true
		}
		return false
	})
}

// isOpaque reports whether subst is in backquotes that hold an escape, which
// leaves the positions within it inexact.
func isOpaque(subst *syntax.CmdSubst, source string) bool {
	end := min(shell.Offset(subst.End()), len(source))
	return subst.Backquotes && text.Mentions(source[min(shell.Offset(subst.Pos()), end):end], "\\\\|\\`|\\$|\\\"")
}

func (r *rewriter) add(p probe) int {
	p.statement = r.statement
	r.probes = append(r.probes, p)
	return len(r.probes) - 1
}

// wrap rewrites stmt, from start on, to report to p. inside places the probes within it.
func (r *rewriter) wrap(stmt *syntax.Stmt, start int, p probe, inside func()) {
	end := shell.CodeEnd(stmt)
	p.code, p.stage = r.source[start:end], -1
	report := fmt.Sprintf(" || __lead_note %d", r.add(p))
	switch p.kind {
	case onMessage:
		report = strings.Replace(report, "||", "&&", 1)
	case onCommand:
		for _, file := range requiredFiles(p.call) {
			report += " " + singleQuoted(file)
		}
	}
	r.edits = append(r.edits, edit{start, " { "})
	inside()
	r.edits = append(r.edits, edit{end, report + "; }"})
}

// requiredFiles returns the files without which c fails before it has begun,
// with a status that could pass for a refusal.
func requiredFiles(c shell.Call) []string {
	files := []string{c.Script()}
	for _, redirect := range c.Stmt.Redirs {
		if redirect.Op == syntax.RdrIn {
			files = append(files, shell.Unquote(redirect.Word.Parts))
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !shell.IsLiteral(file) })
}

// restorePipeStatus points a statement that asks for the PIPESTATUS of the one
// before it at the saved copy.
func (r *rewriter) restorePipeStatus(stmt *syntax.Stmt) {
	if !shell.ReadsStatus(stmt) {
		return
	}
	for p := range shell.Nodes[*syntax.ParamExp](stmt) {
		if shell.ParamName(p) == "PIPESTATUS" {
			r.edits = append(r.edits, edit{shell.Offset(p.Param.Pos()), "__lead_"})
		}
	}
}

func (r *rewriter) apply() string {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	var b strings.Builder
	done := 0
	for _, e := range r.edits {
		b.WriteString(r.source[done:e.at])
		b.WriteString(e.text)
		done = e.at
	}
	return b.String() + r.source[done:]
}
