package check

import (
	"cmp"
	"slices"
	"strings"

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
func (t *trial) errors() StatementVerdict {
	for _, e := range t.events {
		switch {
		case e.kind == onUnset:
			return undecided("it reads $%s, which nothing sets", e.code)
		case e.kind != onCommand || t.cutOff(e) || t.asksFor(e) || t.isOptional(e):
		case e.lacksFile:
			return failed("%s needs %s, which is missing", t.naming(e), strings.Join(requiredFiles(e.call), " and "))
		case e.status == notFound:
			return failed("%s calls a program that was not found%s", t.naming(e), t.complaint())
		case t.isError(e) && !t.polls(e):
			return failed("%s ended in an error, with status %d%s", t.naming(e), e.status, cmp.Or(t.complaint(), likelyCause(e)))
		}
	}
	// A tool started by xargs, find or "sh -c" has no probe, but still complains.
	if t.Unread == "" && (t.expects(Expectation.metBySilence) || t.shape.negated) || t.happened(func(e event) bool { return e.status == xargsFailed }) {
		if line := toolComplaint().FindString(t.seen.Stderr); line != "" && t.shape.subject().role != runner {
			return failed("a command in it could not run: %s", text.Line(line, 160))
		}
	}
	if t.happened(t.countsAsRefusal) || t.wantsFailingStatus() && t.status() != 0 {
		return t.refusal()
	}
	return passed()
}

// likelyCause explains an error whose own message was thrown away.
func likelyCause(e event) string {
	if e.status > notFound || e.call.role == program || e.call.role == runner {
		return ""
	}
	return " (is a file that it reads missing?)"
}

func (t *trial) naming(e event) string {
	if e.code == strings.TrimPrefix(t.Text, "! ") {
		return "it"
	}
	return quoteCode(e.code)
}

// cutOff reports whether a command failed only because its reader had seen enough.
func (t *trial) cutOff(e event) bool {
	return e.use.feeds && e.status == sigpipe || e.use.cutShort && mentions(t.seen.Stderr, "broken pipe|epipe|signal 13")
}

// isOptional reports whether a second command took over from a failed one, and
// must now succeed in its place.
func (t *trial) isOptional(e event) bool {
	return e.use.optional && !t.expects(Expectation.metBySilence) && !t.wantsFailingStatus()
}

// polls reports whether a command is tried again and again, as for a log that a
// server has yet to create.
func (t *trial) polls(e event) bool {
	return e.use.tested && t.shape.loops && t.shape.callsAny(func(c call) bool { return c.is("sleep") })
}

// asksFor reports whether the statement names the very status of its last command.
func (t *trial) asksFor(e event) bool {
	return e.call.stmt == t.shape.last().stmt && e.call.role != searcher && !e.lacksFile && t.expects(func(x Expectation) bool {
		return x.Kind == Exit && x.Op == Equal && x.holds(float64(e.status)) && (e.status > notFound || e.call.role != program)
	})
}

func (t *trial) isError(e event) bool {
	c := e.call
	switch {
	case c.role == finder && e.status != cannotExecute:
		return !t.asksIfExists(e)
	case e.status >= cannotExecute:
		// 255 is a program's "exit(-1)", not a signal.
		return e.status != 255 || c.role != program
	case c.role.answers():
		return e.status > 1 && (e.status != xargsFailed || !c.through("xargs"))
	case c.role == filter || c.role == lister:
		// A reader may be asked whether a file is gone.
		return t.Unread == "" || !mentions(strings.Join(t.Prose, " "), refusalWords)
	}
	return c.role == setup
}

// asksIfExists reports whether an ls is there to learn if its operand exists,
// rather than to list a folder that must.
func (t *trial) asksIfExists(e event) bool {
	if e.use.seeker != nil && !strings.Contains(e.code, "2>&1") {
		return false
	}
	operands := strings.Join(e.call.operands(), " ")
	if folder := strings.HasSuffix(operands, "/") && !e.call.option("d", ""); strings.ContainsAny(operands, "*?") || e.call.stderrHushed && !folder {
		return true
	}
	return e.use.seeker != nil || !e.use.feeds && !t.expects(Expectation.metBySilence)
}

// countsAsRefusal reports whether a program's failure may be taken as its answer.
func (t *trial) countsAsRefusal(e event) bool {
	return e.kind == onCommand && t.Unread == "" && (e.call.role == program || e.call.role == runner) && (e.use.tested || e.use.seeker != nil) && !t.cutOff(e) && !t.isOptional(e)
}

// refusal checks that a failing program got far enough to refuse.
func (t *trial) refusal() StatementVerdict {
	output := t.seen.Stderr + "\n" + t.seen.Stdout
	line := couldNotStart().FindString(output)
	// A failed assertion looks like a crash, and is what a red test is meant to do.
	if line == "" && !testsFailed().MatchString(output) {
		line = crashed().FindString(output)
	}
	if line == "" && t.shape.callsAny(func(c call) bool { return c.is("go") && oneOf(c.verb(), "run test") }) {
		line = goBuildError().FindString(output)
	}
	if line == "" && t.shape.last().role != finder {
		line = t.missingInput(output)
	}
	if line != "" && !t.awaits(line) {
		return failed("it broke before it could refuse: %s", text.Line(line, 160))
	}
	if t.happened(func(e event) bool { return e.status == timedOut && e.call.through("timeout") }) && !t.HandsOn &&
		!t.expects(func(e Expectation) bool { return e.Kind == Exit && e.Op == Equal }) {
		return failed("it ran out of time")
	}
	return passed()
}

// missingInput returns the line in which a program says that a file it was given
// does not exist, unless the file's name shows that this is the point.
func (t *trial) missingInput(output string) string {
	for line := range strings.Lines(output) {
		if !mentions(line, "no such file or directory") || mentions(line, "nonexist|non-exist|not-exist|notexist|not_exist|missing|absent|nope|nosuch|no-such|no_such|bogus") {
			continue
		}
		if t.shape.callsAny(func(c call) bool {
			return c.role != finder && slices.ContainsFunc(c.operands(), func(arg string) bool { return isPath(arg) && strings.Contains(line, arg) })
		}) {
			return line
		}
	}
	return ""
}

// hiddenFailures looks for a failure that the statement's own status does not show.
func (t *trial) hiddenFailures() StatementVerdict {
	for _, e := range t.events {
		if !t.cutOff(e) && t.isHiddenFailure(e) {
			return failed("%s exited with status %d%s", t.naming(e), e.status, t.complaint())
		}
	}
	if t.happened(func(e event) bool { return t.cutOff(e) && e.call.role == runner && e.use.seeker == nil }) && !t.expects(Expectation.aboutOutput) {
		return toBeRead("the pipe closed before the run had ended")
	}
	return passed()
}

func (t *trial) isHiddenFailure(e event) bool {
	r := e.call.role
	switch {
	case t.Unread != "":
		return t.failsWhateverIsRead(e)
	case e.kind == onGate:
		// In $(grep -q x f && …), "no" leaves the output empty, and that is judged.
		return !e.use.feeds || !t.happened(func(inner event) bool { return inner.call.role.answers() && strings.Contains(e.code, inner.code) })
	case e.kind == onStep:
		// Where output is judged, a turn that finds nothing is part of the answer.
		excused := r.answers() || r == compound || t.expects(t.isRefusalText)
		return e.use.seeker == nil && (!excused || !t.expects(Expectation.aboutOutput))
	case e.kind != onCommand || r != program && r != runner:
		return false
	case e.use.ignored:
		judgedElsewhere := t.HandsOn || t.shape.announces() || t.wantsFailingStatus()
		return !judgedElsewhere && (r == runner && !t.awaitsRemark() || t.expects(Expectation.metBySilence))
	case e.use.tested:
		return e.use.guard && t.expects(Expectation.metBySilence) && !t.shape.announces()
	case !e.use.feeds:
		// The statement's own status shows it, unless it ran in the background.
		return e.call.stmt.Background
	case t.wantsFailingStatus() && t.status() == e.status && !t.shape.searches():
		return false
	}
	return r == runner || !t.sought(e) && !t.expects(t.isRefusalText)
}

// failsWhateverIsRead reports whether e needs no reader. Prose can ask for
// nearly anything, but for a failing test only in so many words.
func (t *trial) failsWhateverIsRead(e event) bool {
	looked := e.use.tested && (!e.use.ignored || len(t.shape.remarks) > 0)
	switch {
	case e.kind != onCommand || looked || t.wantsFailingStatus() || t.HandsOn:
		return false
	case e.call.role == runner:
		return !allowsFailure(strings.Join(t.Prose, " "))
	}
	return e.call.role == program && len(t.Prose) == 0 && e.use.feeds && !e.use.tested && e.use.seeker == nil
}

func allowsFailure(prose string) bool {
	return mentions(prose, "fail|non-zero|nonzero|exit 1|error|issue|finding|baseline|pre-existing|실패|신규") || usesWord(prose, "red")
}

// sought reports whether a grep down the pipe found what it looked for in e's output.
func (t *trial) sought(e event) bool {
	return e.use.seeker != nil && !t.happened(func(later event) bool { return later.call.stmt == e.use.seeker })
}

// awaitsRemark reports whether one of the statement's own remarks is what it must print.
func (t *trial) awaitsRemark() bool {
	return slices.ContainsFunc(t.shape.remarks, func(c call) bool { return t.awaits(strings.Join(c.args, " ")) })
}

var (
	toolComplaint = lazyPattern(
		`^(grep|egrep|rg|cat|find|wc|sed|awk|head|tail|xargs): .*(No such file or directory|Permission denied|Unmatched|Invalid).*`,
		`^\S+: (line )?\d+: .*(not found|No such file or directory)$`,
	)
	couldNotStart = lazyPattern(
		`^\S+: (line )?\d+: .*(not found|No such file or directory|[Ss]yntax error.*)$`,
		`^\S*python\S*: (can't open file|No module named).*`,
		`^(SyntaxError|IndentationError|ReferenceError): .*`, `^.*Cannot find (module|package) .*`,
		`^error: could not (compile|find).*`,
		`^.*No rule to make target.*`, `^.*No targets specified and no makefile.*`, `^npm (error|ERR!) (Missing script|enoent).*`,
		`^(stat .*: directory not found|no Go files in |go: .*go\.mod file not found|go: cannot find main module|package \S+ is not in ).*`,
		`^ERROR: file or directory not found.*`,
	)
	crashed      = lazyPattern(`^Traceback \(most recent call last\)`, `^panic: .*`, `^thread '.*panicked at.*`)
	testsFailed  = lazyPattern(`^FAILED \(failures=`, `^test result: FAILED`, `^[= ]*\d+ failed\b`, `^(#|ℹ) fail [1-9]`, `^--- FAIL: `)
	goBuildError = lazyPattern(`^\S+\.go:\d+:\d+: .*`, `^FAIL\s.*\[(build|setup) failed\]`)
)
