package check

import (
	"bytes"
	"crypto/rand"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	markEdge     = '\036'
	maxMarkBytes = 1 << 10
	maxNotes     = 4096
)

// Watch is one run of a script. Start Args with the three streams, wait for it
// and its output to end, then call Observe.
//
// It writes no file, and its memory does not grow with the output.
type Watch struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	statements     []Statement
	opening        []byte // how every mark starts
	stdout, stderr *stream

	mu     sync.Mutex
	output io.Writer
}

// Watch prepares a run of s. Both streams are copied to output as they arrive.
func (s Script) Watch(output io.Writer) *Watch {
	secret := rand.Text()
	w := &Watch{
		Args:       []string{"bash", "--noprofile", "--norc", "-s"},
		Stdin:      strings.NewReader(s.program(secret)),
		statements: s.Statements,
		opening:    append([]byte{markEdge}, secret...),
		output:     output,
	}
	w.stdout, w.stderr = &stream{watch: w}, &stream{watch: w}
	w.Stdout, w.Stderr = w.stdout, w.stderr
	return w
}

// Observe returns what each statement did, given the exit status of the
// process: negative if it was stopped.
func (w *Watch) Observe(exit int) []Observation {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stdout.flush()
	w.stderr.flush()
	seen := make([]Observation, len(w.statements))
	for i := range min(len(w.stdout.sections), len(w.stderr.sections)) {
		out, errs := w.stdout.sections[i], w.stderr.sections[i]
		o := Observation{Ran: true, Exit: exit, Pipe: []int{exit}, ended: true, notes: errs.notes}
		if len(errs.statuses) > 0 {
			o.Exit, o.Pipe, o.ended = errs.statuses[0], errs.statuses[1:], false
		}
		o.disturbed = w.stdout.disturbed || w.stderr.disturbed || exit >= 0 && !slices.Equal(out.statuses, errs.statuses)
		o.Stdout, o.stdout = out.capture.result()
		o.Stderr, o.stderr = errs.capture.result()
		o.Clipped = o.stdout.bytes+o.stderr.bytes > 0
		seen[i] = o
	}
	return seen
}

// stream splits one output stream at its marks.
type stream struct {
	watch     *Watch
	pending   []byte // may be the start of a mark
	sections  []*section
	disturbed bool
}

// section is the part of a stream that belongs to one statement.
type section struct {
	capture  capture
	statuses []int // nil until the statement ends
	notes    []note
}

func (s *stream) Write(p []byte) (int, error) {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	data, opening := p, s.watch.opening
	if len(s.pending) > 0 {
		data = append(s.pending, p...)
	}
	for {
		start := bytes.Index(data, opening)
		if start < 0 {
			start = len(data)
			if edge := bytes.LastIndexByte(data[max(0, start-len(opening)):], markEdge); edge >= 0 {
				start = max(0, start-len(opening)) + edge
			}
		}
		s.text(data[:start])
		if data = data[start:]; !bytes.HasPrefix(data, opening) {
			break
		}
		mark, rest, whole := bytes.Cut(data[len(opening):], []byte{markEdge})
		if !whole {
			if len(mark) > maxMarkBytes {
				s.disturbed, data = true, nil
			}
			break
		}
		s.disturbed = !s.mark(string(mark)) || s.disturbed
		data = rest
	}
	s.pending = bytes.Clone(data)
	return len(p), nil
}

func (s *stream) flush() {
	if !bytes.HasPrefix(s.pending, s.watch.opening) {
		s.text(s.pending)
	}
	s.pending = nil
}

// open returns the section of the statement that is running, if one is.
func (s *stream) open() *section {
	if n := len(s.sections); n > 0 && s.sections[n-1].statuses == nil {
		return s.sections[n-1]
	}
	return nil
}

func (s *stream) text(p []byte) {
	if len(p) == 0 {
		return
	}
	// A failure to keep the copy must not change what the script does.
	_, _ = s.watch.output.Write(p)
	if open := s.open(); open != nil {
		open.capture.write(p)
	}
}

// mark acts on one report, and returns whether it made sense where it stood.
func (s *stream) mark(mark string) bool {
	if mark == "" {
		return false
	}
	var numbers []int
	for field := range strings.SplitSeq(mark[1:], ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 {
			return false
		}
		numbers = append(numbers, n)
	}
	open, statements := s.open(), s.watch.statements
	switch next := len(s.sections); {
	case mark[0] == 'B' && open == nil && numbers[0] == next && next < len(statements):
		s.sections = append(s.sections, &section{capture: newCapture(statements[next].Expect, len(statements))})
	case mark[0] == 'E' && open != nil && len(numbers) > 1:
		open.statuses = numbers
	case mark[0] == 'N' && open == nil && next == len(statements):
		// What an exit trap does is no part of the check.
	case mark[0] == 'N' && len(numbers) == 3 && next > 0:
		// A background job may report between two statements.
		last, n := s.sections[next-1], note{probe: numbers[0], status: numbers[1], lacksFile: numbers[2] == 1}
		if !slices.Contains(last.notes, n) {
			if len(last.notes) == maxNotes {
				return false
			}
			last.notes = append(last.notes, n)
		}
	default:
		return false
	}
	return true
}

// Observation is what one statement did.
type Observation struct {
	// Ran is false for a statement that the script never reached.
	Ran  bool
	Exit int
	// Pipe is the status of each command in the statement's last pipeline.
	Pipe []int
	// Stdout and Stderr hold the head and the tail of each stream.
	Stdout, Stderr string
	// Clipped is set when the middle of a stream was left out.
	Clipped bool

	ended     bool // the shell ended during the statement
	disturbed bool // the reports on it were out of order, or did not agree
	notes     []note
	stdout    skipped
	stderr    skipped
}

// note is a report from a probe.
type note struct {
	probe, status int
	lacksFile     bool
}
