package check

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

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
	p, j := s.plan(), Judgement{}
	overall := passed()
	for i, st := range s.Statements {
		t := trial{Statement: st, plan: p, index: i, shape: p.shapes[i], seen: seen[i]}
		v := t.judge()
		j.Statements = append(j.Statements, v)
		if v.severity() > overall.severity() {
			overall = v
			overall.Reason = quoteCode(st.Text) + ": " + v.Reason
		}
	}
	j.Verdict, j.Reason, j.NeedsReading = overall.Verdict, overall.Reason, overall.NeedsReading
	return j
}

func quoteCode(code string) string { return "`" + text.Line(code, 80) + "`" }

// trial is the judging of one statement.
type trial struct {
	Statement
	plan   *plan
	index  int
	shape  shape
	seen   Observation
	events []event
}

// event is a probe's report, with what the probe stands for.
type event struct {
	probe
	status    int
	lacksFile bool
}

func (t *trial) judge() StatementVerdict {
	switch {
	case !t.seen.Ran:
		return undecided("it never ran, because the script ended before it")
	case t.seen.disturbed || !t.gatherEvents():
		return undecided("something interfered with the record of its exit status")
	case t.seen.ended && t.seen.Exit < 0:
		return failed("it was stopped before it ended")
	case t.seen.ended && !t.mayEndShell():
		if t.seen.Exit == 0 {
			return undecided("the shell ended in the middle of it")
		}
		return worst(t.errors(), failed("%s, which ended the script", t.exited()))
	}
	if v := t.errors(); v.Verdict != Pass {
		return v
	}
	verdicts := []StatementVerdict{t.hiddenFailures()}
	for _, e := range t.Expect {
		verdicts = append(verdicts, t.meets(e))
	}
	if t.Unread != "" {
		return worst(append(verdicts, toBeRead("%s", t.Unread))...)
	}
	return worst(append(verdicts, t.announcements(), t.impliedStatus())...)
}

func (t *trial) gatherEvents() bool {
	for _, n := range t.seen.notes {
		if n.probe >= len(t.plan.probes) {
			return false
		}
		t.events = append(t.events, event{t.plan.probes[n.probe], n.status, n.lacksFile})
	}
	for _, p := range t.plan.probes {
		if p.statement == t.index && p.stage >= 0 && p.stage < len(t.seen.Pipe) && t.seen.Pipe[p.stage] != 0 {
			t.events = append(t.events, event{probe: p, status: t.seen.Pipe[p.stage]})
		}
	}
	return true
}

func (t *trial) happened(match func(event) bool) bool { return slices.ContainsFunc(t.events, match) }

// mayEndShell reports whether the statement itself says exit or exec.
func (t *trial) mayEndShell() bool {
	ends := func(c call) bool { return c.is("exit") || c.through("exec") }
	return t.shape.callsAny(ends) || slices.ContainsFunc(t.plan.shapes[:t.index], func(sh shape) bool {
		decl, ok := sh.stmt.Cmd.(*syntax.FuncDecl)
		return ok && decl.Name != nil && sh.callsAny(ends) && t.shape.callsAny(func(c call) bool { return c.name == decl.Name.Value })
	})
}

// status returns the exit status that speaks for the statement. For a plain
// pipeline, that looks past SIGPIPE and past filters such as tail and tee.
func (t *trial) status() int {
	stages, pipe := stagesOf(t.shape.stmt), t.seen.Pipe
	if len(stages) < 2 || len(stages) != len(pipe) || t.shape.stmt.Negated {
		return t.seen.Exit
	}
	for i, status := range slices.Backward(pipe) {
		switch {
		case status != 0 && (status != sigpipe || i == len(pipe)-1):
			return status
		case !t.shape.stages[i].passesLines() && t.seen.Exit == sigpipe:
			return 0
		case !t.shape.stages[i].passesLines():
			return t.seen.Exit
		}
	}
	return 0
}

func (t *trial) exited() string {
	return fmt.Sprintf("it exited with status %d%s", t.status(), t.complaint())
}

// complaint returns the last thing that the statement said on standard error.
func (t *trial) complaint() string {
	lines := meaningfulLines(t.seen.Stderr)
	if len(lines) == 0 {
		return ""
	}
	return " (" + text.Line(lines[len(lines)-1], 160) + ")"
}

// announcements judges a statement by the PASS or FAIL that it chose to say.
func (t *trial) announcements() StatementVerdict {
	if !t.shape.announces() || t.wantsFailingStatus() {
		return passed()
	}
	said := func(want tone) (string, bool) {
		for _, e := range t.events {
			conditional := slices.ContainsFunc(t.shape.remarks, func(c call) bool { return c.stmt == e.call.stmt })
			if e.kind == onRemark && conditional && toneOf(e.call) == want {
				return e.code, true
			}
		}
		return "", false
	}
	if code, ok := said(bad); ok && !t.expects(func(e Expectation) bool { return e.Kind != Lacks && toneOfText(e.Text) == bad }) {
		return failed("it reached %s", quoteCode(code))
	}
	if !t.shape.remarksWith(good) || t.expects(Expectation.aboutOutput) {
		return passed()
	}
	if _, ok := said(good); !ok {
		return failed("it did not report success%s", t.complaint())
	}
	if code, ok := said(neutral); ok {
		return toBeRead("it also reached %s", quoteCode(code))
	}
	return passed()
}

// impliedStatus judges the exit status where no expectation names one.
func (t *trial) impliedStatus() StatementVerdict {
	status := t.status()
	switch {
	case status == 0, t.HandsOn, t.expects(func(e Expectation) bool { return e.Kind == Exit }):
		return passed()
	case t.saidNo(status):
		return passed()
	case t.expects(t.isRefusalText) && status < cannotExecute:
		return t.refusal()
	case t.shape.subject().role == program && status < cannotExecute && t.awaits(t.seen.Stderr):
		return worst(t.refusal(), toBeRead("it printed the text as a complaint, and nothing says that status %d is right", status))
	case t.shape.searches() && t.shape.negated:
		return failed("it found a match%s", sample(t.seen.Stdout))
	case t.shape.searches() && status == 1:
		return failed("it found no match")
	}
	return failed("%s", t.exited())
}

// saidNo reports whether a failing status is only an answer, in a statement that
// is judged by what it prints or keeps.
func (t *trial) saidNo(status int) bool {
	sh := t.shape
	keeps := sh.keeps() && t.index < len(t.plan.shapes)-1
	if !keeps && !sh.announces() && !t.expects(Expectation.aboutOutput) || aborts(sh.stmt) {
		return false
	}
	// [[ ]], (( )) and ! have no probe, and fail only with 1.
	if status == 1 && len(sh.remarks) > 0 && (has[*syntax.TestClause](sh.stmt) || has[*syntax.ArithmCmd](sh.stmt) || sh.negated) {
		return true
	}
	return !sh.negated && t.happened(func(e event) bool {
		r := e.call.role
		return e.kind == onCommand && e.status == status &&
			(e.use.guard || r == searcher || r == finder || r == comparer && !t.expects(Expectation.metBySilence))
	})
}

// awaits reports whether s holds text that the statement is expected to print.
func (t *trial) awaits(s string) bool {
	return t.expects(func(e Expectation) bool { return e.Kind != Lacks && e.Text != "" && strings.Contains(s, e.Text) })
}

// isRefusalText reports whether e asks for an error message, which a program
// rightly prints on its way to a failing exit.
func (t *trial) isRefusalText(e Expectation) bool {
	if e.Text == "" || e.Kind == Lacks || t.shape.subject().role == runner {
		return false
	}
	return mentions(e.Text, refusalWords)
}

const refusalWords = "error|invalid|usage|refus|reject|denied|cannot|unknown|not found|no such|not allowed|required|오류|거부"
