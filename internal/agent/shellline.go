package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"lead/internal/agent/guard"
	"lead/internal/problem"
	"lead/internal/text"
)

// ShellLine is a program that the user gave as a line of shell.
type ShellLine struct {
	text string
	// program is the word that the line begins with, if that is plain to see.
	program string
	// starts is the agent programs that it names.
	starts []string
}

// ParseShellLine reads the value of --agent-command.
func ParseShellLine(line string) (ShellLine, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return ShellLine{}, problem.Input("the agent command is not valid shell: %w", err).Fix("check the quotes of --agent-command, or of agent_command in lead.yaml")
	}
	if len(file.Stmts) == 0 {
		return ShellLine{}, problem.Input("the agent command is empty").Fix("pass a program: --agent-command './my-agent'")
	}
	var s ShellLine
	var copied uint
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		for _, word := range call.Args {
			value, from, to := literal(word), word.Pos().Offset(), word.End().Offset()
			s.starts = append(s.starts, agentsNamed(value)...)
			if from >= copied && inUsersHome(line[from:to], value) {
				s.text, copied = s.text+line[copied:from]+text.ShellWord(value), to
			}
		}
	}
	s.text += line[copied:]
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(call.Assigns) == 0 {
		s.program = literal(call.Args[0])
	}
	return s, nil
}

func agentsNamed(words string) []string {
	return slices.DeleteFunc(strings.Fields(words), func(name string) bool { return name == "lead" || !slices.Contains(guard.Programs(), name) })
}

// inUsersHome reports whether a word such as ~/bin/agent names one of the user's
// files. It has to be spelt out, because an agent has a home of its own.
func inUsersHome(source, value string) bool {
	info, err := os.Stat(value)
	return err == nil && info.Mode().IsRegular() && (strings.HasPrefix(source, "~/") || strings.Contains(source, "$HOME") || strings.Contains(source, "${HOME}"))
}

// literal is the word's value, or empty if only running the line would tell.
func literal(word *syntax.Word) string {
	fields, _ := expand.Fields(&expand.Config{Env: expand.ListEnviron(os.Environ()...), NoUnset: true}, word)
	if len(fields) != 1 {
		return ""
	}
	return fields[0]
}

// Find reports a line whose program is nowhere to be found.
func (s ShellLine) Find(root string) error {
	program := s.program
	if program == "" || interp.IsBuiltin(program) {
		return nil
	}
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(root, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return problem.Input("the agent command cannot be started: %w", err).Fix("give --agent-command a program that is on PATH, or the full path of an executable file")
	}
	return nil
}

// Process returns the line as a process that gets the user's model keys, and
// may start the agent programs that the line names.
func (s ShellLine) Process() Process {
	return Process{Args: []string{"bash", "-c", s.text, "agent-command"}, Env: ModelKeys().List(), Starts: s.starts}
}

// NotStarted is the error for a line whose shell found nothing to run, or nil.
func (s ShellLine) NotStarted(exit Exit) error {
	const notExecutable, notFound = 126, 127
	if exit.Cancelled || exit.Status != notExecutable && exit.Status != notFound {
		return nil
	}
	return problem.Input("the agent command could not be started: %s", exit).
		Fix("it runs in a worktree, which holds committed files only: commit the program, or give --agent-command its full path")
}
