// Package check turns commands, what is expected of them and what they did
// into a verdict. It starts no process and touches no file.
//
// [Parse] reads a script, [Script.Watch] gives the bash process that runs it
// and records its output, and [Script.Judge] compares the two.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on one script, far above what anybody writes by hand.
const (
	maxSourceBytes = 64 << 10
	maxStatements  = 500
	maxCommands    = 2000
	maxNesting     = 100
)

// The reasons for which Parse refuses a source.
var (
	ErrNotShell     = errors.New("it is not a shell script")
	ErrPlaceholder  = errors.New("it holds a placeholder")
	ErrNothingToRun = errors.New("it holds no command")
	ErrTooLarge     = errors.New("it is too large")
)

// Script is the work of one bash process.
type Script struct {
	Source string `json:"source"`
	// Line is where Source starts in its file. Parse leaves it to the caller.
	Line       int         `json:"line,omitempty"`
	Statements []Statement `json:"statements"`
	// parsed spares reading a SPEC the cost of parsing each statement many
	// times. It never changes, and a script that came from JSON has none.
	parsed []shape
}

func (s Script) shapes() []shape {
	if len(s.parsed) == len(s.Statements) {
		return s.parsed
	}
	shapes, _ := shapesOf(s.Statements)
	return shapes
}

// Statement is one top-level shell statement, judged on its own.
type Statement struct {
	Text string `json:"text"`
	// Line counts from 1 within the script's Source.
	Line   int           `json:"line"`
	Expect []Expectation `json:"expect,omitempty"`
	// Prose is what is expected of the statement in words that were not understood.
	Prose []string `json:"prose,omitempty"`
	// Unread is why commands alone cannot decide the statement: its Prose, or
	// what keeps its exit status from being the verdict. It is empty if they can.
	Unread string `json:"unread,omitempty"`
	// HandsOn is set when a later statement reads this one's exit status, and
	// is judged in its place.
	HandsOn bool `json:"hands_on,omitempty"`
}

// Parse reads a fence or a code span: shell with its expectations in comments,
// or a transcript with "$ " prompts.
func Parse(source string) (Script, error) {
	s, found, err := parseStatements(source)
	if err != nil {
		return Script{}, err
	}
	b := newBinder(&s)
	b.bindComments(found.shell, found.file, found.extents)
	b.bindTranscript(found.shown)
	b.settle()
	return s, nil
}

// layout is what stands around a script's statements.
type layout struct {
	shell   string // the source without a transcript's prompts and output
	file    *syntax.File
	extents []extent
	shown   []shownOutput
}

func parseStatements(source string) (Script, layout, error) {
	if len(source) > maxSourceBytes {
		return Script{}, layout{}, fmt.Errorf("%w: over %d KiB; move it into a script file", ErrTooLarge, maxSourceBytes>>10)
	}
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	if strings.ContainsAny(source, "\x00\r") {
		return Script{}, layout{}, fmt.Errorf("%w: it holds control characters", ErrNotShell)
	}
	shell, shown := splitTranscript(source)
	file, err := parseShell(shell)
	if hole := placeholder(shell, file); hole != "" {
		return Script{}, layout{}, fmt.Errorf("%w: %s", ErrPlaceholder, hole)
	}
	switch {
	case err != nil:
		return Script{}, layout{}, fmt.Errorf("%w: %w", ErrNotShell, err)
	case len(file.Stmts) == 0:
		return Script{}, layout{}, ErrNothingToRun
	}
	if commands, depth := measure(file); len(file.Stmts) > maxStatements || commands > maxCommands || depth > maxNesting {
		return Script{}, layout{}, fmt.Errorf("%w: over %d statements, %d commands or %d levels of nesting; move it into a script file",
			ErrTooLarge, maxStatements, maxCommands, maxNesting)
	}
	if words := sentence(file); words != "" {
		return Script{}, layout{}, fmt.Errorf("%w: %q is not a command", ErrNotShell, words)
	}
	extents, err := split(shell, file.Stmts)
	if err != nil {
		return Script{}, layout{}, err
	}
	s := Script{Source: source}
	for _, e := range extents {
		s.Statements = append(s.Statements, Statement{Text: shell[e.start:e.end], Line: e.firstLine})
	}
	if len(file.Stmts) == 1 && extents[0].start == 0 && !has[*syntax.FuncDecl](file) {
		// Positions in a shape count from the start of its statement.
		s.parsed = []shape{shapeOfStmt(file.Stmts[0], nil)}
	} else {
		s.parsed, _ = shapesOf(s.Statements)
	}
	return s, layout{shell, file, extents, shown}, nil
}

// Expecting adds what Markdown prose outside the script expects of it. Words
// that are not understood make the script one for a reader to judge.
func (s *Script) Expecting(prose string) {
	if len(s.Statements) > 0 {
		b := newBinder(s)
		b.bindOutside(prose)
		b.settle()
	}
}

// ExpectingOutput adds a block of text shown as the script's output.
func (s *Script) ExpectingOutput(output string) {
	if len(s.Statements) > 0 {
		b := newBinder(s)
		b.bindOutsideOutput(output)
		b.settle()
	}
}

// Mechanical reports whether everything s expects was understood, and its
// commands can decide it.
func (s Script) Mechanical() bool {
	return len(s.Statements) > 0 && !slices.ContainsFunc(s.Statements, func(st Statement) bool { return st.Unread != "" })
}

// Expected says in words what the statement must do.
func (st Statement) Expected() string {
	var parts []string
	for _, e := range st.Expect {
		parts = append(parts, e.String())
	}
	switch {
	case st.Unread != "":
		parts = append(parts, "for a reader to judge: "+st.Unread)
	case len(parts) > 0:
	case st.HandsOn:
		return "runs; a later statement judges its exit status"
	case shapeOf(st.Text, nil).announces():
		return "reports success"
	default:
		return "succeeds"
	}
	return strings.Join(parts, "; ")
}

// ExpectsFailure reports whether the statement is right when its command fails.
func (st Statement) ExpectsFailure() bool {
	return st.wantsFailingStatus() || shapeOf(st.Text, nil).negated
}

func (st Statement) wantsFailingStatus() bool {
	return st.expects(func(e Expectation) bool { return e.Kind == Exit && !e.holds(0) })
}

func (st Statement) expects(match func(Expectation) bool) bool {
	return slices.ContainsFunc(st.Expect, match)
}

// bare reports whether nothing at all is said of the statement's result.
func (st Statement) bare() bool { return len(st.Expect) == 0 && len(st.Prose) == 0 }

// extent is where a statement lies in the source.
type extent struct{ start, end, firstLine, lastLine int }

// split finds each statement's text. A here-document belongs to its statement,
// and so does whatever stands between the two.
func split(source string, stmts []*syntax.Stmt) ([]extent, error) {
	var extents []extent
	for _, stmt := range stmts {
		start, end := offset(stmt.Pos()), codeEnd(stmt)
		if stmt.Background {
			end = offset(stmt.Semicolon) + 1
		}
		e := extent{start: start, firstLine: int(stmt.Pos().Line())}
		if n := len(extents) - 1; n >= 0 && start < extents[n].end {
			e, extents = extents[n], extents[:n]
		}
		e.end = max(e.end, end)
		for r := range nodes[*syntax.Redirect](stmt) {
			if r.Hdoc != nil {
				e.end = max(e.end, offset(r.Hdoc.End()))
			}
		}
		if e.start >= e.end || e.end > len(source) {
			return nil, fmt.Errorf("%w: line %d is incomplete", ErrNotShell, e.firstLine)
		}
		// The tree has no position for the last line of an empty here-document.
		for tries := 0; mayRunOn(source[e.start:e.end]); tries++ {
			if e.end == len(source) || tries > 4 {
				return nil, fmt.Errorf("%w: line %d is incomplete", ErrNotShell, e.firstLine)
			}
			line, _, _ := strings.Cut(source[e.end+1:], "\n")
			e.end += 1 + len(line)
		}
		e.lastLine = e.firstLine + strings.Count(source[e.start:e.end], "\n")
		extents = append(extents, e)
	}
	return extents, nil
}

func mayRunOn(text string) bool {
	return (strings.Contains(text, "<<") || strings.HasSuffix(text, `\`)) && !standsAlone(text)
}

// standsAlone reports whether a line put after text would be a statement of its own.
func standsAlone(text string) bool {
	file, err := parseShell(text + "\n:")
	return err == nil && len(file.Stmts) > 1 && offset(file.Stmts[len(file.Stmts)-1].Pos()) == len(text)+1
}
