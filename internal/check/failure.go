package check

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// Exit statuses with a fixed meaning.
const (
	xargsFailed   = 123 // some run of its command failed
	timedOut      = 124
	cannotExecute = 126
	notFound      = 127
	sigpipe       = 128 + 13
)

// errors looks for a command that could not do its job. An error is not an
// absence: it never counts as "no matches", as 0, or as the expected refusal.
func (j *judging) errors() StatementVerdict {
	for _, e := range j.events {
		switch {
		case e.kind == onUnset:
			return undecided("it reads $%s, which nothing sets", e.code)
		case e.kind != onCommand || j.cutOff(e) || j.asksFor(e) || j.isOptional(e):
		case e.lacksFile:
			return failed("%s needs %s, which is missing", j.naming(e), strings.Join(requiredFiles(e.call), " and "))
		case e.status == notFound:
			return failed("%s calls a program that was not found%s", j.naming(e), j.complaint())
		case j.isError(e) && !j.polls(e):
			return failed("%s ended in an error, with status %d%s", j.naming(e), e.status, cmp.Or(j.complaint(), likelyCause(e)))
		}
	}
	// A tool started by xargs, find or "sh -c" has no probe, but still complains.
	if j.Unread == "" && (j.expects(Expectation.metBySilence) || j.shape.Negated) || j.happened(func(e event) bool { return e.status == xargsFailed }) {
		if line := toolComplaint().FindString(j.seen.Stderr); line != "" && j.shape.Subject().Role != shell.Runner {
			return failed("a command in it could not run: %s", text.Line(line, 160))
		}
	}
	if j.happened(j.countsAsRefusal) || j.wantsFailingStatus() && j.status() != 0 {
		return j.refusal()
	}
	return passed()
}

// likelyCause explains an error whose own message was thrown away.
func likelyCause(e event) string {
	if e.status > notFound || e.call.Role == shell.Program || e.call.Role == shell.Runner {
		return ""
	}
	return " (is a file that it reads missing?)"
}

func (j *judging) naming(e event) string {
	if e.code == strings.TrimPrefix(j.Text, "! ") {
		return "it"
	}
	return quoteCode(e.code)
}

// cutOff reports whether a command failed only because its reader had seen enough.
func (j *judging) cutOff(e event) bool {
	return e.use.feeds && e.status == sigpipe || e.use.cutShort && text.Mentions(j.seen.Stderr, "broken pipe|epipe|signal 13")
}

// isOptional reports whether a second command took over from a failed one, and
// must now succeed in its place.
func (j *judging) isOptional(e event) bool {
	return e.use.optional && !j.expects(Expectation.metBySilence) && !j.wantsFailingStatus()
}

// polls reports whether a command is tried again and again, as for a log that a
// server has yet to create.
func (j *judging) polls(e event) bool {
	return e.use.tested && j.shape.Loops && j.shape.CallsAny(func(c shell.Call) bool { return c.Is("sleep") })
}

// asksFor reports whether the statement names the very status of its last command.
func (j *judging) asksFor(e event) bool {
	return e.call.Stmt == j.shape.Last().Stmt && e.call.Role != shell.Searcher && !e.lacksFile && j.expects(func(x Expectation) bool {
		return x.Kind == Exit && x.Op == Equal && x.Holds(float64(e.status)) && (e.status > notFound || e.call.Role != shell.Program)
	})
}

func (j *judging) isError(e event) bool {
	c := e.call
	switch {
	case c.Role == shell.Finder && e.status != cannotExecute:
		return !j.asksIfExists(e)
	case e.status >= cannotExecute:
		// 255 is a program's "exit(-1)", not a signal.
		return e.status != 255 || c.Role != shell.Program
	case c.Role.Answers():
		return e.status > 1 && (e.status != xargsFailed || !c.WrappedBy("xargs"))
	case c.Role == shell.Filter || c.Role == shell.Lister:
		// A reader may be asked whether a file is gone.
		return !j.mayMeanFailure()
	}
	return c.Role == shell.Setup
}

// asksIfExists reports whether an ls is there to learn if its operand exists,
// rather than to list a folder that must.
func (j *judging) asksIfExists(e event) bool {
	if e.use.laterSearch != nil && !strings.Contains(e.code, "2>&1") {
		return false
	}
	operands := strings.Join(e.call.Operands(), " ")
	if folder := strings.HasSuffix(operands, "/") && !e.call.HasOption("d", ""); strings.ContainsAny(operands, "*?") || e.call.StderrHushed && !folder {
		return true
	}
	return e.use.laterSearch != nil || !e.use.feeds && !j.expects(Expectation.metBySilence)
}

// countsAsRefusal reports whether a program's failure may be taken as its answer.
func (j *judging) countsAsRefusal(e event) bool {
	return e.kind == onCommand && j.Unread == "" && (e.call.Role == shell.Program || e.call.Role == shell.Runner) && (e.use.tested || e.use.laterSearch != nil) && !j.cutOff(e) && !j.isOptional(e)
}

// refusal checks that a failing program got far enough to refuse.
func (j *judging) refusal() StatementVerdict {
	output := j.seen.Stderr + "\n" + j.seen.Stdout
	line := couldNotStart().FindString(output)
	// A failed assertion looks like a crash, and is what a red test is meant to do.
	if line == "" && !testsFailed().MatchString(output) {
		line = crashed().FindString(output)
	}
	if line == "" && j.shape.CallsAny(func(c shell.Call) bool { return c.Is("go") && text.OneOf(c.Subcommand(), "run test") }) {
		line = goBuildError().FindString(output)
	}
	if line == "" && j.shape.Last().Role != shell.Finder {
		line = j.missingInput(output)
	}
	if line != "" && !j.awaits(line) {
		return failed("it broke before it could refuse: %s", text.Line(line, 160))
	}
	if j.happened(func(e event) bool { return e.status == timedOut && e.call.WrappedBy("timeout") }) && !j.HandsOn &&
		!j.expects(func(e Expectation) bool { return e.Kind == Exit && e.Op == Equal }) {
		return failed("it ran out of time")
	}
	return passed()
}

// missingInput returns the line in which a program says that a file it was given
// does not exist, unless the file's name shows that this is the point.
func (j *judging) missingInput(output string) string {
	for line := range strings.Lines(output) {
		if !text.Mentions(line, "no such file or directory") || text.Mentions(line, "nonexist|non-exist|not-exist|notexist|not_exist|missing|absent|nope|nosuch|no-such|no_such|bogus") {
			continue
		}
		if j.shape.CallsAny(func(c shell.Call) bool {
			return c.Role != shell.Finder && slices.ContainsFunc(c.Operands(), func(arg string) bool { return shell.IsPath(arg) && strings.Contains(line, arg) })
		}) {
			return line
		}
	}
	return ""
}

// hiddenFailures looks for a failure that the statement's own status does not show.
func (j *judging) hiddenFailures() StatementVerdict {
	verdict := passed()
	for _, e := range j.events {
		switch {
		case j.cutOff(e) || !j.isHiddenFailure(e):
		case e.kind != onGate && e.call.Role == shell.Program && j.mayBeRefusal(e.status):
			verdict = j.leaveRefusal(e.status)
		default:
			return failed("%s exited with status %d%s", j.naming(e), e.status, j.complaint())
		}
	}
	if j.happened(func(e event) bool { return j.cutOff(e) && e.call.Role == shell.Runner && e.use.laterSearch == nil }) && !j.expects(Expectation.AboutOutput) {
		return toBeRead("the pipe closed before the run had ended")
	}
	return verdict
}

func (j *judging) isHiddenFailure(e event) bool {
	r := e.call.Role
	switch {
	case j.Unread != "":
		return j.failsWhateverIsRead(e)
	case e.kind == onGate:
		// In $(grep -q x f && …), "no" leaves the output empty, and that is judged.
		return !e.use.feeds || !j.happened(func(inner event) bool { return inner.call.Role.Answers() && strings.Contains(e.code, inner.code) })
	case e.kind == onStep:
		// Where output is judged, a turn that finds nothing is part of the answer.
		excused := r.Answers() || r == shell.Compound
		return e.use.laterSearch == nil && (!excused || !j.expects(Expectation.AboutOutput))
	case e.kind != onCommand || r != shell.Program && r != shell.Runner:
		return false
	case e.use.ignored:
		judgedElsewhere := j.HandsOn || j.shape.ReportsOutcome() || j.wantsFailingStatus()
		return !judgedElsewhere && (r == shell.Runner && !j.awaitsMessage() || j.expects(Expectation.metBySilence))
	case e.use.tested:
		return e.use.guard && j.expects(Expectation.metBySilence) && !j.shape.ReportsOutcome()
	case !e.use.feeds:
		// The statement's own status shows it, unless it ran in the background.
		return e.call.Stmt.Background
	case j.wantsFailingStatus() && j.status() == e.status && !j.shape.Searches():
		return false
	}
	return r == shell.Runner || !j.sought(e)
}

// failsWhateverIsRead reports whether e needs no reader. Prose can ask for
// nearly anything, but for a failing test only in so many words.
func (j *judging) failsWhateverIsRead(e event) bool {
	looked := e.use.tested && (!e.use.ignored || len(j.shape.Messages) > 0)
	switch {
	case e.kind != onCommand || looked || j.wantsFailingStatus() || j.HandsOn:
		return false
	case e.call.Role == shell.Runner:
		return !j.mayMeanFailure()
	}
	return e.call.Role == shell.Program && len(j.Prose) == 0 && e.use.feeds && !e.use.tested && e.use.laterSearch == nil
}

// sought reports whether a grep down the pipe found what it looked for in e's output.
func (j *judging) sought(e event) bool {
	return e.use.laterSearch != nil && !j.happened(func(later event) bool { return later.call.Stmt == e.use.laterSearch })
}

// awaitsMessage reports whether one of the statement's own messages is what it must print.
func (j *judging) awaitsMessage() bool {
	return slices.ContainsFunc(j.shape.Messages, func(c shell.Call) bool { return j.awaits(strings.Join(c.Args, " ")) })
}

var (
	toolComplaint = text.Pattern(`(?m)^(grep|egrep|rg|cat|find|wc|sed|awk|head|tail|xargs): .*(No such file or directory|Permission denied|Unmatched|Invalid).*|` +
		`^\S+: (line )?\d+: .*(not found|No such file or directory)$`)
	couldNotStart = text.Pattern(`(?m)^\S+: (line )?\d+: .*(not found|No such file or directory|[Ss]yntax error.*)$|` +
		`^\S*python\S*: (can't open file|No module named).*|` +
		`^(SyntaxError|IndentationError|ReferenceError): .*|^.*Cannot find (module|package) .*|` +
		`^error: could not (compile|find).*|` +
		`^.*No rule to make target.*|^.*No targets specified and no makefile.*|^npm (error|ERR!) (Missing script|enoent).*|` +
		`^(stat .*: directory not found|no Go files in |go: .*go\.mod file not found|go: cannot find main module|package \S+ is not in ).*|` +
		`^ERROR: file or directory not found.*`)
	crashed      = text.Pattern(`(?m)^Traceback \(most recent call last\)|^panic: .*|^thread '.*panicked at.*`)
	testsFailed  = text.Pattern(`(?m)^FAILED \(failures=|^test result: FAILED|^[= ]*\d+ failed\b|^(#|ℹ) fail [1-9]|^--- FAIL: `)
	goBuildError = text.Pattern(`(?m)^\S+\.go:\d+:\d+: .*|^FAIL\s.*\[(build|setup) failed\]`)
)
