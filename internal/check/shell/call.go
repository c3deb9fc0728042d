package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/text"
)

// Call is one simple command, seen through wrappers such as env and timeout.
type Call struct {
	Name     string
	Args     []string
	Wrappers []string
	Role     Role
	Stmt     *syntax.Stmt
	redirection
}

// Functions holds a script's own functions by name.
type Functions map[string]function

type function struct {
	role     Role // of the command that decides its status
	messages []Call
}

// CallOf reads stmt as a simple command. Anything else has no name, and the
// role that its syntax gives it.
func CallOf(stmt *syntax.Stmt, defined Functions) Call {
	c := Call{Stmt: stmt, Role: Compound, redirection: redirectionOf(stmt)}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause:
		c.Role = Tester
	case *syntax.ArithmCmd:
		if c.Role = Tester; changesVariable(cmd) {
			c.Role = Setup
		}
	case nil, *syntax.DeclClause, *syntax.FuncDecl, *syntax.LetClause:
		c.Role = Setup
	case *syntax.CallExpr:
		words := make([]string, 0, len(cmd.Args))
		for _, w := range cmd.Args {
			words = append(words, Unquote(w.Parts))
		}
		if words, c.Wrappers = unwrap(words); len(words) == 0 {
			c.Role = Setup
			break
		}
		c.Name, c.Args = strings.TrimPrefix(words[0], `\`), words[1:]
		if dir, base := path.Split(c.Name); dir == "/bin/" || dir == "/usr/bin/" || dir == "/usr/local/bin/" {
			c.Name = base
		}
		c.Role = roleOf(c)
		if body, ok := defined[c.Name]; ok {
			if c.Role = Program; body.role.Answers() || body.role == Runner {
				c.Role = body.role
			}
		}
	}
	return c
}

func changesVariable(cmd *syntax.ArithmCmd) bool {
	for op := range Nodes[*syntax.UnaryArithm](cmd) {
		if op.Op == syntax.Inc || op.Op == syntax.Dec {
			return true
		}
	}
	op, ok := cmd.X.(*syntax.BinaryArithm)
	return ok && (op.Op == syntax.Assgn || op.Op == syntax.AddAssgn || op.Op == syntax.SubAssgn)
}

// unwrap strips the programs that only start another.
func unwrap(words []string) (inner, wrappers []string) {
	for len(words) > 1 {
		rest, valued := words[1:], ""
		switch words[0] {
		case "env":
			valued = "-u -C"
		case "timeout":
			valued = "-k -s"
		case "xargs":
			valued = "-I -n -P -L -d"
		case "nice", "sudo", "npx", "bunx":
			valued = "-n -u -p"
		case "nohup", "exec", "builtin", "stdbuf":
		case "command":
			if strings.HasPrefix(words[1], "-") {
				return words, wrappers
			}
		case "uv", "poetry", "pipenv", "bundle", "pnpm":
			if words[1] != "exec" && (words[1] != "run" || words[0] == "pnpm") {
				return words, wrappers
			}
			rest = words[2:]
		default:
			return words, wrappers
		}
		for len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || strings.Contains(rest[0], "=")) {
			if text.OneOf(rest[0], valued) && len(rest) > 1 {
				rest = rest[1:]
			}
			rest = rest[1:]
		}
		if words[0] == "timeout" && len(rest) > 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			break
		}
		words, wrappers = rest, append(wrappers, words[0])
	}
	return words, wrappers
}

// Is reports whether c calls one of the programs in a list separated by spaces.
func (c Call) Is(names string) bool { return text.OneOf(c.Name, names) }

// WrappedBy reports whether c is started through a program such as xargs or timeout.
func (c Call) WrappedBy(wrapper string) bool { return slices.Contains(c.Wrappers, wrapper) }

// valuedOptions lists the options of c's program that take the next word.
func (c Call) valuedOptions() string {
	switch c.Name {
	case "grep", "egrep", "fgrep":
		return "-e -f -m -A -B -C --include --exclude --exclude-dir"
	case "rg", "ag":
		return "-e -f -m -A -B -C -g -t -T --glob --type"
	case "git":
		return "-C -c -e"
	case "go", "make":
		return "-C -tags"
	case "head", "tail":
		return "-n -c"
	case "awk", "cut", "sort":
		return "-F -v -d -f -k -t"
	}
	return ""
}

// Operands returns the arguments that are neither options nor their values.
func (c Call) Operands() []string {
	var operands []string
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg == "--":
			return append(operands, c.Args[i+1:]...)
		case text.OneOf(arg, c.valuedOptions()):
			i++
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		}
	}
	return operands
}

// Subcommand returns the first operand, which for git or go is its subcommand.
func (c Call) Subcommand() string {
	if operands := c.Operands(); len(operands) > 0 {
		return operands[0]
	}
	return ""
}

// HasOption reports whether c has one of the one-letter options, alone or in a
// cluster, or one of the long ones.
func (c Call) HasOption(letters, long string) bool {
	for i := 0; i < len(c.Args) && c.Args[i] != "--"; i++ {
		arg := c.Args[i]
		name, _, _ := strings.Cut(arg, "=")
		cluster := len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && !strings.Contains(arg, " ")
		if text.OneOf(name, long) || cluster && strings.ContainsAny(arg[1:], letters) {
			return true
		}
		if text.OneOf(arg, c.valuedOptions()) {
			i++
		}
	}
	return false
}

// Files returns the files and folders that a searching or filtering tool reads.
func (c Call) Files() []string {
	operands := c.Operands()
	if len(operands) > 0 && c.Is("grep egrep fgrep rg ag sed awk jq yq") && (c.Is("jq yq") || !c.HasOption("ef", "--regexp --file")) {
		return operands[1:]
	}
	return operands
}

// CallsIn returns every named command under root.
func CallsIn(root syntax.Node, defined Functions) []Call {
	var calls []Call
	for stmt := range Nodes[*syntax.Stmt](root) {
		if c := CallOf(stmt, defined); c.Name != "" {
			calls = append(calls, c)
		}
	}
	return calls
}

// IsLiteral reports whether the shell would leave an unquoted word as it is.
func IsLiteral(word string) bool { return word != "" && !strings.ContainsAny(word, "$*?[{~\\\n") }

// IsPath reports whether a word looks like the name of a file.
func IsPath(word string) bool {
	ext := path.Ext(word)
	return !strings.ContainsAny(word, " \n") && !strings.Contains(word, "://") && !strings.Contains(word, "..") &&
		(strings.Contains(word, "/") || len(ext) > 1 && len(ext) <= 6 && IsProgramName(ext[1:]))
}

// IsProgramName reports whether a word is spelt as programs are, in lower case.
func IsProgramName(word string) bool {
	return word != "" && unicode.IsLower(rune(word[0])) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
