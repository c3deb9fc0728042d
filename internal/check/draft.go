package check

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
)

// Parse reads shell with its expectations in canonical "# expect:" comments.
// Any other comment that starts with "expect" leaves its statement to a reader.
func Parse(source string) (Script, error) {
	d, err := NewDraft(source)
	if err != nil {
		return Script{}, err
	}
	for _, c := range d.Comments {
		if strings.HasPrefix(strings.ToLower(c.Text), "expect") {
			i := max(c.Above, 0)
			d.LeaveUnread(i, c.Text)
			d.Statements[i].SilentOnFailure = true
		}
	}
	return d.Script(), nil
}

// Draft is a script to whose statements expectations can still be added.
type Draft struct {
	Statements []Statement
	Shapes     []shell.Shape
	// Assigned holds the variables that the script sets, and for each whether its value is computed.
	Assigned map[string]bool
	// File, Extents and Comments are set by NewDraft alone. Comments holds those
	// that are not canonical expectations.
	File     *syntax.File
	Extents  []shell.Extent
	Comments []shell.Comment

	script Script
}

// Normalize returns source with Unix line ends and no byte order mark, unless
// it is too large or is not text.
func Normalize(source string) (string, error) {
	if len(source) > maxSourceBytes {
		return "", fmt.Errorf("%w: over %d KiB; move it into a script file", ErrTooLarge, maxSourceBytes>>10)
	}
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	if strings.ContainsAny(source, "\x00\r") {
		return "", fmt.Errorf("%w: it holds control characters", ErrNotShell)
	}
	return source, nil
}

// NewDraft splits source into statements, and gives them their canonical expectations.
func NewDraft(source string) (*Draft, error) {
	source, err := Normalize(source)
	if err != nil {
		return nil, err
	}
	file, err := parseScript(source)
	if err != nil {
		return nil, err
	}
	extents, err := shell.Split(source, file.Stmts)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotShell, err)
	}
	s := Script{Source: source}
	for _, e := range extents {
		s.Statements = append(s.Statements, Statement{Text: source[e.Start:e.End], Line: e.FirstLine})
	}
	if len(file.Stmts) == 1 && extents[0].Start == 0 && !shell.Has[*syntax.FuncDecl](file) {
		// Positions in a shape count from the start of its statement.
		s.parsed = []shell.Shape{shell.ShapeOfStmt(file.Stmts[0], nil)}
	}
	d := s.Draft()
	d.File, d.Extents = file, extents
	if strings.Contains(source, "#") {
		d.Comments = slices.DeleteFunc(shell.PlaceComments(source, file, extents), d.addCanonical)
	}
	return d, nil
}

func parseScript(source string) (*syntax.File, error) {
	file, err := shell.Parse(source)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrNotShell, err)
	case len(file.Stmts) == 0:
		return nil, ErrNothingToRun
	}
	if commands, depth := shell.Measure(file); len(file.Stmts) > maxStatements || commands > maxCommands || depth > maxNesting {
		return nil, fmt.Errorf("%w: over %d statements, %d commands or %d levels of nesting; move it into a script file",
			ErrTooLarge, maxStatements, maxCommands, maxNesting)
	}
	for decl := range shell.Nodes[*syntax.FuncDecl](file) {
		if decl.Name == nil {
			return nil, fmt.Errorf("%w: %q is not a command", ErrNotShell, "()")
		}
	}
	return file, nil
}

// Draft returns a draft of s. Changes to it do not reach s or its copies.
func (s Script) Draft() *Draft {
	s.parsed = s.Shapes()
	return &Draft{Statements: slices.Clone(s.Statements), Shapes: s.parsed, Assigned: shell.AssignedIn(s.parsed), script: s}
}

// addCanonical adds the expectation in c, and reports whether it holds one in the canonical form.
func (d *Draft) addCanonical(c shell.Comment) bool {
	label, rest, _ := strings.Cut(c.Text, ":")
	if !strings.EqualFold(strings.TrimSpace(label), "expect") || c.Above < 0 && !c.Heads {
		return false
	}
	e, ok := parseCanonical(rest)
	i := max(c.Above, 0)
	sh := d.Shapes[i]
	switch {
	case !ok, e.Scope != "" && (sh.Lists() && !sh.PrintsValues() || sh.Loops && sh.Several):
		return false
	case c.Inside && (!d.FollowsOnlyCommand(c) || sh.Loops && !e.metBySilence() && !sh.Counts()):
		return false
	}
	// Said of "echo $?", an exit status or an absence is about the command that it reports on.
	if j := d.StatusPrintedBy(i); j >= 0 && (e.Kind == Exit || e.Kind == NoMatches) {
		i = j
	}
	d.Add(i, e)
	return true
}

// FollowsOnlyCommand reports whether a comment inside a loop or a group follows
// the one command there that prints, and so can speak for the whole statement.
func (d *Draft) FollowsOnlyCommand(c shell.Comment) bool {
	sh := d.Shapes[c.Above]
	last := sh.Last()
	return !sh.Several && last.Role != shell.Compound && c.Line >= d.Statements[c.Above].Line+int(last.Stmt.End().Line())-1
}

// Add makes statement i expect more.
func (d *Draft) Add(i int, expect ...Expectation) {
	st := &d.Statements[i]
	for _, e := range expect {
		if !slices.Contains(st.Expect, e) {
			st.Expect = append(slices.Clip(st.Expect), e)
		}
	}
}

// LeaveUnread records prose about statement i that only a reader can judge.
func (d *Draft) LeaveUnread(i int, prose string) {
	st := &d.Statements[i]
	if prose = strings.Join(strings.Fields(prose), " "); prose != "" && !slices.Contains(st.Prose, prose) {
		st.Prose = append(slices.Clip(st.Prose), prose)
	}
}

// StatusPrintedBy returns the statement whose exit status statement i prints, as
// "echo $?" does, or -1.
func (d *Draft) StatusPrintedBy(i int) int {
	sh := d.Shapes[i]
	if sh.Last().Role != shell.Printer || len(sh.Calls) > 1 {
		return -1
	}
	if shell.ReadsStatus(sh.Stmt) {
		return i - 1
	}
	for j := i - 1; j > 0; j-- {
		if name := d.Shapes[j].SavedStatus(); name != "" && sh.Reads(name) {
			return j - 1
		}
	}
	return -1
}
