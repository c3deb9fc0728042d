package criterion

import (
	"regexp"
	"strings"
	"sync"

	"lead/internal/spec"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
)

var testsFail = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:tests?|guards?|suite) (?:(?:must|should|shall|all|still) )?(?:fails?|is red|are red)\b|(?:테스트|가드)(?s:.*)(?:FAIL|실패)`)
})

// timing says when a criterion must hold, and for one that holds only once,
// at which milestone if the text tells. Such a criterion is never checked
// again, so only plain words make it one.
func timing(d Draft, text string) (spec.Timing, string) {
	lower := md.Lower(text)
	switch {
	case md.Holds(lower, "holds: once", "holds**: once"):
		return spec.Once, ""
	case md.Holds(lower, "holds: always", "holds**: always", "매 마일스톤"),
		strings.Contains(lower, " milestone") && md.Holds(lower, "after each milestone", "after every milestone", "at each milestone", "at every milestone"),
		md.Says(d.Title, "after each milestone", "after every milestone", "at each milestone", "at every milestone", "(every milestone)", "매 마일스톤"),
		md.Says(d.Group, "every milestone", "each milestone", "모든 마일스톤", "매 마일스톤"):
		return spec.Always, ""
	}
	// Further down, such words more often tell the story of the change.
	head := d.Title + "\n" + text[:min(len(text), 300)]
	milestone := pin(head)
	only := milestone != "" && md.Says(head, md.Lower(milestone)+" only", "only at "+md.Lower(milestone))
	red := strings.Contains(head, "(RED)") || strings.Contains(head, "[RED]") || milestone != "" && testsFail().MatchString(head)
	if only || red && !md.Says(head, "green", "then pass", "and pass") {
		return spec.Once, milestone
	}
	return spec.Lasting, ""
}

// pin returns the milestone of "at M1", "M1 only" or "M1 시점".
func pin(text string) string {
	for id, rest := range ids.All("M", text) {
		before := md.Lower(" " + text[:len(text)-len(rest)-len(id)])
		rest = strings.TrimLeft(rest, " ")
		if endsWithAny(before, " at ", "(at ", " after ", " in ", " end of ") || strings.HasPrefix(rest, "only") || strings.HasPrefix(rest, "시점") || strings.HasPrefix(rest, "에서") {
			return id
		}
	}
	return ""
}

// isManual reports whether only a person, CI or a merge can show c. A criterion
// with a command never is: the peer reads whatever the command leaves open.
func isManual(c spec.Criterion) bool {
	if len(c.Scripts) > 0 {
		return false
	}
	for _, omitted := range c.Omitted {
		if omitted.Publishes {
			return true
		}
	}
	prose := strings.ReplaceAll(md.Prose(c.Title+"\n"+c.Text), "**", "")
	return md.Says(prose, "(manual)", "[manual]", "verification: manual", "verify: manual", "check: manual", "verification: visual", "manual: yes",
		"verified manually", "manually verif", "verify manually", "checked manually", "manual verification", "manual qa", "manual check", "manual test:",
		"visual inspection", "visually inspect", "visually confirm", "visually verif", "looks right", "looks good", "look right", "by eye",
		"human review", "human sign", "a person confirms", "a person checks", "designer signs off", "maintainer signs off",
		"ci is green", "ci green", "ci passes", "green in ci", "green on ci", "pr is merged", "pull request is merged", "after the pr merges",
		"수동 확인", "수동 검증", "수동 테스트", "육안", "pr 머지 후")
}
