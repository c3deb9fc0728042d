package criterion

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/text"
)

var (
	holdsLine = text.Pattern(`(?m)(?:^[-* ]*|\| |\. )holds\**: ?\** ?(once|always)\**\.? *(?:$|[|(])`)
	testsFail = text.Pattern(`(?i)\b(?:tests?|suite) (?:(?:must|should|shall|all|still) )?(?:fails?|is red|are red)\b|(?:테스트|가드)[^.\n]*(?:FAIL|실패)|모두 FAIL`)
	// qualified matches the words by which a failing test is a lasting demand:
	// "fails if the cap is removed", "no test fails", "fails, then passes".
	qualified = text.Pattern(`(?i)\b(?:if|when|whenever|unless|on|no|not|never|zero|green|(?:then|and) pass(?:es)?)\b|\b0건|없|않|경우|면 |실패 시`)
)

// timing says when a criterion must hold, and for one that holds only once,
// at which milestone if the text tells. Such a criterion escapes the final
// check, so only plain words make it one.
func timing(d Draft, c spec.Criterion) (spec.Timing, string) {
	lower := md.Lower(c.Text)
	if strings.Contains(lower, "holds") {
		switch match := holdsLine().FindStringSubmatch(lower); {
		case match == nil:
		case match[1] == "once":
			return spec.Once, ""
		default:
			return spec.Always, ""
		}
	}
	if saysAlways(lower) || saysAlways(md.Lower(d.Title)) || md.Says(d.Group, "every milestone", "each milestone", "모든 마일스톤", "매 마일스톤") {
		return spec.Always, ""
	}
	// Further down, such words more often tell the story of the change.
	head := md.Prose(d.Title + "\n" + c.Text[:min(len(c.Text), 300)])
	milestone, only := pin(head)
	marked := md.Holds(head, "(RED)", "[RED]")
	if only || (marked || milestone != "") && isRed(head) || marked && expectsFailingTests(c) {
		return spec.Once, milestone
	}
	return spec.Lasting, ""
}

func saysAlways(lower string) bool {
	return strings.Contains(lower, "매 마일스톤") || strings.Contains(lower, " milestone") &&
		md.Holds(lower, "after each milestone", "after every milestone", "at each milestone", "at every milestone", "(every milestone)")
}

func isRed(text string) bool {
	for line := range strings.Lines(text) {
		if testsFail().MatchString(line) && !qualified().MatchString(line) {
			return !md.Says(text, "green", "then pass", "and pass")
		}
	}
	return false
}

func expectsFailingTests(c spec.Criterion) bool {
	return slices.ContainsFunc(c.Scripts, func(script check.Script) bool {
		return slices.ContainsFunc(script.Statements, func(st check.Statement) bool {
			return st.ExpectsFailure() && strings.Contains(st.Text, "test")
		})
	})
}

// pin returns the milestone of "at M1" or "M1 시점", and whether the text says
// "(M1 only)" or "only at M1".
func pin(text string) (milestone string, only bool) {
	for id, rest := range ids.All("M", text) {
		before := md.Lower(" " + text[:len(text)-len(rest)-len(id)])
		after, limited := strings.CutPrefix(rest, " only")
		only = limited && (after == "" || strings.ContainsAny(after[:1], ")].,:\n")) || strings.HasSuffix(before, " only at ") && !strings.HasSuffix(before, "not only at ")
		rest = strings.TrimLeft(rest, " ")
		if only || endsWithAny(before, " at ", "(at ", "\nat ", " after ", " in ", " end of ") || strings.HasPrefix(rest, "시점") || strings.HasPrefix(rest, "에서") {
			return id, only
		}
	}
	return "", false
}

// isManual reports whether only a person, CI or a merge can show c. A criterion
// with a command never is: the peer reads whatever the command leaves open.
func isManual(c spec.Criterion, all []clause) bool {
	if len(c.Scripts) > 0 {
		return false
	}
	return slices.ContainsFunc(c.Omitted, func(o spec.Omission) bool { return o.Publishes }) ||
		labelledManual(c.Title+"\n"+c.Text) ||
		md.Says(md.Prose(c.Title), "(manual)", "[manual]") || len(all) == 0 && asksForPerson(c.Title) ||
		slices.ContainsFunc(all, func(part clause) bool {
			if part.role == verify && isManualMethod(part.text) {
				return true
			}
			return part.role != given && part.role != when && part.role != aside && asksForPerson(part.text)
		})
}

// labelledManual reports whether a line begins "Manual:". What follows such a
// label tells the person what to do, so no word of it can deny the label.
func labelledManual(text string) bool {
	for line := range strings.Lines(md.Prose(text)) {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t#>+-"), "* ")
		if label, _, ok := md.Label(strings.TrimPrefix(line, "[ ] ")); ok && (label == "manual" || label == "수동") {
			return true
		}
	}
	return false
}

// isManualMethod reads the value of "Verification: manual".
func isManualMethod(value string) bool {
	first, _, _ := strings.Cut(md.Lower(md.Plain(value)), " ")
	return slices.Contains([]string{"manual", "manually", "visual", "수동"}, strings.Trim(first, ".,;:"))
}

// asksForPerson passes over what is quoted or denied, as in "needs no manual check".
func asksForPerson(text string) bool {
	for i, unquoted := range strings.Split(md.Lower(md.Prose(text)), `"`) {
		for sentence := range strings.SplitSeq(strings.ReplaceAll(unquoted, "**", ""), ". ") {
			if i%2 == 0 && namesPerson(sentence) && !md.Holds(" "+sentence, " no ", " not ", " without ", " instead of ", " replace", " if ", " when ", " until ", "없이", "불필요", "대신") {
				return true
			}
		}
	}
	return false
}

func namesPerson(lower string) bool {
	return strings.HasPrefix(strings.TrimLeft(lower, ": "), "manual:") || md.Holds(lower, "(manual)", "[manual]", "\nmanual:",
		"verified manually", "manually verif", "verify manually", "checked manually", "manual verification", "manual qa", "manual check", "manual test:",
		"visual inspection", "visually inspect", "visually confirm", "visually verif", "looks right", "looks good", "look right", "by eye",
		"human review", "human sign", "a person confirms", "a person checks", "designer signs off", "maintainer signs off",
		"ci is green", "ci green", "ci passes", "green in ci", "green on ci", "pr is merged", "pull request is merged", "after the pr merges",
		"수동 확인", "수동 검증", "수동 테스트", "육안", "pr 머지 후")
}
