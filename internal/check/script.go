// Package check turns commands, what is expected of them and what they did
// into a verdict. It starts no process and touches no file.
//
// [Parse] reads a script in the canonical form, [Script.Watch] gives the bash
// process that runs it and records its output, and [Script.Judge] compares the
// two. [Classify] says what kind of command a statement is.
package check

import (
	"errors"
	"slices"
	"strings"

	"lead/internal/check/shell"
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
	ErrNothingToRun = errors.New("it holds no command")
	ErrTooLarge     = errors.New("it is too large")
)

// Script is the work of one bash process.
type Script struct {
	Source string `json:"source"`
	// Line is where Source starts in its file. Parse leaves it to the caller.
	Line       int         `json:"line,omitempty"`
	Statements []Statement `json:"statements"`
	// Inline marks a command that was lifted out of a sentence or a table, and not a fence.
	Inline bool `json:"inline,omitempty"`
	// parsed spares reading a SPEC the cost of parsing each statement many
	// times. It never changes, and a script that came from JSON has none.
	parsed []shell.Shape
}

// Shapes returns what the syntax of each statement shows.
func (s Script) Shapes() []shell.Shape {
	if len(s.parsed) == len(s.Statements) {
		return s.parsed
	}
	shapes, _ := s.parse()
	return shapes
}

// parse returns the shape of each statement as it reads now, and the script's functions.
func (s Script) parse() ([]shell.Shape, shell.Functions) {
	sources := make([]string, len(s.Statements))
	for i, st := range s.Statements {
		sources[i] = st.Text
	}
	return shell.ShapesOf(sources)
}

// Statement is one top-level shell statement, judged on its own.
type Statement struct {
	Text string `json:"text"`
	// Line counts from 1 within the script's Source.
	Line   int           `json:"line"`
	Expect []Expectation `json:"expect,omitempty"`
	// Prose is what is expected of the statement in words that were not understood.
	Prose []string `json:"prose,omitempty"`
	// Refusal is set where an expected text may be the message of a program that rightly fails.
	Refusal Refusal `json:"refusal,omitempty"`
	// SilentOnFailure is set when Prose does not speak of a failure, so that a
	// failed test or an unreadable file fails the statement without a reader.
	SilentOnFailure bool `json:"silent_on_failure,omitempty"`
	// Unread is why commands alone cannot decide the statement: its Prose, or
	// what keeps its exit status from being the verdict. It is empty if they can.
	Unread string `json:"unread,omitempty"`
	// HandsOn is set when a later statement reads this one's exit status, and
	// is judged in its place.
	HandsOn bool `json:"hands_on,omitempty"`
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
	case shell.ShapeOf(st.Text, nil).ReportsOutcome():
		return "reports success"
	default:
		return "succeeds"
	}
	return strings.Join(parts, "; ")
}

// ExpectsFailure reports whether the statement is right when its command fails.
func (st Statement) ExpectsFailure() bool {
	return st.wantsFailingStatus() || shell.ShapeOf(st.Text, nil).Negated
}

func (st Statement) wantsFailingStatus() bool {
	return st.expects(func(e Expectation) bool { return e.Kind == Exit && !e.Holds(0) })
}

func (st Statement) expects(match func(Expectation) bool) bool {
	return slices.ContainsFunc(st.Expect, match)
}

// Bare reports whether nothing at all is said of the statement's result.
func (st Statement) Bare() bool { return len(st.Expect) == 0 && len(st.Prose) == 0 }

// Calls returns the words of every simple command in the statement, without
// quotes and without wrappers such as env, timeout and npx.
func (st Statement) Calls() [][]string {
	var calls [][]string
	for _, c := range shell.CallsIn(shell.ParseStatement(st.Text), nil) {
		calls = append(calls, append([]string{c.Name}, c.Args...))
	}
	return calls
}

// mayMeanFailure reports whether a reader could find that a failure is what the statement asks for.
func (st Statement) mayMeanFailure() bool { return len(st.Prose) > 0 && !st.SilentOnFailure }
