package check

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// anyVariable stands for whatever a sourced file or an eval may set.
const anyVariable = "*"

// assignedIn returns the variables that a script sets, and for each whether its
// value is computed rather than written out.
func assignedIn(shapes []shape) map[string]bool {
	assigned := map[string]bool{}
	for _, sh := range shapes {
		for node := range nodes[syntax.Node](sh.stmt) {
			switch n := node.(type) {
			case *syntax.Assign:
				if n.Name != nil {
					assigned[n.Name.Value] = assigned[n.Name.Value] || has[*syntax.CmdSubst](n) || has[*syntax.ArithmExp](n) || !sh.prepares()
				}
			case *syntax.WordIter:
				assigned[n.Name.Value] = assigned[n.Name.Value] || has[*syntax.CmdSubst](n)
			case *syntax.CStyleLoop, *syntax.ArithmCmd, *syntax.LetClause:
				assigned[anyVariable] = true
			}
		}
		for _, c := range sh.calls {
			switch {
			case c.is("source . eval"):
				assigned[anyVariable] = true
			case c.is("read mapfile readarray getopts"), c.is("printf") && c.option("v", ""):
				for _, name := range c.operands() {
					assigned[name] = true
				}
			}
		}
	}
	return assigned
}

// borrowed returns the variables that tell the statement's tools what to read
// but that its script does not set. Left empty, they make grep read nothing and
// find nothing.
func (sh shape) borrowed(assigned map[string]bool) []string {
	if _, declares := sh.stmt.Cmd.(*syntax.FuncDecl); declares || assigned[anyVariable] {
		return nil
	}
	var names []string
	for _, c := range sh.calls {
		for _, word := range c.stmt.Cmd.(*syntax.CallExpr).Args {
			if !c.dependsOn(unquote(word.Parts)) {
				continue
			}
			for p := range nodes[*syntax.ParamExp](word) {
				name := paramName(p)
				_, set := assigned[name]
				if !set && p.Exp == nil && syntax.ValidName(name) && name != "REPLY" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// dependsOn reports whether c would do something else if an argument were cut short.
// A program's or a runner's may be optional, as in "go test $FLAGS".
func (c call) dependsOn(arg string) bool {
	switch c.role {
	case speaker, program:
		return false
	case runner, setup:
		return strings.Contains(arg, "/") || c.is("cd")
	case tester:
		return strings.Contains(arg, "/") || len(c.args) > 0 && oneOf(c.args[0], "-e -f -d !")
	default:
		return true
	}
}

// changedIn returns the variables that stmt assigns or counts with.
func changedIn(stmt *syntax.Stmt) []string {
	var names []string
	for a := range nodes[*syntax.Assign](stmt) {
		if a.Name != nil {
			names = append(names, a.Name.Value)
		}
	}
	for cmd := range nodes[*syntax.ArithmCmd](stmt) {
		for lit := range nodes[*syntax.Lit](cmd) {
			if syntax.ValidName(lit.Value) {
				names = append(names, lit.Value)
			}
		}
	}
	return names
}

// reads reports whether the statement uses a variable.
func (sh shape) reads(name string) bool {
	for lit := range nodes[*syntax.Lit](sh.stmt) {
		if lit.Value == name {
			return true
		}
	}
	return false
}

// savedStatus returns the variable in which the statement, as in rc=$?, keeps
// the status of the one before it.
func (sh shape) savedStatus() string {
	if sh.last().role != setup || !readsStatus(sh.stmt) {
		return ""
	}
	return cmp.Or(changedIn(sh.stmt)...)
}
