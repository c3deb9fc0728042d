package check

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// isAside reports whether stmt only comments on, or acts on, the result of the
// command before it.
func isAside(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		return areAside(cmd.Stmts)
	case *syntax.Subshell:
		return areAside(cmd.Stmts)
	case *syntax.BinaryCmd:
		return !isPipe(cmd) && isAside(cmd.X) && isAside(cmd.Y)
	}
	c := callOf(stmt, nil)
	return c.is("echo printf true : false exit return break continue") || c.name == "" && c.role == setup && !has[*syntax.CmdSubst](stmt)
}

func areAside(stmts []*syntax.Stmt) bool {
	if n := len(stmts) - 1; n > 0 && callOf(stmts[n], nil).name != "" && aborts(stmts[n]) {
		return true
	}
	return !slices.ContainsFunc(stmts, func(s *syntax.Stmt) bool { return !isAside(s) })
}

// masks reports whether list turns a failure on its left into a success, as
// "|| true" and "|| cat log" do. "test -d d || mkdir d" has no failure to hide.
func masks(list *syntax.BinaryCmd) bool {
	if list.Op != syntax.OrStmt || aborts(list.Y) {
		return false
	}
	left, right := callOf(list.X, nil).role, callOf(list.Y, nil).role
	return isAside(list.Y) || left != right && (right == filter || right == lister || right == setup && left != tester)
}

// aborts reports whether stmt can end with a failing status on purpose.
func aborts(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(callsIn(stmt, nil), func(c call) bool {
		return c.is("false") || c.is("exit return") && c.verb() != "0"
	})
}

// remarksIn finds the echo commands that run on a condition, other than those
// that explain a failing exit.
func remarksIn(stmt *syntax.Stmt, conditional bool) []call {
	var remarks []call
	within := func(conditional bool, stmts ...*syntax.Stmt) {
		if conditional && len(stmts) > 0 && isAside(stmts[len(stmts)-1]) && aborts(stmts[len(stmts)-1]) {
			return
		}
		for _, s := range stmts {
			remarks = append(remarks, remarksIn(s, conditional)...)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		c := callOf(stmt, nil)
		if conditional && c.role == speaker && !c.stdoutAway {
			return []call{c}
		}
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			within(false, cmd.Y)
		} else {
			within(conditional && isAside(cmd.X), cmd.X)
			within(isAside(cmd.Y), cmd.Y)
		}
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			within(true, branch.Then...)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			within(true, item.Stmts...)
		}
	case *syntax.Block:
		within(conditional, cmd.Stmts...)
	case *syntax.Subshell:
		within(conditional, cmd.Stmts...)
	case *syntax.ForClause:
		within(false, cmd.Do...)
	case *syntax.WhileClause:
		within(false, cmd.Do...)
	}
	return remarks
}

// tone is what an echo says of the check that it reports on.
type tone int

const (
	neutral tone = iota
	good
	bad
)

func toneOf(c call) tone { return toneOfText(strings.Join(c.operands(), " ")) }

// toneOfText reads a verdict from a message. Words such as "found" and "absent"
// have none: either may be what the SPEC wants.
func toneOfText(said string) tone {
	words := strings.FieldsFunc(strings.ReplaceAll(said, `\n`, " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.Is(unicode.So, r) && r != '$'
	})
	words = slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "$") })
	found := neutral
	for i, word := range words {
		lower := strings.ToLower(word)
		if oneOf(lower, "no not expected correctly") && found == neutral || mentions(said, "as expected") && toneOfWord(lower) == bad {
			return neutral
		}
		// "error handling is present" is not a verdict; "ERROR", "error: x" and "build failed" are.
		labels := i == 0 && (len(words) == 1 || strings.Contains(said, word+":"))
		concludes := i == len(words)-1 && oneOf(lower, "ok pass passed fail failed")
		switch t := toneOfWord(lower); {
		case t == neutral || word != strings.ToUpper(word) && !labels && !concludes:
		case i == 0:
			return t
		case found != neutral && found != t:
			return neutral
		default:
			found = t
		}
	}
	return found
}

func toneOfWord(word string) tone {
	switch {
	case oneOf(word, "pass passed ok success 통과 성공 ✓ ✔ ✅"):
		return good
	case oneOf(word, "fail failed failure error bad violation mismatch drift unexpected 실패 위반 ✗ ✘ ❌"):
		return bad
	}
	return neutral
}
