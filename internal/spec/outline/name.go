package outline

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// Naming is a way to number the parts of a plan. Where a plan uses several, the
// earliest here names its milestones.
type Naming int

const (
	// ByM is M1, M-1, "Milestone 1", "Milestone M1" or "마일스톤 1".
	ByM Naming = iota
	// ByPhase is "Phase 1".
	ByPhase
	// ByWave is "Wave 1", "Round 1", "Stage 1", "Sprint 1", "Day 1" or "Week 1".
	ByWave
	// ByTask is "Task 1", "Step 1" or "Iteration 1".
	ByTask
	// ByTag is "(M1)" at the end of a heading.
	ByTag
	// ByGoal is "Primary Goal", then Secondary and so on.
	ByGoal
	// ByNumber is a bare "1." at the start of a heading.
	ByNumber
)

const number = `\d{1,4}(?:[.-]\d{1,3})*[a-z]?`

var (
	named = text.Pattern(`^(?:(?i:(m|milestone|마일스톤|phase|wave|round|stage|sprint|day|week|task|step|iteration|단계))[ -]?M?(` + number + `|[A-Z])\b` +
		`|(?i:(?:primary|secondary|tertiary|final|optional) goal)|\d차 목표|최종 목표|(\d+)단계)`)
	numbered = text.Pattern(`^(\d{1,4})(?:[.):] | [^\d])`)
	cited    = text.Pattern(`(?:\b[Mm]-?|(?i:\b(?:milestone|phase|wave|task|step)s?|마일스톤) )(` + number + `)\b`)
)

// name is the start of a heading, item or cell that numbers a part of a plan.
type name struct {
	naming Naming
	// id is empty for a goal, which is numbered by its place.
	id, rest string
}

func cutName(text string) (name, bool) {
	bare := strings.TrimPrefix(md.Unadorned(text), "`")
	// Most blocks are prose, which is quicker to rule out by its first letter.
	start := bare[:min(len(bare), 40)]
	if first, _ := utf8.DecodeRuneInString(start); !strings.ContainsRune("mpwrsdtifo0123456789마단최", unicode.ToLower(first)) {
		return name{}, false
	}
	match := named().FindStringSubmatch(start)
	if match == nil {
		return name{}, false
	}
	n := name{naming: ByTask, id: milestoneID(match[2] + match[3]), rest: strings.TrimLeft(bare[len(match[0]):], "`]")}
	switch word := md.Lower(match[1]); word {
	case "m", "milestone", "마일스톤":
		// "MX" is a word, while "Milestone A" is a milestone.
		n.naming = ByM
		return n, word != "m" || match[2][0] <= '9' && !strings.Contains(match[0], " ")
	case "phase":
		n.naming = ByPhase
	case "wave", "round", "stage", "sprint", "day", "week":
		n.naming = ByWave
	case "":
		if match[3] == "" {
			n.naming = ByGoal
		}
	}
	return n, match[2] == "" || match[2][0] <= '9' || strings.Contains(match[0], " ")
}

func cutNumber(text string) (name, bool) {
	text = strings.TrimLeft(text, "* ")
	match := numbered().FindStringSubmatch(text[:min(len(text), 12)])
	if match == nil {
		return name{}, false
	}
	return name{naming: ByNumber, id: milestoneID(match[1]), rest: text[len(match[1])+1:]}, true
}

// milestoneID spells every numbering as M1, M2 and so on.
func milestoneID(number string) string {
	switch {
	case number == "":
		return ""
	case number[0] >= 'A':
		return "M" + strconv.Itoa(int(number[0]-'A')+1)
	case len(number) > 1 && number[0] == '0' && '0' <= number[1] && number[1] <= '9':
		return milestoneID(number[1:])
	}
	return "M" + number
}

// Cited returns the milestones that text names. M2-M4 and M2..M4 include M3.
func Cited(text string) []string {
	var found []string
	end := 0
	for _, at := range cited().FindAllStringSubmatchIndex(text, -1) {
		id := milestoneID(text[at[2]:at[3]])
		if joint := strings.TrimSpace(text[end:at[0]]); len(found) > 0 && slices.Contains([]string{"-", "–", "..", "~", "through"}, joint) {
			low, lowErr := strconv.Atoi(found[len(found)-1][1:])
			high, highErr := strconv.Atoi(id[1:])
			for n := low + 1; lowErr == nil && highErr == nil && n < high && len(found) < spec.MaxMilestones; n++ {
				found = append(found, "M"+strconv.Itoa(n))
			}
		}
		found, end = append(found, id), at[1]
	}
	return found
}

// Listed returns the milestones of a text that is nothing but a list of them.
func Listed(text string) []string {
	if _, ok := cutName(text); !ok {
		return nil
	}
	if rest := strings.ReplaceAll(cited().ReplaceAllString(text, ""), "and", ""); strings.Trim(rest, " \n*`,+/&.~–-→") != "" {
		return nil
	}
	return Cited(text)
}

// Tags returns the milestones that text puts in brackets: "(M2)", "[M2]", "(REQ-1, M2)".
func Tags(text string) []string {
	var tags []string
	for {
		open := strings.IndexAny(text, "([")
		if open < 0 {
			return tags
		}
		text = text[open+1:]
		if end := strings.IndexAny(text, "()[]"); end >= 0 {
			for _, part := range strings.FieldsFunc(text[:end], func(r rune) bool { return r == ',' || r == ';' }) {
				tags = append(tags, Listed(part)...)
			}
		}
	}
}

// closingName reads a heading that ends in its milestone, as "Parser (M1)" does.
func closingName(heading string) (name, bool) {
	title, tag, _ := strings.Cut(md.Unadorned(heading), " (M")
	number, closed := strings.CutSuffix(tag, ")")
	_, err := strconv.ParseUint(number, 10, 12)
	return name{naming: ByTag, id: milestoneID(number), rest: " " + title}, closed && err == nil
}

// Opening returns the milestone that a heading starts with, if any.
func Opening(heading string) []string {
	if n, ok := cutName(heading); ok && n.naming <= ByWave {
		return []string{n.id}
	}
	return nil
}

// NamesTask reports whether a heading opens with the name of a part of a plan, such as "Task 3".
func NamesTask(heading string) bool {
	n, ok := cutName(heading)
	return ok && n.naming <= ByTask && isSetOff(n.rest, true)
}
