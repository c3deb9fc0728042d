package prose

import (
	"slices"

	"lead/internal/check/shell"
)

// candidates returns the statements, among those from first to last, that prose
// placed after them could be about.
func (a *attacher) candidates(first, last int) []int {
	var checks []int
	for i := first; i <= last; i++ {
		if j := a.StatusPrintedBy(i); j >= 0 && len(checks) > 0 && checks[len(checks)-1] == j {
			checks[len(checks)-1] = i
		} else if !a.Shapes[i].Prepares() || a.Shapes[i].ShowsValue(a.Assigned) {
			checks = append(checks, i)
		}
	}
	if len(checks) == 0 {
		return []int{last}
	}
	return checks
}

// attachShared attaches prose that follows several statements and does not say which it means.
func (a *attacher) attachShared(checks []int, prose string) {
	last := checks[len(checks)-1]
	if len(checks) == 1 {
		a.attachProse(last, prose)
		return
	}
	_, r := a.readFor(last, prose)
	toAll := r.whole && (r.each || r.onlySucceeds())
	var rivals []int
	for _, i := range checks[:len(checks)-1] {
		switch {
		case !a.Statements[i].Bare() && (r.whole || restates(prose)):
		case toAll:
			a.attachProse(i, prose)
		case !r.whole || a.rivals(i, last, r):
			rivals = append(rivals, i)
		}
	}
	if len(rivals) == 0 || restates(prose) {
		for _, i := range append(rivals, last) {
			a.attachProse(i, prose)
		}
		return
	}
	for _, i := range append(rivals, last) {
		a.LeaveUnread(i, prose)
	}
}

// rivals reports whether what was read of statement last could as well be meant
// of statement i. A test or a build before it must simply succeed.
func (a *attacher) rivals(i, last int, r reading) bool {
	c := a.Shapes[i].Subject()
	switch {
	case c.Role == shell.Tester:
		return a.Shapes[last].Subject().Role == shell.Tester
	case c.Role != shell.Runner && c.Role != shell.Program:
		return true
	}
	quotes := slices.ContainsFunc(r.expect, quotesText)
	builds := c.Subcommand() == "build" || c.Is("make") && c.Subcommand() == ""
	return !builds && !c.StdoutAway && (quotes || c.Name == a.Shapes[last].Subject().Name)
}

// restates reports whether prose says no more than that the check passes.
func restates(prose string) bool {
	clauses := clausesOf(understood(prose))
	return len(clauses) > 0 && !slices.ContainsFunc(clauses, func(c clause) bool { return c.pattern != "pass" || c.prints || c.before })
}

func (a *attacher) attachOutsideOutput(output string) {
	checks := a.candidates(0, len(a.Statements)-1)
	if len(checks) == 1 {
		a.attachOutput(checks[0], output)
		return
	}
	for _, i := range checks {
		a.LeaveUnread(i, "output like: "+output)
	}
}
