package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one simple command, seen through wrappers such as env and timeout.
type call struct {
	name     string
	args     []string
	wrappers []string
	role     role
	stmt     *syntax.Stmt
	redirection
}

// functions holds a script's own functions by name.
type functions map[string]function

type function struct {
	role    role // of the command that decides its status
	remarks []call
}

// callOf reads stmt as a simple command. Anything else has no name, and the
// role that its syntax gives it.
func callOf(stmt *syntax.Stmt, defined functions) call {
	c := call{stmt: stmt, role: compound, redirection: redirectionOf(stmt)}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause:
		c.role = tester
	case *syntax.ArithmCmd:
		if c.role = tester; changesVariable(cmd) {
			c.role = setup
		}
	case nil, *syntax.DeclClause, *syntax.FuncDecl, *syntax.LetClause:
		c.role = setup
	case *syntax.CallExpr:
		words := make([]string, 0, len(cmd.Args))
		for _, w := range cmd.Args {
			words = append(words, unquote(w.Parts))
		}
		if words, c.wrappers = unwrap(words); len(words) == 0 {
			c.role = setup
			break
		}
		c.name, c.args = strings.TrimPrefix(words[0], `\`), words[1:]
		if dir, base := path.Split(c.name); dir == "/bin/" || dir == "/usr/bin/" || dir == "/usr/local/bin/" {
			c.name = base
		}
		c.role = roleOf(c)
		if body, ok := defined[c.name]; ok {
			if c.role = program; body.role.answers() || body.role == runner {
				c.role = body.role
			}
		}
	}
	return c
}

func changesVariable(cmd *syntax.ArithmCmd) bool {
	for op := range nodes[*syntax.UnaryArithm](cmd) {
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
			if oneOf(rest[0], valued) && len(rest) > 1 {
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

func (c call) is(names string) bool { return oneOf(c.name, names) }

func (c call) through(wrapper string) bool { return slices.Contains(c.wrappers, wrapper) }

// valuedOptions lists the options of c's program that take the next word.
func (c call) valuedOptions() string {
	switch c.name {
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

// operands returns the arguments that are neither options nor their values.
func (c call) operands() []string {
	var operands []string
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case arg == "--":
			return append(operands, c.args[i+1:]...)
		case oneOf(arg, c.valuedOptions()):
			i++
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		}
	}
	return operands
}

// verb returns the subcommand of a program such as git or go.
func (c call) verb() string {
	if operands := c.operands(); len(operands) > 0 {
		return operands[0]
	}
	return ""
}

// option reports whether c has one of the one-letter options, alone or in a
// cluster, or one of the long ones.
func (c call) option(letters, long string) bool {
	for i := 0; i < len(c.args) && c.args[i] != "--"; i++ {
		arg := c.args[i]
		name, _, _ := strings.Cut(arg, "=")
		cluster := len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && !strings.Contains(arg, " ")
		if oneOf(name, long) || cluster && strings.ContainsAny(arg[1:], letters) {
			return true
		}
		if oneOf(arg, c.valuedOptions()) {
			i++
		}
	}
	return false
}

// files returns the files and folders that a searching or filtering tool reads.
func (c call) files() []string {
	operands := c.operands()
	if len(operands) > 0 && c.is("grep egrep fgrep rg ag sed awk jq yq") && (c.is("jq yq") || !c.option("ef", "--regexp --file")) {
		return operands[1:]
	}
	return operands
}

// callsIn returns every named command under root.
func callsIn(root syntax.Node, defined functions) []call {
	var calls []call
	for stmt := range nodes[*syntax.Stmt](root) {
		if c := callOf(stmt, defined); c.name != "" {
			calls = append(calls, c)
		}
	}
	return calls
}

// Calls returns the words of every simple command in the statement, without
// quotes and without wrappers such as env, timeout and npx.
func (st Statement) Calls() [][]string {
	var calls [][]string
	for _, c := range callsIn(parseStatement(st.Text), nil) {
		calls = append(calls, append([]string{c.name}, c.args...))
	}
	return calls
}
