// Package shell tells what the syntax of a bash statement shows: which programs
// it calls, and what their exit status and output mean. It runs nothing.
package shell

import (
	"iter"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Parse reads bash, and keeps its comments.
func Parse(source string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.KeepComments(true), syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(source), "")
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ParseStatement returns the tree of one statement, which is empty if it does not parse.
func ParseStatement(source string) *syntax.Stmt {
	file, err := Parse(source)
	switch {
	case err != nil:
		return &syntax.Stmt{}
	case len(file.Stmts) == 1:
		return file.Stmts[0]
	default:
		return &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}}
	}
}

// Nodes yields every node of one type under root, outermost first.
func Nodes[T syntax.Node](root syntax.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		syntax.Walk(root, func(n syntax.Node) bool {
			if t, ok := n.(T); ok && more {
				more = yield(t)
			}
			return more
		})
	}
}

// Has reports whether there is a node of one type under root.
func Has[T syntax.Node](root syntax.Node) bool {
	for range Nodes[T](root) {
		return true
	}
	return false
}

// Measure returns how many commands there are, and how deep they lie within one another.
func Measure(root syntax.Node) (commands, deepest int) {
	depths := []int{0}
	syntax.Walk(root, func(n syntax.Node) bool {
		if n == nil {
			depths = depths[:len(depths)-1]
			return true
		}
		depth := depths[len(depths)-1]
		if _, ok := n.(*syntax.Stmt); ok {
			commands, depth = commands+1, depth+1
		}
		deepest, depths = max(deepest, depth), append(depths, depth)
		return true
	})
	return commands, deepest
}

// Offset returns a position as an index into the source.
func Offset(p syntax.Pos) int { return int(p.Offset()) }

// CodeStart returns where a statement starts, after any "!".
func CodeStart(stmt *syntax.Stmt) int {
	start := Offset(stmt.Cmd.Pos())
	for _, r := range stmt.Redirs {
		start = min(start, Offset(r.Pos()))
	}
	return start
}

// CodeEnd returns where a statement ends, before any ";", "&" or here-document.
func CodeEnd(stmt *syntax.Stmt) int {
	end := 0
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = CodeEnd(cmd.Y)
	case *syntax.FuncDecl:
		end = CodeEnd(cmd.Body)
	case *syntax.TimeClause:
		if end = Offset(cmd.End()); cmd.Stmt != nil {
			end = CodeEnd(cmd.Stmt)
		}
	default:
		end = Offset(cmd.End())
	}
	for _, r := range stmt.Redirs {
		end = max(end, Offset(r.Word.End()))
	}
	return end
}

// Unquote returns a word without its quotes. An expansion is left as "$name" or "$(…)".
func Unquote(parts []syntax.WordPart) string {
	if len(parts) == 1 {
		if lit, ok := parts[0].(*syntax.Lit); ok {
			return lit.Value
		}
	}
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(Unquote(p.Parts))
		case *syntax.ParamExp:
			b.WriteString("$" + ParamName(p))
		default:
			b.WriteString("$(…)")
		}
	}
	return b.String()
}

// ParamName returns the variable that p expands, or "" if it names none.
func ParamName(p *syntax.ParamExp) string {
	if p.Param == nil {
		return ""
	}
	return p.Param.Value
}

// IsPipe tells | and |& from && and ||.
func IsPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// StagesOf returns the commands of a pipeline, or stmt alone if it is none.
func StagesOf(stmt *syntax.Stmt) []*syntax.Stmt {
	if cmd, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && IsPipe(cmd) {
		return append(StagesOf(cmd.X), StagesOf(cmd.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

// ReadsStatus reports whether the first thing stmt does is to look at the exit
// status of the statement before it.
func ReadsStatus(stmt *syntax.Stmt) bool {
	first := stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return ReadsStatus(cmd.X)
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && ReadsStatus(cmd.Cond[0])
	case *syntax.CaseClause:
		return Unquote(cmd.Word.Parts) == "$?"
	case *syntax.Block, *syntax.Subshell, *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return false
	}
	found := false
	syntax.Walk(first, func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamExp); ok && (ParamName(p) == "?" || ParamName(p) == "PIPESTATUS") {
			found = true
		}
		_, inner := n.(*syntax.CmdSubst)
		return !inner
	})
	return found
}

// redirection is where a command's two output streams go.
type redirection struct {
	StdoutAway   bool // to a file or to /dev/null
	StdoutHushed bool // to /dev/null
	StderrHushed bool // to /dev/null
	HasInput     bool
}

func redirectionOf(stmt *syntax.Stmt) redirection {
	var d redirection
	for _, r := range stmt.Redirs {
		target, fd := Unquote(r.Word.Parts), "1"
		if r.N != nil {
			fd = r.N.Value
		}
		null := target == "/dev/null"
		switch r.Op {
		case syntax.RdrAll, syntax.AppAll:
			d.StdoutAway, d.StdoutHushed, d.StderrHushed = true, null, null
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob:
			switch fd {
			case "1":
				d.StdoutAway, d.StdoutHushed = target != "/dev/stdout" && target != "/dev/stderr", null
			case "2":
				d.StderrHushed = null
			}
		case syntax.DplOut:
			if fd == "2" && target == "1" {
				d.StderrHushed = d.StdoutHushed
			}
		default:
			d.HasInput = true
		}
	}
	return d
}
