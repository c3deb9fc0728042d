package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/text"
)

// counter returns a wrapper, to be put first on PATH, for the program that a test
// command ends with. It adds a line to log for each call that has the command's first
// operand, such as "test" in "go test ./...". Counting from outside leaves the check as
// the user wrote it, and includes runs that the lead does not report. It returns no
// file if the program is not found through PATH.
func counter(test *syntax.File, log string) files {
	var words []string
	syntax.Walk(test, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if ok && len(call.Args) > 0 {
			words = nil
			for _, arg := range call.Args {
				words = append(words, arg.Lit())
			}
		}
		return !ok
	})
	if len(words) == 0 || strings.Contains(words[0], "/") {
		return nil
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil
	}
	pattern := "*"
	if i := slices.IndexFunc(words[1:], func(word string) bool { return word != "" && word[0] != '-' }); i >= 0 {
		pattern = "*" + text.ShellWord(" "+words[1+i]+" ") + "*"
	}
	return files{words[0]: fmt.Sprintf(`#!/bin/sh
case " $* " in %s) [ -n "$REPLAY_COUNTED" ] || echo tested >>%s; export REPLAY_COUNTED=1 ;; esac
exec %s "$@"
`, pattern, text.ShellWord(log), text.ShellWord(program))}
}
