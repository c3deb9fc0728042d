package check

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// Judgement is the verdict on one run of a script.
type Judgement struct {
	Verdict Verdict
	Reason  string
	// NeedsReading comes with Pass: nothing contradicts the script, but somebody
	// must read its output before it counts.
	NeedsReading bool
	Statements   []StatementVerdict
}

// StatementVerdict is the verdict on one statement.
type StatementVerdict struct {
	Verdict      Verdict
	Reason       string
	NeedsReading bool
}

func passed() StatementVerdict { return StatementVerdict{Verdict: Pass} }

func failed(format string, args ...any) StatementVerdict {
	return StatementVerdict{Verdict: Fail, Reason: fmt.Sprintf(format, args...)}
}

func undecided(format string, args ...any) StatementVerdict {
	return StatementVerdict{Verdict: Gap, Reason: fmt.Sprintf(format, args...)}
}

func toBeRead(format string, args ...any) StatementVerdict {
	return StatementVerdict{Verdict: Pass, Reason: fmt.Sprintf(format, args...), NeedsReading: true}
}

// severity orders verdicts from a clean pass, 0, to a failure.
func (v StatementVerdict) severity() int {
	if v.Verdict == Pass && !v.NeedsReading {
		return 0
	}
	return 1 + slices.Index([]Verdict{Pass, Partial, Gap, Fail}, v.Verdict)
}

// worst returns the first of the most severe verdicts.
func worst(verdicts ...StatementVerdict) StatementVerdict {
	return slices.MaxFunc(verdicts, func(a, b StatementVerdict) int { return a.severity() - b.severity() })
}

// Judge compares what each statement did with what is expected of it.
func (s Script) Judge(seen []Observation) Judgement {
	if len(s.Statements) == 0 || len(seen) != len(s.Statements) {
		return Judgement{Verdict: Gap, Reason: "the script was not observed"}
	}
	p, all := s.plan(), Judgement{}
	overall := passed()
	for i, st := range s.Statements {
		j := judging{Statement: st, plan: p, index: i, shape: p.shapes[i], seen: seen[i]}
		v := j.judge()
		all.Statements = append(all.Statements, v)
		if v.severity() > overall.severity() {
			overall = v
			overall.Reason = quoteCode(st.Text) + ": " + v.Reason
		}
	}
	all.Verdict, all.Reason, all.NeedsReading = overall.Verdict, overall.Reason, overall.NeedsReading
	return all
}

func quoteCode(code string) string { return "`" + text.Line(code, 80) + "`" }

// judging holds one statement with all that was observed of it.
type judging struct {
	Statement
	plan   *plan
	index  int
	shape  shell.Shape
	seen   Observation
	events []event
}

// event is a probe's report, with what the probe stands for.
type event struct {
	probe
	status    int
	lacksFile bool
}

func (j *judging) judge() StatementVerdict {
	switch {
	case !j.seen.Ran:
		return undecided("it never ran, because the script ended before it")
	case j.seen.disturbed || !j.gatherEvents():
		return undecided("something interfered with the record of its exit status")
	case j.seen.ended && j.seen.Exit < 0:
		return failed("it was stopped before it ended")
	case j.seen.ended && !j.mayEndShell():
		if j.seen.Exit == 0 {
			return undecided("the shell ended in the middle of it")
		}
		return worst(j.errors(), failed("%s, which ended the script", j.exited()))
	}
	if v := j.errors(); v.Verdict != Pass {
		return v
	}
	verdicts := []StatementVerdict{j.hiddenFailures()}
	for _, e := range j.Expect {
		verdicts = append(verdicts, j.meets(e))
	}
	if j.Unread != "" {
		return worst(append(verdicts, toBeRead("%s", j.Unread))...)
	}
	return worst(append(verdicts, j.reportedOutcome(), j.impliedStatus())...)
}

func (j *judging) gatherEvents() bool {
	for _, n := range j.seen.notes {
		if n.probe >= len(j.plan.probes) {
			return false
		}
		j.events = append(j.events, event{j.plan.probes[n.probe], n.status, n.lacksFile})
	}
	for _, p := range j.plan.probes {
		if p.statement == j.index && p.stage >= 0 && p.stage < len(j.seen.Pipe) && j.seen.Pipe[p.stage] != 0 {
			j.events = append(j.events, event{probe: p, status: j.seen.Pipe[p.stage]})
		}
	}
	return true
}

func (j *judging) happened(match func(event) bool) bool { return slices.ContainsFunc(j.events, match) }

// mayEndShell reports whether the statement itself says exit or exec.
func (j *judging) mayEndShell() bool {
	ends := func(c shell.Call) bool { return c.Is("exit") || c.WrappedBy("exec") }
	return j.shape.CallsAny(ends) || slices.ContainsFunc(j.plan.shapes[:j.index], func(sh shell.Shape) bool {
		decl, ok := sh.Stmt.Cmd.(*syntax.FuncDecl)
		return ok && decl.Name != nil && sh.CallsAny(ends) && j.shape.CallsAny(func(c shell.Call) bool { return c.Name == decl.Name.Value })
	})
}

// status returns the exit status that speaks for the statement. For a plain
// pipeline, that looks past SIGPIPE and past filters such as tail and tee.
func (j *judging) status() int {
	stages, pipe := shell.StagesOf(j.shape.Stmt), j.seen.Pipe
	if len(stages) < 2 || len(stages) != len(pipe) || j.shape.Stmt.Negated {
		return j.seen.Exit
	}
	for i, status := range slices.Backward(pipe) {
		switch {
		case status != 0 && (status != sigpipe || i == len(pipe)-1):
			return status
		case !j.shape.Stages[i].PassesLines() && j.seen.Exit == sigpipe:
			return 0
		case !j.shape.Stages[i].PassesLines():
			return j.seen.Exit
		}
	}
	return 0
}

func (j *judging) exited() string {
	return fmt.Sprintf("it exited with status %d%s", j.status(), j.complaint())
}

// complaint returns the last thing that the statement said on standard error.
func (j *judging) complaint() string {
	lines := meaningfulLines(j.seen.Stderr)
	if len(lines) == 0 {
		return ""
	}
	return " (" + text.Line(lines[len(lines)-1], 160) + ")"
}

// reportedOutcome judges a statement by the PASS or FAIL that it chose to say.
func (j *judging) reportedOutcome() StatementVerdict {
	if !j.shape.ReportsOutcome() || j.wantsFailingStatus() {
		return passed()
	}
	said := func(want shell.Outcome) (string, bool) {
		for _, e := range j.events {
			conditional := slices.ContainsFunc(j.shape.Messages, func(c shell.Call) bool { return c.Stmt == e.call.Stmt })
			if e.kind == onMessage && conditional && shell.OutcomeOf(e.call) == want {
				return e.code, true
			}
		}
		return "", false
	}
	if code, ok := said(shell.SaysFail); ok && !j.expects(func(e Expectation) bool { return e.Kind != Lacks && shell.OutcomeOfText(e.Text) == shell.SaysFail }) {
		return failed("it reached %s", quoteCode(code))
	}
	if !j.shape.Says(shell.SaysPass) || j.expects(Expectation.AboutOutput) {
		return passed()
	}
	if _, ok := said(shell.SaysPass); !ok {
		return failed("it did not report success%s", j.complaint())
	}
	if code, ok := said(shell.NoOutcome); ok {
		return toBeRead("it also reached %s", quoteCode(code))
	}
	return passed()
}

// impliedStatus judges the exit status where no expectation names one.
func (j *judging) impliedStatus() StatementVerdict {
	status := j.status()
	switch {
	case status == 0, j.HandsOn, j.expects(func(e Expectation) bool { return e.Kind == Exit }):
		return passed()
	case j.saidNo(status):
		return passed()
	case j.mayBeRefusal(status):
		return j.leaveRefusal(status)
	case j.shape.Searches() && j.shape.Negated:
		return failed("it found a match%s", sample(j.seen.Stdout))
	case j.shape.Searches() && status == 1:
		return failed("it found no match")
	case j.shape.Subject().Role == shell.Program && j.awaits(j.printed()):
		return failed("%s, and no `# expect: exit %d` allows that", j.exited(), status)
	}
	return failed("%s", j.exited())
}

// saidNo reports whether a failing status is only an answer, in a statement that
// is judged by what it prints or keeps.
func (j *judging) saidNo(status int) bool {
	sh := j.shape
	keeps := sh.Keeps() && j.index < len(j.plan.shapes)-1
	if !keeps && !sh.ReportsOutcome() && !j.expects(Expectation.AboutOutput) || shell.Aborts(sh.Stmt) {
		return false
	}
	// [[ ]], (( )) and ! have no probe, and fail only with 1.
	if status == 1 && len(sh.Messages) > 0 && (shell.Has[*syntax.TestClause](sh.Stmt) || shell.Has[*syntax.ArithmCmd](sh.Stmt) || sh.Negated) {
		return true
	}
	if sh.Negated || j.happened(func(e event) bool {
		return e.kind == onCommand && e.call.Stmt == sh.Last().Stmt && !e.use.guard && (e.call.Role == shell.Program || e.call.Role == shell.Runner)
	}) {
		return false
	}
	// In "./app bad && echo FAIL", the program is meant to fail.
	wantsRefusal := keeps || sh.Says(shell.SaysFail) && !sh.Says(shell.SaysPass)
	return j.happened(func(e event) bool {
		r := e.call.Role
		return e.kind == onCommand && e.status == status &&
			(e.use.guard && (r.Answers() || wantsRefusal) || r == shell.Searcher || r == shell.Finder || r == shell.Comparer && !j.expects(Expectation.metBySilence))
	})
}

// awaits reports whether s holds text that the statement is expected to print.
func (j *judging) awaits(s string) bool {
	return j.expects(func(e Expectation) bool { return e.Kind != Lacks && e.Text != "" && strings.Contains(s, e.Text) })
}

// mayBeRefusal reports whether a failing status came with a message that prose
// asks for, without saying what the status must be.
func (j *judging) mayBeRefusal(status int) bool {
	return status < cannotExecute && (j.Refusal == OnEitherStream || j.Refusal == OnStderr && j.awaits(j.seen.Stderr))
}

func (j *judging) leaveRefusal(status int) StatementVerdict {
	return worst(j.refusal(), toBeRead("it printed the text and failed, and nothing says that status %d is right", status))
}
