package check

import (
	"slices"
	"strings"
)

// candidates returns the statements, among those from first to last, that prose
// placed after them could be about.
func (b *binder) candidates(first, last int) []int {
	var checks []int
	for i := first; i <= last; i++ {
		if j := b.reported(i); j >= 0 && len(checks) > 0 && checks[len(checks)-1] == j {
			checks[len(checks)-1] = i
		} else if !b.shapes[i].prepares() || b.shapes[i].showsValue(b.assigned) {
			checks = append(checks, i)
		}
	}
	if len(checks) == 0 {
		return []int{last}
	}
	return checks
}

// bindShared binds prose that follows several statements and does not say which it means.
func (b *binder) bindShared(checks []int, prose string) {
	last := checks[len(checks)-1]
	if len(checks) == 1 {
		b.bindProse(last, prose)
		return
	}
	_, r := b.readFor(last, prose)
	toAll := r.whole && (r.each || r.onlySucceeds())
	var rivals []int
	for _, i := range checks[:len(checks)-1] {
		switch {
		case !b.statements[i].bare() && (r.whole || restates(prose)):
		case toAll:
			b.bindProse(i, prose)
		case !r.whole || b.rivals(i, last, r):
			rivals = append(rivals, i)
		}
	}
	if len(rivals) == 0 || restates(prose) {
		for _, i := range append(rivals, last) {
			b.bindProse(i, prose)
		}
		return
	}
	for _, i := range append(rivals, last) {
		b.leave(i, prose)
	}
}

// rivals reports whether what was read of statement last could as well be meant
// of statement i. A test or a build before it must simply succeed.
func (b *binder) rivals(i, last int, r reading) bool {
	c := b.shapes[i].subject()
	switch {
	case c.role == tester:
		return b.shapes[last].subject().role == tester
	case c.role != runner && c.role != program:
		return true
	}
	quotes := slices.ContainsFunc(r.expect, quotesText)
	builds := c.verb() == "build" || c.is("make") && c.verb() == ""
	return !builds && !c.stdoutAway && (quotes || c.name == b.shapes[last].subject().name)
}

// restates reports whether prose says no more than that the check passes.
func restates(prose string) bool {
	clauses := clausesOf(understood(prose))
	return len(clauses) > 0 && !slices.ContainsFunc(clauses, func(c clause) bool { return c.pattern != "s" || c.prints || c.before })
}

func (b *binder) bindOutside(prose string) {
	if strings.TrimSpace(prose) == "" || b.bindEchoed(prose) {
		return
	}
	checks := b.candidates(0, len(b.statements)-1)
	// In "./app; test -f out", only the first has output to speak of.
	loud := slices.DeleteFunc(slices.Clone(checks), func(i int) bool { return b.shapes[i].last().role == tester && len(b.shapes[i].remarks) == 0 })
	if 0 < len(loud) && len(loud) < len(checks) {
		if _, r := b.readFor(loud[len(loud)-1], prose); r.whole && slices.ContainsFunc(r.expect, Expectation.aboutOutput) {
			checks = loud
		}
	}
	b.bindShared(checks, prose)
}

// bindEchoed binds prose that only quotes what the script's own echo commands
// say, such as "`build=0` and `DONE`", each quotation to its statement.
func (b *binder) bindEchoed(prose string) bool {
	main, remarks := splitRemarks(prose)
	clauses := clausesOf(understood(main))
	if len(clauses) == 0 || usesWord(strings.Join(remarks, " "), hedges+" "+demands) {
		return false
	}
	owners := make([]int, len(clauses))
	for n, c := range clauses {
		if owners[n] = b.echoing(c.first(quoted).text); c.pattern != `"` || c.before || owners[n] < 0 {
			return false
		}
	}
	for n, c := range clauses {
		if i, said := owners[n], c.first(quoted).text; b.reported(i) >= 0 {
			b.bindProse(i, said)
		} else {
			b.add(i, Expectation{Kind: Prints, Text: said})
		}
	}
	return true
}

// echoing returns the only statement, outside loops, with an echo that can say text, or -1.
func (b *binder) echoing(text string) int {
	owner := -1
	if text == "" {
		return -1
	}
	for i, sh := range b.shapes {
		if !sh.callsAny(func(c call) bool { return c.canSay(text) }) {
			continue
		}
		if owner >= 0 || sh.loops {
			return -1
		}
		owner = i
	}
	return owner
}

// canSay reports whether c is an echo of text, or of its label and one value.
func (c call) canSay(text string) bool {
	label, value, varies := strings.Cut(strings.Join(c.operands(), " "), "$")
	if !c.is("echo") || c.stdoutAway || label == "" {
		return false
	}
	return text == label && !varies || varies && !strings.Contains(value, " ") && strings.HasPrefix(text, label) && isNumber(text[len(label):])
}

func (b *binder) bindOutsideOutput(output string) {
	checks := b.candidates(0, len(b.statements)-1)
	if len(checks) == 1 {
		b.bindOutput(checks[0], output)
		return
	}
	for _, i := range checks {
		b.leave(i, "output like: "+output)
	}
}
