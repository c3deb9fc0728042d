package prose

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// FromTableCell undoes the escaping of "|" in a code span of a Markdown table.
// Outside quotes "\|" is a pipe, and in most patterns it is "|"; but in a basic
// regular expression, as grep and sed take by default, the backslash is what
// makes it an alternation, and stays.
func FromTableCell(span string) string {
	if !strings.Contains(span, `\|`) {
		return span
	}
	plain := strings.ReplaceAll(span, `\|`, "|")
	file, err := shell.Parse(plain)
	if err != nil {
		return plain
	}
	keeps := make([]bool, len(plain))
	for stmt := range shell.Nodes[*syntax.Stmt](file) {
		c := shell.CallOf(stmt, nil)
		expr, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok {
			continue
		}
		// Inner commands come later, and overrule the one that holds them.
		for i := shell.Offset(expr.Pos()); i < min(shell.Offset(expr.End()), len(plain)); i++ {
			keeps[i] = false
		}
		for _, word := range expr.Args {
			if takesBasicPattern(c) && !shell.Has[*syntax.CmdSubst](word) && !shell.Has[*syntax.ProcSubst](word) {
				for i := shell.Offset(word.Pos()); i < min(shell.Offset(word.End()), len(plain)); i++ {
					keeps[i] = true
				}
			}
		}
	}
	var b strings.Builder
	at := 0
	for i, part := range strings.Split(span, `\|`) {
		if i > 0 {
			// A bar at either end of a pattern is a table's own: as an
			// alternation it would match every line. And in "\\|" the
			// backslash that the pattern needs is there already.
			if keeps[at] && !strings.ContainsAny(plain[at-1:at], `'"^\`) && !strings.ContainsAny(plain[at+1:min(at+2, len(plain))], `'"`) {
				b.WriteByte('\\')
			}
			b.WriteByte('|')
			at++
		}
		b.WriteString(part)
		at += len(part)
	}
	return b.String()
}

func takesBasicPattern(c shell.Call) bool {
	if c.Is("sed") {
		return !c.HasOption("Er", "--regexp-extended")
	}
	return (c.Is("grep zgrep") || c.Is("git") && text.OneOf(c.Subcommand(), "grep log")) && !c.HasOption("EPF", "--extended-regexp --perl-regexp --fixed-strings")
}
