package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Inputs returns words among which is every path that the script can read. That
// is known only if it hands literal names to programs that open nothing else.
func (s Script) Inputs() (words []string, known bool) {
	for _, statement := range s.Statements {
		stmt := parseStatement(statement.Text)
		for node := range nodes[syntax.Node](stmt) {
			switch node := node.(type) {
			case *syntax.Word:
				if slices.ContainsFunc(node.Parts, expands) {
					return nil, false
				}
				words = append(words, path.Clean(unquote(node.Parts)))
			case *syntax.CallExpr:
				if !callOf(&syntax.Stmt{Cmd: node}, nil).opensOnlyOperands() {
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
		return part.Value != "[" && !isLiteral(part.Value)
	case *syntax.SglQuoted:
		return part.Dollar
	case *syntax.DblQuoted:
		return slices.ContainsFunc(part.Parts, func(inner syntax.WordPart) bool { _, plain := inner.(*syntax.Lit); return !plain })
	}
	return true
}

func (c call) opensOnlyOperands() bool {
	// These letters search folders, or name a file within the option.
	reachesFurther := func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "rRdf=") }
	return len(c.wrappers) == 0 && (c.is("test [ echo true false") ||
		c.is("grep egrep fgrep cat head tail wc cmp") && !slices.ContainsFunc(c.args, reachesFurther))
}
