package agent

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/fileutil"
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
	// words may be the paths of files that it needs, and variables are those that it expands.
	words, variables []string
}

// ParseShellLine reads the value of --agent-command, for the project at root.
func ParseShellLine(root, line string) (ShellLine, error) {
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
		s.noteNeeds(root, node)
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

// noteNeeds records the files and variables that a part of the line names.
func (s *ShellLine) noteNeeds(root string, node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Word:
		// A path may also follow an option, or stand in a line for another shell.
		value := literal(node)
		parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\n=;'\"", r) })
		_, afterOption, _ := strings.Cut(value, "=")
		for _, word := range slices.Compact(append(parts, value, afterOption)) {
			if !filepath.IsAbs(word) {
				// The user's copy of the script counts, since an author can edit the worktree's.
				s.variables = append(s.variables, expandedBy(filepath.Join(root, word))...)
			} else if !slices.Contains(s.words, word) {
				s.words, s.variables = append(s.words, word), append(s.variables, expandedBy(word)...)
			}
		}
	case *syntax.ParamExp:
		if node.Param != nil {
			s.variables = append(s.variables, node.Param.Value)
		}
	}
}

// expandedBy returns the variables that a file expands, if it is a shell script of up to 1 MB.
func expandedBy(path string) (names []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return nil
	}
	source, _ := os.ReadFile(path)
	if fileutil.Shebang(source) == "" && filepath.Ext(path) != ".sh" {
		return nil
	}
	script, err := syntax.NewParser().Parse(bytes.NewReader(source), path)
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(script) {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil {
			names = append(names, expansion.Param.Value)
		}
	}
	return names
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
// the files, variables and agent programs that the line names.
func (s ShellLine) Process() Process {
	return Process{Args: []string{"bash", "-c", s.text, "agent-command"}, Env: ModelKeys().List(), Named: s.words, Variables: s.variables, Starts: s.starts}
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
