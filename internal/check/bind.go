package check

import (
	"slices"
	"strings"
)

// binder attaches expectations to the statements that they are about.
type binder struct {
	statements []Statement // the script's own
	shapes     []shape
	assigned   map[string]bool
}

func newBinder(s *Script) *binder {
	// A Script is passed by value, so its copies must not see the changes.
	s.Statements = slices.Clone(s.Statements)
	shapes := s.shapes()
	return &binder{statements: s.Statements, shapes: shapes, assigned: assignedIn(shapes)}
}

func (b *binder) add(i int, expect ...Expectation) {
	st := &b.statements[i]
	for _, e := range expect {
		if !slices.Contains(st.Expect, e) {
			st.Expect = append(slices.Clip(st.Expect), e)
		}
	}
}

// leave records prose about statement i that only a reader can judge.
func (b *binder) leave(i int, prose string) {
	st := &b.statements[i]
	if prose = strings.Join(strings.Fields(prose), " "); prose != "" && !slices.Contains(st.Prose, prose) {
		st.Prose = append(slices.Clip(st.Prose), prose)
	}
}

// reported returns the statement whose exit status statement i prints, as
// "echo $?" does, or -1.
func (b *binder) reported(i int) int {
	sh := b.shapes[i]
	if sh.last().role != speaker || len(sh.calls) > 1 {
		return -1
	}
	if readsStatus(sh.stmt) {
		return i - 1
	}
	for j := i - 1; j > 0; j-- {
		if name := b.shapes[j].savedStatus(); name != "" && sh.reads(name) {
			return j - 1
		}
	}
	return -1
}

// bindCanonical binds an expectation in the canonical form. Said of "echo $?",
// an exit status or an absence is about the command that it reports on.
func (b *binder) bindCanonical(i int, e Expectation) {
	if j := b.reported(i); j >= 0 && (e.Kind == Exit || e.Kind == NoMatches) {
		i = j
	}
	b.add(i, e)
}

// bindProse binds prose that is known to be about statement i.
func (b *binder) bindProse(i int, prose string) {
	target, r := b.readFor(i, prose)
	if len(b.statements[target].Expect) > 0 && restates(prose) {
		return
	}
	// Text that another statement echoes is not this one's to print.
	if slices.ContainsFunc(r.expect, func(e Expectation) bool { owner := b.echoing(e.Text); return owner >= 0 && owner != target }) {
		r = reading{}
	}
	if contradicts(append(slices.Clone(b.statements[target].Expect), r.expect...), b.shapes[target]) {
		r = reading{}
	}
	b.add(target, r.expect...)
	if !r.whole {
		b.leave(target, prose)
	}
}

// readFor reads prose that stands by statement i, and says which statement it is about.
func (b *binder) readFor(i int, prose string) (int, reading) {
	j := b.reported(i)
	if j < 0 {
		return i, read(prose, b.shapes[i])
	}
	// The echo's own words, with a number for the status: "build_exit=0".
	label, _, _ := strings.Cut(strings.Join(b.shapes[i].last().operands(), " "), "$")
	main, _ := splitRemarks(prose)
	if status := strings.TrimPrefix(strings.Trim(main, " `\"'.→:"), label); isNumber(status) {
		prose = strings.Replace(prose, main, "exit "+status, 1)
	}
	r := read(prose, b.shapes[j])
	if strings.Contains(b.statements[i].Text, "PIPESTATUS") && !b.shapes[j].last().passesLines() {
		r = reading{}
	}
	return j, r
}

// bindOutput binds text that is shown as what statement i prints.
func (b *binder) bindOutput(i int, output string) {
	lines, sh := squeezed(output), b.shapes[i]
	if len(lines) == 0 {
		return
	}
	one := lines[0]
	passing := !slices.ContainsFunc(lines, func(line string) bool { return !passingLine().MatchString(line) })
	switch {
	case len(lines) == 1 && (b.reported(i) >= 0 || strings.HasPrefix(one, "(") && strings.HasSuffix(one, ")")):
		b.bindProse(i, one)
	case len(lines) == 1 && sh.counts() && !strings.Contains(one, ":"):
		b.bindProse(i, one)
	case sh.subject().role == runner && passing:
		b.add(i, Expectation{Kind: Success})
	case sh.subject().role == runner, sh.lists(), sh.counts(), elided().MatchString(output), volatile().MatchString(output):
		b.leave(i, "output like: "+output)
	default:
		b.add(i, Expectation{Kind: Output, Text: strings.Join(lines, "\n")})
	}
}

var (
	passingLine = lazyPattern(`^(ok|PASS)$`, `^ok \S+( \(cached\)| \S+s| \.\.\.)?$`)
	// volatile matches what differs from run to run, and notes on the output.
	volatile = lazyPattern(`\d(ms|s)\b`, `\d{4}-\d\d-\d\d`, `\d\d:\d\d`, `\b[0-9a-f]{7,40}\b`, `/(tmp|home|Users)/`, `(^| )(#|←|→) `, `[≥≤]`, `^\(`)
)
