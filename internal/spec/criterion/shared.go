package criterion

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check"
	"lead/internal/spec/md"
	"lead/internal/spec/prose"
	"lead/internal/text"
)

// Shared is what the criteria of one file have in common: commands that they
// cite by name, and shell variables and functions that are defined once for all.
type Shared struct {
	commands map[string]md.Block
	// assignments holds the lines that set each variable, in the file's order.
	assignments map[string][]definition
	// functions holds the definitions of each shell function, likewise.
	functions map[string][]definition
	// shorthands are words that stand for paths, as "`CFG` = `src/config.go`" defines.
	shorthands map[string]bool
}

// definition is the text that sets a variable or declares a function.
type definition struct {
	text string
	line int
}

func countAbove(all []definition, line int) int {
	n, _ := slices.BinarySearchFunc(all, line, func(d definition, line int) int { return d.line - line })
	return n
}

// NewShared collects the variables and functions that doc's fences define, and those that its
// prose defines above the first criterion, as in "`DIR=src/app` below".
func NewShared(doc *md.Doc, firstCriterion int) *Shared {
	s := &Shared{commands: map[string]md.Block{}, assignments: map[string][]definition{}, functions: map[string][]definition{}, shorthands: map[string]bool{}}
	for _, b := range doc.Blocks {
		switch {
		case b.Kind == md.Code && b.IsShell():
			s.define(b.Text, b.Line)
			for i, line := range strings.Split(b.Text, "\n") {
				s.assign(line, b.Line+i)
			}
		case b.Kind != md.Code && b.Line < firstCriterion:
			for _, span := range md.Spans(b.Text) {
				s.assign(span.Code, b.Line)
				s.define(span.Code, b.Line)
				if strings.HasPrefix(b.Text[span.End:], " = `") && span.Code == strings.ToUpper(variableName(span.Code)) && strings.Contains(b.Text[span.End:], "/") {
					s.shorthands[span.Code] = true
				}
			}
		}
	}
	return s
}

// Name makes a fence citable, as in "Run CMD-008".
func (s *Shared) Name(id string, fence md.Block) {
	if _, taken := s.commands[id]; !taken {
		s.commands[id] = fence
	}
}

func (s *Shared) command(id string) (md.Block, bool) {
	if s == nil {
		return md.Block{}, false
	}
	fence, ok := s.commands[id]
	return fence, ok
}

// shorthand returns the first word of source that only stands for a path.
func (s *Shared) shorthand(source string) string {
	if s == nil || len(s.shorthands) == 0 {
		return ""
	}
	for word := range strings.FieldsSeq(source) {
		if s.shorthands[path.Base(word)] {
			return word
		}
	}
	return ""
}

// constant matches a variable set to fixed text. A computed value may depend on
// the commands around it, and so is not carried to another script.
var constant = text.Pattern(`^(?:export )?(\w+)=(?:'[^']*'|"[^"$\x60]*"|[\w./@:,+-]+)(?:\s+#.*)?$`)

func (s *Shared) assign(text string, line int) {
	if !isAssignment(text) {
		return
	}
	match := constant().FindStringSubmatch(text)
	if match != nil && !slices.Contains([]string{"HOME", "PATH", "PWD", "TMPDIR", "PORT", "USER"}, match[1]) && !strings.HasPrefix(match[1], "LEAD_") {
		text, _, _ = strings.Cut(text, " #")
		s.assignments[match[1]] = append(s.assignments[match[1]], definition{text, line})
	}
}

func isAssignment(line string) bool {
	name, _, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	return ok && name != "" && name == variableName(name)
}

func variableName(s string) string {
	return s[:len(s)-len(strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))]
}

// variables returns the assignments that the script at a line relies on but
// does not hold.
func (s *Shared) variables(source string, line int) []string {
	if s == nil || len(s.assignments) == 0 {
		return nil
	}
	var needed []string
	seen := map[string]bool{}
	for _, use := range strings.Split(source, "$")[1:] {
		name := variableName(strings.TrimPrefix(use, "{"))
		if seen[name] {
			continue
		}
		seen[name] = true
		set := s.assignments[name]
		above := countAbove(set, line)
		if above > 0 && !strings.Contains(source, name+"=") && !strings.Contains(source, "for "+name+" ") {
			needed = append(needed, set[above-1].text)
		}
	}
	return needed
}

// define records the functions that a fence at a line defines.
func (s *Shared) define(source string, line int) {
	if !md.Holds(source, "()", "function ") {
		return
	}
	script, _ := check.Parse(source)
	for i, sh := range script.Shapes() {
		if decl, ok := sh.Stmt.Cmd.(*syntax.FuncDecl); ok {
			s.functions[decl.Name.Value] = append(s.functions[decl.Name.Value], definition{script.Statements[i].Text, line})
		}
	}
}

// functionsFor returns the definitions that the script at a line calls, directly
// or through another, but does not hold. Each is the nearest one above the
// script, or else the first, since helpers are also kept in an appendix.
func (s *Shared) functionsFor(source string, line int) []string {
	if s == nil || len(s.functions) == 0 {
		return nil
	}
	var needed []string
	for {
		script, _ := prose.Parse(strings.Join(append(slices.Clone(needed), source), "\n"))
		before := len(needed)
		for _, name := range script.Programs() {
			// A criterion's own stand-in for a tool must not replace the tool for the others.
			if defined := s.functions[name]; len(defined) > 0 && !check.IsStandardTool(name) && !check.IsProjectTool(name) {
				needed = append(needed, defined[max(0, countAbove(defined, line)-1)].text)
			}
		}
		if len(needed) == before {
			return needed
		}
	}
}
