package check

import (
	"slices"
	"strings"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// meets judges one expectation.
func (j *judging) meets(e Expectation) StatementVerdict {
	switch e.Kind {
	case Success:
		return j.meetsSuccess()
	case Exit:
		if !e.Holds(float64(j.exitStatus())) {
			return failed("expected %s, but it exited with status %d%s", e, j.exitStatus(), j.complaint())
		}
		return passed()
	case NoMatches, Empty:
		return j.meetsAbsence(e)
	case Number:
		return j.meetsNumber(e)
	case Lines:
		return j.meetsLines(e)
	case Output:
		if got := j.printed(); j.seen.Clipped || !slices.Equal(SqueezedLines(got), SqueezedLines(e.Text)) {
			return failed("expected the output %q, but it printed %s", text.Line(e.Text, 120), describe(got))
		}
		return passed()
	case Contains, Lacks, Matches, Prints:
		return j.meetsText(e)
	}
	return undecided("this version of lead does not know the expectation %q", e.Kind)
}

// exitStatus is status, but for "go run", which turns every failure into 1 and
// prints the real one.
func (j *judging) exitStatus() int {
	c, lines := j.shape.Subject(), meaningfulLines(j.seen.Stderr)
	wantsOne := j.expects(func(e Expectation) bool { return e.Kind == Exit && e.Holds(1) })
	if c.Is("go") && c.Subcommand() == "run" && j.status() == 1 && len(lines) > 0 && !wantsOne {
		if n, ok := ParseNumber(strings.TrimPrefix(lines[len(lines)-1], "exit status ")); ok && n > 0 {
			return int(n)
		}
	}
	return j.status()
}

// meetsSuccess leaves the status to impliedStatus. It catches the program that
// says FAIL and exits 0.
func (j *judging) meetsSuccess() StatementVerdict {
	if j.Unread != "" && j.status() != 0 && len(j.shape.Messages) == 0 {
		return failed("%s", j.exited())
	}
	if j.shape.Subject().Role == shell.Program {
		for line := range strings.Lines(j.seen.Stdout) {
			if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); text.OneOf(strings.Trim(first, "[]:"), "FAIL FAILED") {
				return toBeRead("it exited with status 0, but printed %s", describe(line))
			}
		}
	}
	return passed()
}

func (j *judging) meetsAbsence(e Expectation) StatementVerdict {
	sh := j.shape
	switch {
	case e.Kind == NoMatches && sh.Counts():
		return j.meetsNumber(Expectation{Kind: Number, Op: Equal, Scope: Each})
	case sh.Searches() && (e.Kind == NoMatches || len(sh.Messages) == 0):
		// Its status also covers -q, and the binary file that grep does not print.
		if !j.happened(func(ev event) bool { return ev.kind == onCommand && ev.call.Stmt == sh.Last().Stmt && ev.status == 1 }) {
			return failed("expected no matches, but it found some%s", sample(j.seen.Stdout))
		}
		return passed()
	case j.seen.stdout.lines > 0 && e.Kind == NoMatches && sh.Several && sh.CallsAny(func(c shell.Call) bool { return c.Role == shell.Printer }) && len(sh.Messages) == 0:
		return toBeRead("its own echo prints among the matches, if there are any")
	case j.seen.stdout.lines > 0:
		return failed("expected no output, but it printed %s%s", text.Count(int(j.seen.stdout.lines), "line"), sample(j.seen.Stdout))
	case text.Mentions(j.seen.Stderr, "binary file matches"), j.stderrIsOutput() && sh.Subject().Role != shell.Finder && len(meaningfulLines(j.seen.Stderr)) > 0:
		return failed("expected no output, but it wrote to standard error%s", j.complaint())
	}
	return passed()
}

func (j *judging) meetsLines(e Expectation) StatementVerdict {
	if lines := j.seen.stdout.lines; !e.Holds(float64(lines)) {
		return failed("expected %s, but it printed %s", strings.TrimPrefix(e.String(), "prints "), text.Count(int(lines), "line"))
	}
	return passed()
}

func (j *judging) meetsText(e Expectation) StatementVerdict {
	output := j.printed()
	found := slices.Contains(j.seen.stdout.found, e) || j.stderrIsOutput() && slices.Contains(j.seen.stderr.found, e)
	if e.Kind == Matches {
		pattern, err := e.Compile()
		if err != nil {
			return undecided("%v", err)
		}
		if !found && !slices.ContainsFunc(j.unbroken(output), pattern.MatchString) {
			return failed("expected output that matches %s, but it printed %s", e.Text, describe(output))
		}
		return passed()
	}
	found = found || strings.Contains(output, e.Text) || strings.Contains(j.seen.Stdout, e.Text)
	switch {
	case e.Kind == Lacks && (found || strings.Contains(j.seen.Stderr, e.Text) && j.stderrIsOutput()):
		return failed("it printed %q, which it must not", e.Text)
	case e.Unquoted && !found:
		return toBeRead("it did not print the words %q, which may only describe its output", e.Text)
	case e.Kind != Lacks && !found:
		return failed("expected %q in the output, but it printed %s", e.Text, describe(output))
	case e.Kind == Prints && !slices.Contains(SqueezedLines(output), strings.Join(strings.Fields(e.Text), " ")):
		// "in sync" is also part of "not in sync".
		return toBeRead("it printed %q only as part of a longer line", e.Text)
	}
	return passed()
}

// unbroken returns the runs of whole lines in output, without the line feed that
// ends the last, after which ^$ would match.
func (j *judging) unbroken(output string) []string {
	parts := []string{output}
	if j.seen.Clipped {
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
func (j *judging) stderrIsOutput() bool { return j.shape.Subject().Stmt == j.shape.Stages[0].Stmt }

// printed returns what a person would see the statement print, without colours.
func (j *judging) printed() string {
	output := j.seen.Stdout
	if lines := meaningfulLines(j.seen.Stderr); len(lines) > 0 && j.stderrIsOutput() {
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
		if !traced && strings.TrimSpace(text.Plain(line)) != "" && !chatter().MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

var chatter = text.Pattern(`(?m)^go: (downloading|finding) |^npm (notice|warn) |^[ef]?grep: warning: |^bash: warning: setlocale|^Picked up JAVA_TOOL_OPTIONS: `)

// SqueezedLines returns the lines of s that are not blank, with single spaces.
func SqueezedLines(s string) []string {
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
