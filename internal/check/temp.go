package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// MoveTemp returns the scripts with the files and folders that they make in /tmp
// moved to dir, whose name must need no quoting. Scripts that run at once then
// do not meet in /tmp. Paths that they only read or search for stay as they are.
func MoveTemp(scripts []Script, dir string) []Script {
	var made []string
	for _, script := range scripts {
		for _, st := range script.Statements {
			if strings.Contains(st.Text, "/tmp/") {
				made = append(made, madeInTemp(shell.ParseStatement(st.Text))...)
			}
		}
	}
	if len(made) == 0 {
		return scripts
	}
	for i, name := range made {
		made[i] = regexp.QuoteMeta(strings.TrimPrefix(name, "/tmp"))
	}
	mention := regexp.MustCompile(`(^|[^\w./}-])/tmp(` + strings.Join(made, "|") + `)($|[^\w.-])`)
	moved := slices.Clone(scripts)
	for i := range moved {
		moved[i].Statements = slices.Clone(moved[i].Statements)
		for j := range moved[i].Statements {
			// Two mentions can share the space between them, so one pass may miss the second.
			st := &moved[i].Statements[j]
			for range 2 {
				st.Text = mention.ReplaceAllString(st.Text, "${1}"+dir+"${2}${3}")
			}
		}
	}
	return moved
}

// madeInTemp returns the paths that stmt creates directly in /tmp, or with their parents.
func madeInTemp(stmt *syntax.Stmt) []string {
	var targets, made []string
	for r := range shell.Nodes[*syntax.Redirect](stmt) {
		if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, r.Op) {
			targets = append(targets, shell.Unquote(r.Word.Parts))
		}
	}
	for _, c := range shell.CallsIn(stmt, nil) {
		switch operands := c.Operands(); {
		case c.Is("mkdir") && c.HasOption("p", "--parents"):
			made = append(made, operands...)
		case c.Is("mkdir tee touch mktemp rm"):
			targets = append(targets, operands...)
		case c.Is("cp mv") && len(operands) > 0:
			targets = append(targets, operands[len(operands)-1])
		case !c.Is("grep egrep fgrep rg ag git"):
			targets = append(targets, outputOptions(c.Args)...)
		}
	}
	made = append(made, slices.DeleteFunc(targets, func(name string) bool { return path.Dir(path.Clean(name)) != "/tmp" })...)
	for i, name := range made {
		made[i] = path.Clean(name)
	}
	return slices.DeleteFunc(made, func(name string) bool { return !strings.HasPrefix(name, "/tmp/") })
}

func outputOptions(args []string) (values []string) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(name, "-") && text.OneOf(strings.TrimLeft(name, "-"), "o out output outDir outdir outfile outputFile coverprofile junitxml junit-xml") {
			values = append(values, value)
		}
	}
	return values
}
