package check

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// placeholder returns the first blank that a reader was meant to fill in. file
// is nil if source does not parse, as "cat <file>" does not.
func placeholder(source string, file *syntax.File) string {
	if file == nil {
		return angled().FindString(source)
	}
	// "git diff <base>..HEAD" parses, as two redirections.
	for r := range nodes[*syntax.Redirect](file) {
		if at := offset(r.OpPos); r.Op == syntax.RdrIn && at < len(source) {
			line, _, _ := strings.Cut(source[at:], "\n")
			if hole := angled().FindString(line); hole != "" && strings.HasPrefix(line, hole) && !strings.HasSuffix(hole, " 2>") {
				return hole
			}
		}
	}
	for c := range nodes[*syntax.CallExpr](file) {
		for _, word := range c.Args {
			if lit := word.Lit(); mayBeBlank(lit) && blank().MatchString(lit) && !oneOf(c.Args[0].Lit(), "echo printf") {
				return lit
			}
		}
	}
	return ""
}

func mayBeBlank(word string) bool {
	return strings.ContainsAny(word, "{…") || strings.Contains(word, "...") || strings.Contains(word, "path/")
}

// sentence returns the first word of a line of prose that happens to parse as a command.
func sentence(file *syntax.File) string {
	declared := map[string]bool{}
	for decl := range nodes[*syntax.FuncDecl](file) {
		if decl.Name == nil {
			return "()"
		}
		declared[decl.Name.Value] = true
	}
	for c := range nodes[*syntax.CallExpr](file) {
		if len(c.Args) == 0 {
			continue
		}
		if word := c.Args[0].Lit(); !declared[word] && !isProgramName(word) && proseWord().MatchString(word) {
			return word
		}
	}
	return ""
}

var (
	proseWord = lazyPattern(`^(Given|When|Then|And|The|Run|Verify|Check|Expected|Output|Result)\b:?$`, `^[\p{Hangul}→✓✗][^/]*$`, `^(-+|\d+\.)$`)
	angled    = lazyPattern(`<\pL([\pL\d _./:,+-]*[\pL\d.])?>`)
	blank     = lazyPattern(`^\.\.\.$`, `…`, `^\.\.\./`, `/\.\.\./`, `\{\{?[A-Za-z_][\w-]*\}`, `(^|/)path/to/`)
)

// Runnable reports whether an inline code span is a whole command, rather than
// a name, a path, a slash command, a tool without operands or a template.
func Runnable(span string) bool {
	span = strings.TrimPrefix(strings.TrimSpace(span), "$ ")
	if !strings.Contains(span, " ") && !isScriptPath(span) && !oneOf(span, "pytest make tox jest vitest") {
		return false
	}
	script, _, err := parseStatements(span)
	if err != nil {
		return false
	}
	shapes := script.shapes()
	acts := false
	for _, sh := range shapes {
		if sh.stages[0].awaitsInput() || sh.callsAny(call.incomplete) {
			return false
		}
		acts = acts || has[*syntax.TestClause](sh.stmt) && strings.ContainsAny(span, "$-") || sh.callsAny(call.recognised)
	}
	first := shapes[0].stages[0]
	return acts && (first.name == "" || first.recognised() || first.role == setup || first.role == speaker || len(shapes[0].stages) > 1 && isProgramName(first.name))
}

func isScriptPath(word string) bool {
	return strings.HasPrefix(word, "./") && !strings.HasSuffix(word, "/") && !strings.Contains(word, "...") &&
		(strings.HasSuffix(word, ".sh") || strings.HasPrefix(word, "./bin/"))
}

func isProgramName(word string) bool {
	return word != "" && unicode.IsLower(rune(word[0])) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// recognised reports whether c is surely a command, and not words that parse as one.
func (c call) recognised() bool {
	switch {
	case c.role == setup || c.role == speaker:
		return false
	case c.is("type command hash file which test"):
		return len(c.args) > 0 && (strings.HasPrefix(c.args[0], "-") || c.is("test") && len(c.args) > 2 || c.is("which") && len(c.args) == 1)
	case c.role != program, len(c.wrappers) > 0:
		return true
	case strings.HasPrefix(c.name, "./"), strings.HasSuffix(c.name, ".sh"), strings.HasPrefix(c.name, "bin/"):
		return true
	case c.is("go"):
		return oneOf(c.verb(), "run fmt version")
	}
	if c.is("git gh npm pnpm yarn bun deno node python python3 ruby perl php bash sh zsh cargo dotnet java curl wget docker kubectl sqlite3 psql uv pip") {
		return true
	}
	// Any other program is known by its options.
	return isProgramName(c.name) && strings.Contains(" "+strings.Join(c.args, " "), " --")
}

// incomplete reports whether c lacks an operand that it cannot do without.
func (c call) incomplete() bool {
	operands := len(c.operands())
	switch {
	case c.is("grep egrep rg"):
		return operands == 0 && !c.option("ef", "--regexp --version")
	case c.is("diff cmp"):
		return operands < 2
	case c.is("make just"):
		return operands > 2 && !strings.Contains(strings.Join(c.args, ""), "=")
	case c.is("test"):
		return len(c.args) == 1 && strings.HasPrefix(c.args[0], "-")
	case c.is("go"):
		last := ""
		if len(c.args) > 0 {
			last = c.args[len(c.args)-1]
		}
		return len(c.args) < 2 && c.verb() != "version" || oneOf(last, "-run -bench -tags -list")
	case c.is("git") && len(c.args) == 1:
		return c.stmt.Pos().Col() == 1 && c.args[0] != "--version"
	case c.is("bash sh python python3 node find"):
		return operands == 0 && !c.hasInput && !c.option("", "--version --test") && c.stmt.Pos().Col() == 1
	}
	return false
}

// FromTableCell undoes the escaping of "|" in a code span of a Markdown table.
// Outside quotes "\|" is a pipe, and in most patterns it is "|"; but in a basic
// regular expression, as grep and sed take by default, the backslash is what
// makes it an alternation, and stays.
func FromTableCell(span string) string {
	if !strings.Contains(span, `\|`) {
		return span
	}
	plain := strings.ReplaceAll(span, `\|`, "|")
	file, err := parseShell(plain)
	if err != nil {
		return plain
	}
	keeps := make([]bool, len(plain))
	for stmt := range nodes[*syntax.Stmt](file) {
		c := callOf(stmt, nil)
		expr, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok {
			continue
		}
		// Inner commands come later, and overrule the one that holds them.
		for i := offset(expr.Pos()); i < min(offset(expr.End()), len(plain)); i++ {
			keeps[i] = false
		}
		for _, word := range expr.Args {
			if c.takesBasicPattern() && !has[*syntax.CmdSubst](word) && !has[*syntax.ProcSubst](word) {
				for i := offset(word.Pos()); i < min(offset(word.End()), len(plain)); i++ {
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

func (c call) takesBasicPattern() bool {
	if c.is("sed") {
		return !c.option("Er", "--regexp-extended")
	}
	return (c.is("grep zgrep") || c.is("git") && oneOf(c.verb(), "grep log")) && !c.option("EPF", "--extended-regexp --perl-regexp --fixed-strings")
}
