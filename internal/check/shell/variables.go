package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/text"
)

// anyVariable stands for whatever a sourced file or an eval may set.
const anyVariable = "*"

// AssignedIn returns the variables that a script sets, and for each whether its
// value is computed rather than written out.
func AssignedIn(shapes []Shape) map[string]bool {
	assigned := map[string]bool{}
	for _, sh := range shapes {
		for node := range Nodes[syntax.Node](sh.Stmt) {
			switch n := node.(type) {
			case *syntax.Assign:
				if n.Name != nil {
					assigned[n.Name.Value] = assigned[n.Name.Value] || Has[*syntax.CmdSubst](n) || Has[*syntax.ArithmExp](n) || !sh.Prepares()
				}
			case *syntax.WordIter:
				assigned[n.Name.Value] = assigned[n.Name.Value] || Has[*syntax.CmdSubst](n)
			case *syntax.CStyleLoop, *syntax.ArithmCmd, *syntax.LetClause:
				assigned[anyVariable] = true
			}
		}
		for _, c := range sh.Calls {
			switch {
			case c.Is("source . eval"):
				assigned[anyVariable] = true
			case c.Is("read mapfile readarray getopts"), c.Is("printf") && c.HasOption("v", ""):
				for _, name := range c.Operands() {
					assigned[name] = true
				}
			}
		}
	}
	return assigned
}

// UnsetVariables returns the variables that tell the statement's tools what to read
// but that its script does not set. Left empty, they make grep read nothing and
// find nothing.
func (sh Shape) UnsetVariables(assigned map[string]bool) []string {
	if _, declares := sh.Stmt.Cmd.(*syntax.FuncDecl); declares || assigned[anyVariable] {
		return nil
	}
	var names []string
	for _, c := range sh.Calls {
		for _, word := range c.Stmt.Cmd.(*syntax.CallExpr).Args {
			if !c.dependsOn(Unquote(word.Parts)) {
				continue
			}
			for p := range Nodes[*syntax.ParamExp](word) {
				name := ParamName(p)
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
func (c Call) dependsOn(arg string) bool {
	switch c.Role {
	case Printer, Program:
		return false
	case Runner, Setup:
		return strings.Contains(arg, "/") || c.Is("cd")
	case Tester:
		return strings.Contains(arg, "/") || len(c.Args) > 0 && text.OneOf(c.Args[0], "-e -f -d !")
	default:
		return true
	}
}

// ChangedIn returns the variables that stmt assigns or counts with.
func ChangedIn(stmt *syntax.Stmt) []string {
	var names []string
	for a := range Nodes[*syntax.Assign](stmt) {
		if a.Name != nil {
			names = append(names, a.Name.Value)
		}
	}
	for cmd := range Nodes[*syntax.ArithmCmd](stmt) {
		for lit := range Nodes[*syntax.Lit](cmd) {
			if syntax.ValidName(lit.Value) {
				names = append(names, lit.Value)
			}
		}
	}
	return names
}

// Reads reports whether the statement uses a variable.
func (sh Shape) Reads(name string) bool {
	for lit := range Nodes[*syntax.Lit](sh.Stmt) {
		if lit.Value == name {
			return true
		}
	}
	return false
}

// SavedStatus returns the variable in which the statement, as in rc=$?, keeps
// the status of the one before it.
func (sh Shape) SavedStatus() string {
	if sh.Last().Role != Setup || !ReadsStatus(sh.Stmt) {
		return ""
	}
	return cmp.Or(ChangedIn(sh.Stmt)...)
}
