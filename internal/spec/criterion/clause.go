package criterion

import (
	"slices"
	"strings"

	"lead/internal/spec/md"
)

// role is the part that a clause plays in a criterion.
type role int

const (
	// claim says what must hold, under no label.
	claim role = iota
	given
	when
	then
	// verify says how to check, and expect what the check must show.
	verify
	expect
	// aside demands nothing: a baseline, a note, a requirement's id.
	aside
)

// clause is a run of prose with one role, or one code block.
type clause struct {
	role role
	text string
	line int
	code *md.Block
	// cell marks text from a table, and listed text from a nested list item.
	cell, listed bool
}

// roleOf reads a label or a column's header, in lower case.
func roleOf(label string) (role, bool) {
	first, _, _ := strings.Cut(label, " ")
	switch {
	case first == "given" || first == "precondition" || first == "setup" || label == "전제" || label == "전제조건":
		return given, true
	case first == "when" || label == "and when":
		return when, true
	case first == "then":
		return then, true
	case md.Holds(label, "baseline", "before", "현재", "베이스라인") && !strings.Contains(label, "→"):
		return aside, true
	case slices.Contains([]string{"alternate", "alternative", "fallback"}, first):
		return aside, true
	case first == "pass" || md.Holds(label, "expect", "pass cond", "pass crit", "target", "baseline", "기대", "통과", "예상"):
		return expect, true
	case slices.Contains([]string{"test shape", "test fixture", "테스트 위치", "ac coverage"}, label):
		return aside, true
	case first == "run" || first == "test" || first == "how" || label == "자동" ||
		md.Holds(label, "verif", "command", "evidence", "check", "validation", "검증", "명령", "확인", "증거") && !md.Holds(label, "falsif"):
		return verify, true
	case first == "result" || first == "output" || first == "결과" || label == "단언":
		return then, true
	}
	return aside, slices.Contains([]string{
		"note", "notes", "rationale", "why", "source", "maps", "mapped", "traces", "traceability", "covers", "req", "reqs", "requirement",
		"requirements", "severity", "sev", "priority", "milestone", "status", "example", "falsification", "closure", "holds", "class",
		"주석", "비고", "참고", "근거", "담당", "대응", "요구사항", "마일스톤", "우선순위", "상태",
	}, first)
}

// clauses cuts a criterion's blocks into clauses. What stands below a heading
// or a bare label, or is indented under one, takes its role.
func clauses(blocks []md.Block) []clause {
	var all []clause
	// section is the role of the last heading, and opened[d] that of the last label at depth d.
	section, opened := claim, map[int]role{}
	for i := range blocks {
		b := &blocks[i]
		inherited, ok := opened[b.Depth-1]
		if !ok {
			inherited = section
		}
		switch b.Kind {
		case md.Heading:
			label, _, _ := strings.Cut(md.Unadorned(b.Text), ":")
			if section, ok = roleOf(md.Lower(md.Plain(label))); !ok {
				section = claim
			}
			clear(opened)
			all = append(all, clause{role: section, line: b.Line})
		case md.Code:
			all = append(all, clause{role: lastRole(all), line: b.Line, code: b})
		case md.Row:
			all = append(all, rowClauses(b)...)
		case md.Paragraph, md.Item:
			from := len(all)
			all = appendProse(all, b, inherited)
			if opened[b.Depth] = inherited; len(all) > from && (b.Depth > 0 || introduces(all[len(all)-1].text)) {
				opened[b.Depth] = lastRole(all)
			}
		}
	}
	return all
}

func lastRole(all []clause) role {
	if len(all) == 0 {
		return claim
	}
	return all[len(all)-1].role
}

// introduces reports whether text leads up to what comes next.
func introduces(text string) bool {
	text = strings.TrimRight(text, " *\n")
	return text == "" || strings.HasSuffix(text, ":")
}

// rowClauses reads a row by its headers, or by its first cell as in "| Then | … |".
func rowClauses(b *md.Block) []clause {
	if r, ok := roleOf(md.Lower(md.Plain(b.Cells[0]))); ok && len(b.Cells) == 2 && len(b.Cells[0]) < 32 {
		return []clause{{role: r, text: b.Cells[1], line: b.Line, cell: true}}
	}
	var row []clause
	for i, cell := range b.Cells {
		c := clause{text: cell, line: b.Line, cell: true}
		if i < len(b.Header) {
			header, _, _ := strings.Cut(md.Lower(md.Plain(b.Header[i])), "(")
			if r, ok := roleOf(strings.TrimSpace(header)); ok {
				c.role = r
			}
		}
		if strings.Trim(cell, " -—") != "" {
			row = append(row, c)
		}
	}
	// An expectation binds to the command before it, whatever the order of the columns.
	slices.SortStableFunc(row, func(a, b clause) int { return int(a.role - b.role) })
	return row
}

// appendProse cuts a paragraph at each label that opens a line or a sentence,
// and at each Given, When and Then.
func appendProse(all []clause, b *md.Block, inherited role) []clause {
	current := clause{role: inherited, line: b.Line, listed: b.Kind == md.Item}
	prose, start := md.Prose(b.Text), 0
	for i := 0; i < len(prose); i++ {
		if i > 0 && prose[i-1] != ' ' && prose[i-1] != '\n' || prose[i] == ' ' {
			continue
		}
		before := strings.TrimRight(prose[max(0, i-4):i], " ")
		opening := before == "" || strings.ContainsAny(before[len(before)-1:], "\n.,;:)")
		r, width, ok := marker(prose[i:min(len(prose), i+maxMarker)], opening)
		if !ok && strings.HasSuffix(before, ",") {
			r, width, ok = nextStep(prose[i:], current.role)
		}
		if !ok {
			continue
		}
		if current.text = b.Text[start:i]; i > 0 {
			all = append(all, current)
		}
		if r == claim {
			r = lastRole(all)
		}
		current.role, current.line = r, current.line+strings.Count(b.Text[start:i], "\n")
		start, i = i+width, i+width-1
	}
	current.text = b.Text[start:]
	return append(all, current)
}

// nextStep reads the lower-case keyword in "Given a, when b, then c".
func nextStep(s string, current role) (r role, width int, ok bool) {
	switch {
	case current == given && strings.HasPrefix(s, "when "):
		return when, len("when "), true
	case (current == given || current == when) && strings.HasPrefix(s, "then "):
		return then, len("then "), true
	}
	return claim, 0, false
}

// maxMarker is how far a label and the remark in brackets after it may reach.
const maxMarker = 400

// marker reads the label or keyword at the start of s. The role of "And" is
// claim: it goes on with the role before it.
func marker(s string, opening bool) (r role, width int, ok bool) {
	bare := strings.TrimLeft(s, "*_")
	emphasised := len(bare) < len(s)
	if !opening && !emphasised && !strings.HasPrefix(s, "THEN ") {
		return claim, 0, false
	}
	for i, keyword := range []string{"And", "Given", "When", "Then"} {
		rest, found := strings.CutPrefix(bare, keyword)
		if !found && keyword != "And" {
			rest, found = strings.CutPrefix(bare, strings.ToUpper(keyword))
		}
		if found && (rest == "" || strings.ContainsAny(rest[:1], " *_:\n")) {
			return role(i), len(s) - len(strings.TrimLeft(rest, "*_: ")), true
		}
	}
	line, _, _ := strings.Cut(s, "\n")
	for _, opener := range []string{"PASS when ", "Expect "} {
		if strings.HasPrefix(line, opener) {
			return expect, len(opener), true
		}
	}
	if !opening {
		return claim, 0, false
	}
	label, value, labelled := md.Label(strings.ReplaceAll(line, "`", "'"))
	if !labelled || len(strings.Fields(label)) > 4 || strings.ContainsAny(label, ",.") {
		return claim, 0, false
	}
	r, ok = roleOf(label)
	return r, len(line) - len(value), ok
}
