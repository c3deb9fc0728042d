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
)

// ShellLine is a program that the user gave as a line of shell.
type ShellLine struct {
	text string
	// program is the word that the line begins with, if that is plain to see.
	program string
	words   []string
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
	s := ShellLine{text: line}
	for node := range syntax.Preorder(file) {
		if word, ok := node.(*syntax.Word); ok {
			s.words = append(s.words, literal(word))
		}
	}
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(call.Assigns) == 0 {
		s.program = literal(call.Args[0])
	}
	return s, nil
}

// literal is the word's value, or empty if only running the line would tell.
func literal(word *syntax.Word) string {
	value, _ := expand.Literal(&expand.Config{Env: expand.ListEnviron(os.Environ()...), NoUnset: true}, word)
	return value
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
// may read the files and start the agent programs that the line names.
func (s ShellLine) Process() Process {
	p := Process{Args: []string{"bash", "-c", s.text, "agent-command"}, Env: ModelKeys().List()}
	for _, word := range s.words {
		if info, err := os.Stat(word); err == nil && filepath.IsAbs(word) && info.Mode().IsRegular() {
			p.Read = append(p.Read, word)
		}
		for _, name := range strings.Fields(word) {
			if name != "lead" && slices.Contains(guard.Programs(), name) {
				p.Starts = append(p.Starts, name)
			}
		}
	}
	return p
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
