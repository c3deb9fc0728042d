package prose

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// attacher attaches expectations in words to the statements that they are about.
type attacher struct {
	*check.Draft
	source string
}

// attachProse attaches prose that is known to be about statement i.
func (a *attacher) attachProse(i int, prose string) {
	target, r := a.readFor(i, prose)
	if len(a.Statements[target].Expect) > 0 && restates(prose) {
		return
	}
	if a.echoedElsewhere(target, r.expect) || contradicts(slices.Concat(a.Statements[target].Expect, r.expect), a.Shapes[target]) {
		r = reading{}
	}
	a.expect(target, r.expect...)
	if !r.whole {
		a.LeaveUnread(target, prose)
	}
}

// echoedElsewhere reports whether a statement other than i echoes an expected
// text, or the label that it starts with. It is then not for i to print.
func (a *attacher) echoedElsewhere(i int, expect []check.Expectation) bool {
	echoes := func(c shell.Call) bool {
		label, _, _ := strings.Cut(strings.Join(c.Operands(), " "), "$")
		return c.Is("echo") && label != "" && slices.ContainsFunc(expect, func(e check.Expectation) bool { return strings.HasPrefix(e.Text, label) })
	}
	return !a.Shapes[i].CallsAny(echoes) && slices.ContainsFunc(a.Shapes, func(sh shell.Shape) bool { return sh.CallsAny(echoes) })
}

// readFor reads prose that stands by statement i, and says which statement it is about.
func (a *attacher) readFor(i int, prose string) (int, reading) {
	j := a.StatusPrintedBy(i)
	if j < 0 {
		return i, read(prose, a.Shapes[i])
	}
	// The echo's own words, with a number for the status: "build_exit=0".
	label, _, _ := strings.Cut(strings.Join(a.Shapes[i].Last().Operands(), " "), "$")
	main, _ := splitAsides(prose)
	if status := strings.TrimPrefix(strings.Trim(main, " `\"'.→:"), label); check.IsNumber(status) {
		prose = strings.Replace(prose, main, "exit "+status, 1)
	}
	r := read(prose, a.Shapes[j])
	if strings.Contains(a.Statements[i].Text, "PIPESTATUS") && !a.Shapes[j].Last().PassesLines() {
		r = reading{}
	}
	return j, r
}

// attachOutput attaches text that is shown as what statement i prints.
func (a *attacher) attachOutput(i int, output string) {
	lines, sh := check.SqueezedLines(output), a.Shapes[i]
	if len(lines) == 0 {
		return
	}
	one := lines[0]
	passing := !slices.ContainsFunc(lines, func(line string) bool { return !passingLine().MatchString(line) })
	switch {
	case len(lines) == 1 && (a.StatusPrintedBy(i) >= 0 || strings.HasPrefix(one, "(") && strings.HasSuffix(one, ")")):
		a.attachProse(i, one)
	case a.StatusPrintedBy(i) >= 0:
		// The lines are those of the command and of the echo after it together.
		a.LeaveUnread(a.StatusPrintedBy(i), "output like: "+output)
		a.LeaveUnread(i, "output like: "+output)
	case len(lines) == 1 && sh.Subject().Role != shell.Program && namesAbsence(one, sh):
		a.attachProse(i, one)
	case len(lines) == 1 && sh.Counts() && !strings.Contains(one, ":"):
		a.attachProse(i, one)
	case sh.Subject().Role == shell.Runner && passing:
		a.expect(i, check.Expectation{Kind: check.Success})
	case sh.Subject().Role == shell.Runner, sh.Lists(), sh.Counts(), elided().MatchString(output), volatile().MatchString(output):
		a.LeaveUnread(i, "output like: "+output)
	default:
		a.expect(i, check.Expectation{Kind: check.Output, Text: strings.Join(lines, "\n")})
	}
}

var (
	passingLine = text.Pattern(`(?m)^(ok|PASS)$|^ok \S+( \(cached\)| \S+s| \.\.\.)?$`)
	// volatile matches what differs from run to run, and notes on the output.
	volatile = text.Pattern(`(?m)\d(ms|s)\b|\d{4}-\d\d-\d\d|\d\d:\d\d|\b[0-9a-f]{7,40}\b|/(tmp|home|Users)/|(^| )(#|←|→) |[≥≤]|^\(`)
)
