package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
)

// Inputs returns words among which is every path that the script can read. That
// is known only if it hands literal names to programs that open nothing else.
func (s Script) Inputs() (words []string, known bool) {
	for _, statement := range s.Statements {
		stmt := shell.ParseStatement(statement.Text)
		for node := range shell.Nodes[syntax.Node](stmt) {
			switch node := node.(type) {
			case *syntax.Word:
				if slices.ContainsFunc(node.Parts, expands) {
					return nil, false
				}
				words = append(words, path.Clean(shell.Unquote(node.Parts)))
			case *syntax.CallExpr:
				if !opensOnlyOperands(shell.CallOf(&syntax.Stmt{Cmd: node}, nil)) {
					return nil, false
				}
			case *syntax.ParamExp, *syntax.Assign, *syntax.FuncDecl:
				return nil, false
			}
		}
	}
	return words, true
}

func expands(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value != "[" && !shell.IsLiteral(part.Value)
	case *syntax.SglQuoted:
		return part.Dollar
	case *syntax.DblQuoted:
		return slices.ContainsFunc(part.Parts, func(inner syntax.WordPart) bool { _, plain := inner.(*syntax.Lit); return !plain })
	}
	return true
}

func opensOnlyOperands(c shell.Call) bool {
	// These letters search folders, or name a file within the option.
	reachesFurther := func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "rRdf=") }
	return len(c.Wrappers) == 0 && (c.Is("test [ echo true false") ||
		c.Is("grep egrep fgrep cat head tail wc cmp") && !slices.ContainsFunc(c.Args, reachesFurther))
}
