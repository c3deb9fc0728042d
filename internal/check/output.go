package check

import (
	"slices"
	"strings"

	"lead/internal/text"
)

// meets judges one expectation.
func (t *trial) meets(e Expectation) StatementVerdict {
	switch e.Kind {
	case Success:
		return t.meetsSuccess()
	case Exit:
		if !e.holds(float64(t.exitStatus())) {
			return failed("expected %s, but it exited with status %d%s", e, t.exitStatus(), t.complaint())
		}
		return passed()
	case NoMatches, Empty:
		return t.meetsAbsence(e)
	case Number:
		return t.meetsNumber(e)
	case Lines:
		return t.meetsLines(e)
	case Output:
		if got := t.printed(); t.seen.Clipped || !slices.Equal(squeezed(got), squeezed(e.Text)) {
			return failed("expected the output %q, but it printed %s", text.Line(e.Text, 120), describe(got))
		}
		return passed()
	case Contains, Lacks, Matches, Prints:
		return t.meetsText(e)
	}
	return undecided("this version of lead does not know the expectation %q", e.Kind)
}

// exitStatus is status, but for "go run", which turns every failure into 1 and
// prints the real one.
func (t *trial) exitStatus() int {
	c, lines := t.shape.subject(), meaningfulLines(t.seen.Stderr)
	wantsOne := t.expects(func(e Expectation) bool { return e.Kind == Exit && e.holds(1) })
	if c.is("go") && c.verb() == "run" && t.status() == 1 && len(lines) > 0 && !wantsOne {
		if n, ok := parseNumber(strings.TrimPrefix(lines[len(lines)-1], "exit status ")); ok && n > 0 {
			return int(n)
		}
	}
	return t.status()
}

// meetsSuccess leaves the status to impliedStatus. It catches the program that
// says FAIL and exits 0.
func (t *trial) meetsSuccess() StatementVerdict {
	if t.Unread != "" && t.status() != 0 && len(t.shape.remarks) == 0 {
		return failed("%s", t.exited())
	}
	if t.shape.subject().role == program {
		for line := range strings.Lines(t.seen.Stdout) {
			if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); oneOf(strings.Trim(first, "[]:"), "FAIL FAILED") {
				return toBeRead("it exited with status 0, but printed %s", describe(line))
			}
		}
	}
	return passed()
}

func (t *trial) meetsAbsence(e Expectation) StatementVerdict {
	sh := t.shape
	switch {
	case e.Kind == NoMatches && sh.counts():
		return t.meetsNumber(Expectation{Kind: Number, Op: Equal, Scope: Each})
	case sh.searches() && (e.Kind == NoMatches || len(sh.remarks) == 0):
		// Its status also covers -q, and the binary file that grep does not print.
		if !t.happened(func(ev event) bool { return ev.kind == onCommand && ev.call.stmt == sh.last().stmt && ev.status == 1 }) {
			return failed("expected no matches, but it found some%s", sample(t.seen.Stdout))
		}
		return passed()
	case t.seen.stdout.lines > 0 && e.Kind == NoMatches && sh.several && sh.callsAny(func(c call) bool { return c.role == speaker }) && len(sh.remarks) == 0:
		return toBeRead("its own echo prints among the matches, if there are any")
	case t.seen.stdout.lines > 0:
		return failed("expected no output, but it printed %s%s", text.Count(int(t.seen.stdout.lines), "line"), sample(t.seen.Stdout))
	case mentions(t.seen.Stderr, "binary file matches"), t.stderrIsOutput() && sh.subject().role != finder && len(meaningfulLines(t.seen.Stderr)) > 0:
		return failed("expected no output, but it wrote to standard error%s", t.complaint())
	}
	return passed()
}

func (t *trial) meetsLines(e Expectation) StatementVerdict {
	if lines := t.seen.stdout.lines; !e.holds(float64(lines)) {
		return failed("expected %s, but it printed %s", strings.TrimPrefix(e.String(), "prints "), text.Count(int(lines), "line"))
	}
	return passed()
}

func (t *trial) meetsText(e Expectation) StatementVerdict {
	output := t.printed()
	found := slices.Contains(t.seen.stdout.found, e) || t.stderrIsOutput() && slices.Contains(t.seen.stderr.found, e)
	if e.Kind == Matches {
		pattern, err := e.compile()
		if err != nil {
			return undecided("%v", err)
		}
		if !found && !slices.ContainsFunc(t.unbroken(output), pattern.MatchString) {
			return failed("expected output that matches %s, but it printed %s", e.Text, describe(output))
		}
		return passed()
	}
	found = found || strings.Contains(output, e.Text) || strings.Contains(t.seen.Stdout, e.Text)
	switch {
	case e.Kind == Lacks && (found || strings.Contains(t.seen.Stderr, e.Text) && t.stderrIsOutput()):
		return failed("it printed %q, which it must not", e.Text)
	case e.Unquoted && !found:
		return toBeRead("it did not print the words %q, which may only describe its output", e.Text)
	case e.Kind != Lacks && !found:
		return failed("expected %q in the output, but it printed %s", e.Text, describe(output))
	case e.Kind == Prints && !slices.ContainsFunc(squeezed(output), func(line string) bool { return says(line, e.Text) }):
		// "in sync" is also part of "not in sync".
		return toBeRead("it printed %q only as part of a longer line", e.Text)
	}
	return passed()
}

// says reports whether line is message, give or take a label and a full stop.
func says(line, message string) bool {
	message = strings.Join(strings.Fields(message), " ")
	label, ok := strings.CutSuffix(line, message)
	if !ok {
		label, ok = strings.CutSuffix(line, message+".")
	}
	return ok && (label == "" || strings.HasSuffix(label, ": ") && !mentions(label, "fail|expect|want|not"))
}

// unbroken returns the runs of whole lines in output, without the line feed that
// ends the last, after which ^$ would match.
func (t *trial) unbroken(output string) []string {
	parts := []string{output}
	if t.seen.Clipped {
		parts = strings.Split(output, gapNotice)
	}
	for i, part := range parts {
		if i > 0 {
			_, part, _ = strings.Cut(part, "\n")
		}
		if i < len(parts)-1 {
			part = part[:strings.LastIndexByte(part, '\n')+1]
		}
		parts[i] = strings.TrimSuffix(part, "\n")
	}
	return parts
}

// stderrIsOutput reports whether standard error is part of what the statement
// shows. It is not when it has bypassed the filters of a pipeline.
func (t *trial) stderrIsOutput() bool { return t.shape.subject().stmt == t.shape.stages[0].stmt }

// printed returns what a person would see the statement print, without colours.
func (t *trial) printed() string {
	output := t.seen.Stdout
	if lines := meaningfulLines(t.seen.Stderr); len(lines) > 0 && t.stderrIsOutput() {
		if output != "" && !strings.HasSuffix(output, "\n") {
			output += "\n"
		}
		output += strings.Join(lines, "\n")
	}
	return text.Plain(output)
}

// meaningfulLines returns the lines of standard error, other than traces and
// the chatter of toolchains.
func meaningfulLines(stderr string) []string {
	var lines []string
	for line := range strings.SplitSeq(stderr, "\n") {
		traced := strings.HasPrefix(line, "+") && strings.HasPrefix(strings.TrimLeft(line, "+"), " ")
		if !traced && strings.TrimSpace(line) != "" && !chatter().MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

var chatter = lazyPattern(`^go: (downloading|finding) `, `^npm (notice|warn) `, `^[ef]?grep: warning: `, `^bash: warning: setlocale`)

// squeezed returns the lines of s that are not blank, with single spaces.
func squeezed(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func describe(output string) string {
	if output = strings.TrimSpace(output); output == "" {
		return "nothing"
	}
	return `"` + text.Line(output[:min(len(output), 1000)], 120) + `"`
}

// sample returns the first line of output, to end a reason with.
func sample(output string) string {
	if first, _, _ := strings.Cut(strings.TrimSpace(output), "\n"); first != "" {
		return ": " + describe(first)
	}
	return ""
}
