package check

import (
	"iter"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parseShell(source string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.KeepComments(true), syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(source), "")
	if err != nil {
		return nil, err
	}
	return file, nil
}

// parseStatement returns the tree of a Statement's Text, which Parse has vetted.
func parseStatement(text string) *syntax.Stmt {
	file, err := parseShell(text)
	switch {
	case err != nil:
		return &syntax.Stmt{}
	case len(file.Stmts) == 1:
		return file.Stmts[0]
	default:
		return &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}}
	}
}

// nodes yields every node of one type under root, outermost first.
func nodes[T syntax.Node](root syntax.Node) iter.Seq[T] {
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

func has[T syntax.Node](root syntax.Node) bool {
	for range nodes[T](root) {
		return true
	}
	return false
}

// measure returns how many commands there are, and how deep they lie within one another.
func measure(root syntax.Node) (commands, deepest int) {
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

func offset(p syntax.Pos) int { return int(p.Offset()) }

// codeStart returns where a statement starts, after any "!".
func codeStart(stmt *syntax.Stmt) int {
	start := offset(stmt.Cmd.Pos())
	for _, r := range stmt.Redirs {
		start = min(start, offset(r.Pos()))
	}
	return start
}

// codeEnd returns where a statement ends, before any ";", "&" or here-document.
func codeEnd(stmt *syntax.Stmt) int {
	end := 0
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = codeEnd(cmd.Y)
	case *syntax.FuncDecl:
		end = codeEnd(cmd.Body)
	case *syntax.TimeClause:
		if end = offset(cmd.End()); cmd.Stmt != nil {
			end = codeEnd(cmd.Stmt)
		}
	default:
		end = offset(cmd.End())
	}
	for _, r := range stmt.Redirs {
		end = max(end, offset(r.Word.End()))
	}
	return end
}

// unquote returns a word without its quotes. An expansion is left as "$name" or "$(…)".
func unquote(parts []syntax.WordPart) string {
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
			b.WriteString(unquote(p.Parts))
		case *syntax.ParamExp:
			b.WriteString("$" + paramName(p))
		default:
			b.WriteString("$(…)")
		}
	}
	return b.String()
}

func paramName(p *syntax.ParamExp) string {
	if p.Param == nil {
		return ""
	}
	return p.Param.Value
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// stagesOf returns the commands of a pipeline, or stmt alone if it is none.
func stagesOf(stmt *syntax.Stmt) []*syntax.Stmt {
	if cmd, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(cmd) {
		return append(stagesOf(cmd.X), stagesOf(cmd.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

// readsStatus reports whether the first thing stmt does is to look at the exit
// status of the statement before it.
func readsStatus(stmt *syntax.Stmt) bool {
	first := stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return readsStatus(cmd.X)
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && readsStatus(cmd.Cond[0])
	case *syntax.CaseClause:
		return unquote(cmd.Word.Parts) == "$?"
	case *syntax.Block, *syntax.Subshell, *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return false
	}
	found := false
	syntax.Walk(first, func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamExp); ok && (paramName(p) == "?" || paramName(p) == "PIPESTATUS") {
			found = true
		}
		_, inner := n.(*syntax.CmdSubst)
		return !inner
	})
	return found
}

// redirection is where a command's two output streams go.
type redirection struct {
	stdoutAway   bool // to a file or to /dev/null
	stdoutHushed bool // to /dev/null
	stderrHushed bool // to /dev/null
	hasInput     bool
}

func redirectionOf(stmt *syntax.Stmt) redirection {
	var d redirection
	for _, r := range stmt.Redirs {
		target, fd := unquote(r.Word.Parts), "1"
		if r.N != nil {
			fd = r.N.Value
		}
		null := target == "/dev/null"
		switch r.Op {
		case syntax.RdrAll, syntax.AppAll:
			d.stdoutAway, d.stdoutHushed, d.stderrHushed = true, null, null
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob:
			switch fd {
			case "1":
				d.stdoutAway, d.stdoutHushed = target != "/dev/stdout" && target != "/dev/stderr", null
			case "2":
				d.stderrHushed = null
			}
		case syntax.DplOut:
			if fd == "2" && target == "1" {
				d.stderrHushed = d.stdoutHushed
			}
		default:
			d.hasInput = true
		}
	}
	return d
}
