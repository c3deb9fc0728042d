package criterion

import (
	"regexp"
	"strings"
	"sync"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

var (
	// pinned matches "at M1", "M1 only" and "M1 시점".
	pinned = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:\b(?:at|after|in)) (?:the end of )?(M\d+[a-z]?)\b|\b(M\d+[a-z]?) ?(?:only|시점|에서)`)
	})
	testsFail = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:tests?|guards?|suite) (?:(?:must|should|shall|all|still) )?(?:fails?|is red|are red)\b|(?:테스트|가드).{0,120}(?:FAIL|실패)`)
	})
)

// timing says when a criterion must hold, and for one that holds only once,
// at which milestone if the text tells. Such a criterion is never checked
// again, so only plain words make it one.
func timing(d Draft, text string) (spec.Timing, string) {
	title := strings.ToLower(d.Title)
	lower := title + "\n" + strings.ToLower(strings.ReplaceAll(text, "**", ""))
	has := func(phrases ...string) bool { return md.Says(lower, phrases...) }
	switch {
	case has("holds: once"):
		return spec.Once, ""
	case has("holds: always", "after each milestone", "after every milestone", "at each milestone", "at every milestone", "매 마일스톤"),
		md.Says(d.Group+title, "every milestone", "each milestone", "per-milestone", "모든 마일스톤", "각 마일스톤"):
		return spec.Always, ""
	case !has("fail", " red", "(red", "[red", "실패", " only"):
		return spec.Lasting, ""
	}
	// Further down, such words more often tell the story of the change.
	head := d.Title + "\n" + text[:min(len(text), 250)]
	milestone := ""
	if match := pinned().FindStringSubmatch(head); match != nil {
		milestone = match[1] + match[2]
	}
	only := milestone != "" && md.Says(head, strings.ToLower(milestone)+" only", "only at "+strings.ToLower(milestone))
	red := strings.Contains(head, "(RED)") || strings.Contains(head, "[RED]") || milestone != "" && testsFail().MatchString(head)
	if only || red && !md.Says(head, "green", "then pass", "and pass") {
		return spec.Once, milestone
	}
	return spec.Lasting, ""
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
