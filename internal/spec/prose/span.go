package prose

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// firstProseWord returns the first word of a line of prose that happens to parse as a command.
func firstProseWord(file *syntax.File) string {
	declared := map[string]bool{}
	for decl := range shell.Nodes[*syntax.FuncDecl](file) {
		declared[decl.Name.Value] = true
	}
	for c := range shell.Nodes[*syntax.CallExpr](file) {
		if len(c.Args) == 0 {
			continue
		}
		if len(c.Args) > 1 && shell.Has[*syntax.CmdSubst](c.Args[0]) && text.OneOf(c.Args[1].Lit(), "== = != ≥ ≤ → -eq -ge -gt -le -lt") {
			return "$(…) " + c.Args[1].Lit()
		}
		if word := c.Args[0].Lit(); !declared[word] && !shell.IsProgramName(word) && proseWord().MatchString(word) {
			return word
		}
	}
	return ""
}

var proseWord = text.Pattern(`(?m)^(Given|When|Then|And|The|Run|Verify|Check|Expected|Output|Result)\b:?$|^[^[:ascii:]][^/]*$|\w/$|^(-+|\d+\.)$`)

// Runnable reports whether an inline code span is a whole command, rather than
// a name, a path, a slash command, a tool without operands or a template.
func Runnable(span string) bool {
	span = strings.TrimPrefix(strings.TrimSpace(span), "$ ")
	if !strings.Contains(span, " ") && !isScriptPath(span) && !text.OneOf(span, "pytest make tox jest vitest") {
		return false
	}
	d, err := draftOf(span)
	if err != nil {
		return false
	}
	shapes := d.Shapes
	acts := false
	for _, sh := range shapes {
		if sh.Stages[0].AwaitsInput() || sh.CallsAny(incomplete) {
			return false
		}
		acts = acts || shell.Has[*syntax.TestClause](sh.Stmt) && strings.ContainsAny(span, "$-") || sh.CallsAny(recognised)
	}
	first := shapes[0].Stages[0]
	return acts && (first.Name == "" || recognised(first) || first.Role == shell.Setup || first.Role == shell.Printer || len(shapes[0].Stages) > 1 && shell.IsProgramName(first.Name))
}

func isScriptPath(word string) bool {
	return strings.HasPrefix(word, "./") && !strings.HasSuffix(word, "/") && !strings.Contains(word, "...") &&
		(strings.HasSuffix(word, ".sh") || strings.HasPrefix(word, "./bin/"))
}

func isOperator(word string) bool { return strings.IndexAny(word, "-=!<>") == 0 }

// recognised reports whether c is surely a command, and not words that parse as one.
func recognised(c shell.Call) bool {
	switch {
	case c.Role == shell.Setup || c.Role == shell.Printer:
		return false
	case c.Is("type command hash file which test"):
		return len(c.Args) > 0 && (strings.HasPrefix(c.Args[0], "-") || c.Is("test") && len(c.Args) > 2 && slices.ContainsFunc(c.Args, isOperator) || c.Is("which") && len(c.Args) == 1)
	case c.Role != shell.Program, len(c.Wrappers) > 0:
		return true
	case strings.HasPrefix(c.Name, "./"), strings.HasSuffix(c.Name, ".sh"), strings.HasPrefix(c.Name, "bin/"):
		return true
	case c.Is("go"):
		return text.OneOf(c.Subcommand(), "run fmt version")
	}
	if c.Is("git gh npm pnpm yarn bun deno node python python3 ruby perl php bash sh zsh cargo dotnet java curl wget docker kubectl sqlite3 psql uv pip") {
		return true
	}
	// Any other program is known by its options.
	return shell.IsProgramName(c.Name) && strings.Contains(" "+strings.Join(c.Args, " "), " --")
}

// incomplete reports whether c lacks an operand that it cannot do without.
func incomplete(c shell.Call) bool {
	operands := len(c.Operands())
	switch {
	case c.Is("grep egrep rg"):
		return operands == 0 && !c.HasOption("ef", "--regexp --version")
	case c.Is("diff cmp"):
		return operands < 2
	case c.Is("make just"):
		return operands > 2 && !strings.Contains(strings.Join(c.Args, ""), "=")
	case c.Is("test"):
		return len(c.Args) == 1 && strings.HasPrefix(c.Args[0], "-")
	case c.Is("go"):
		last := ""
		if len(c.Args) > 0 {
			last = c.Args[len(c.Args)-1]
		}
		return len(c.Args) < 2 && c.Subcommand() != "version" || text.OneOf(last, "-run -bench -tags -list")
	case c.Is("git") && len(c.Args) == 1:
		return c.Stmt.Pos().Col() == 1 && c.Args[0] != "--version"
	case c.Is("bash sh python python3 node find"):
		return operands == 0 && !c.HasInput && !c.HasOption("", "--version --test") && c.Stmt.Pos().Col() == 1
	}
	return false
}
