package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/text"
)

// OnlyReacts reports whether stmt only comments on, or acts on, the result of the
// command before it.
func OnlyReacts(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		return onlyReact(cmd.Stmts)
	case *syntax.Subshell:
		return onlyReact(cmd.Stmts)
	case *syntax.BinaryCmd:
		return !IsPipe(cmd) && OnlyReacts(cmd.X) && OnlyReacts(cmd.Y)
	}
	c := CallOf(stmt, nil)
	return c.Is("echo printf true : false exit return break continue") || c.Name == "" && c.Role == Setup && !Has[*syntax.CmdSubst](stmt)
}

func onlyReact(stmts []*syntax.Stmt) bool {
	if n := len(stmts) - 1; n > 0 && CallOf(stmts[n], nil).Name != "" && Aborts(stmts[n]) {
		return true
	}
	return !slices.ContainsFunc(stmts, func(s *syntax.Stmt) bool { return !OnlyReacts(s) })
}

// Masks reports whether list turns a failure on its left into a success, as
// "|| true" and "|| cat log" do. "test -d d || mkdir d" has no failure to hide.
func Masks(list *syntax.BinaryCmd) bool {
	if list.Op != syntax.OrStmt || Aborts(list.Y) {
		return false
	}
	left, right := CallOf(list.X, nil).Role, CallOf(list.Y, nil).Role
	return OnlyReacts(list.Y) || left != right && (right == Filter || right == Lister || right == Setup && left != Tester)
}

// Aborts reports whether stmt can end with a failing status on purpose.
func Aborts(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(CallsIn(stmt, nil), func(c Call) bool {
		return c.Is("false") || c.Is("exit return") && c.Subcommand() != "0"
	})
}

// messagesIn finds the echo commands that run on a condition, other than those
// that explain a failing exit.
func messagesIn(stmt *syntax.Stmt, conditional bool) []Call {
	var messages []Call
	within := func(conditional bool, stmts ...*syntax.Stmt) {
		if conditional && len(stmts) > 0 && OnlyReacts(stmts[len(stmts)-1]) && Aborts(stmts[len(stmts)-1]) {
			return
		}
		for _, s := range stmts {
			messages = append(messages, messagesIn(s, conditional)...)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		c := CallOf(stmt, nil)
		if conditional && c.Role == Printer && !c.StdoutAway {
			return []Call{c}
		}
	case *syntax.BinaryCmd:
		if IsPipe(cmd) {
			within(false, cmd.Y)
		} else {
			within(conditional && OnlyReacts(cmd.X), cmd.X)
			within(OnlyReacts(cmd.Y), cmd.Y)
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
	return messages
}

// Outcome is what an echo says of the check that it reports on.
type Outcome int

const (
	NoOutcome Outcome = iota
	SaysPass
	SaysFail
)

// OutcomeOf reads the message of an echo.
func OutcomeOf(c Call) Outcome { return OutcomeOfText(strings.Join(c.Operands(), " ")) }

// OutcomeOfText reads a verdict from a message. Words such as "found" and "absent"
// have none: either may be what the SPEC wants.
func OutcomeOfText(said string) Outcome {
	words := strings.FieldsFunc(strings.ReplaceAll(said, `\n`, " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.Is(unicode.So, r) && r != '$'
	})
	words = slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "$") })
	found := NoOutcome
	for i, word := range words {
		lower := strings.ToLower(word)
		if text.OneOf(lower, "no not expected correctly") && found == NoOutcome || text.Mentions(said, "as expected") && outcomeOfWord(lower) == SaysFail {
			return NoOutcome
		}
		// "error handling is present" is not a verdict; "ERROR", "error: x" and "build failed" are.
		labels := i == 0 && (len(words) == 1 || strings.Contains(said, word+":"))
		concludes := i == len(words)-1 && text.OneOf(lower, "ok pass passed fail failed")
		switch t := outcomeOfWord(lower); {
		case t == NoOutcome || word != strings.ToUpper(word) && !labels && !concludes:
		case i == 0:
			return t
		case found != NoOutcome && found != t:
			return NoOutcome
		default:
			found = t
		}
	}
	return found
}

func outcomeOfWord(word string) Outcome {
	switch {
	case text.OneOf(word, "pass passed ok success 통과 성공 ✓ ✔ ✅"):
		return SaysPass
	case text.OneOf(word, "fail failed failure error bad violation mismatch drift unexpected 실패 위반 ✗ ✘ ❌"):
		return SaysFail
	}
	return NoOutcome
}
