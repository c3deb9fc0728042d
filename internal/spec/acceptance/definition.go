package acceptance

import (
	"strings"

	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// form is the way a block introduces a criterion. Earlier forms are surer.
type form int

const (
	heading form = iota
	paragraph
	item
	row
	// tagged is a heading that ends in the id: "Scenario 2 (AC-004)".
	tagged
)

// definition is a block that opens with a criterion's id.
type definition struct {
	id    string
	form  form
	index int
	// rest is the block's text after the id.
	rest string
	// group is the heading above it. listed means that this heading, or one
	// above it, opens a part that only lists criteria.
	group  string
	listed bool
}

// cutter splits an id off the start of a block's text.
type cutter func(text string) (id, rest string)

// cutAC reads AC-CART-001, also after a word such as "Scenario".
func cutAC(text string) (id, rest string) {
	for _, word := range []string{"Scenario ", "시나리오 ", "Criterion "} {
		text = strings.TrimPrefix(text, word)
	}
	return ids.Cut("AC", text)
}

var scenario = text.Pattern(`^(?i:(?:test |acceptance )?scenario|test case|(?:테스트 )?시나리오) ?#?([A-Z]{0,3}-?\d+(?:[.-]\d+)*[a-z]?|[A-Z]\b)`)

// cutScenario reads the ids of SPECs that have no AC: "Scenario 1", GWT-1, ACC-001.
func cutScenario(text string) (id, rest string) {
	for _, prefix := range []string{"GWT", "ACC", "TC", "TS", "SC", "AS", "AT", "S"} {
		if id, rest := ids.Cut(prefix, text); id != "" && strings.HasPrefix(text, prefix) && !strings.HasPrefix(id, "S-") {
			return id, rest
		}
	}
	if match := scenario().FindStringSubmatch(text[:min(len(text), 48)]); match != nil {
		return "Scenario-" + match[1], text[len(match[0]):]
	}
	return "", text
}

// definitions finds the blocks of doc that may define a criterion.
func definitions(doc *md.Doc, cut cutter) []definition {
	var found []definition
	// listedAt is the level of the heading that opened a mere listing, or 0.
	group, listedAt := "", 0
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		own := defines(b, cut)
		if b.Kind == md.Heading && b.Level <= listedAt {
			listedAt = 0
		}
		for _, d := range own {
			d.index, d.group, d.listed = i, group, listedAt > 0 && d.form != heading
			found = append(found, d)
		}
		if b.Kind == md.Heading && len(own) == 0 {
			if group = b.Text; listedAt == 0 && b.Level > 1 && onlyLists(b.Text) {
				listedAt = b.Level
			}
		}
	}
	return found
}

// onlyLists reports whether a section cites criteria rather than defining them.
func onlyLists(heading string) bool {
	return md.Says(heading, "traceab", "definition of done", "dod", "severity", "history", "changelog", "out of scope", "coverage map",
		"coverage matrix", "mapping", "closure gate", "indirect verif", "추적", "완료 정의", "완료 조건", "이력", "매핑", "심각도") &&
		!md.Says(heading, "acceptance criteria", "ac matrix", "given", "수용 기준", "인수 기준")
}

// defines returns the criteria that b introduces: one, or several for a
// heading such as "AC-1 / AC-2".
func defines(b *md.Block, cut cutter) []definition {
	text, f := b.Text, heading
	switch b.Kind {
	case md.Code:
		return nil
	case md.Row:
		if text, f = b.Cells[0], row; len(b.Cells) > 2 && strings.Trim(text, "0123456789 ✅☐") == "" {
			text = b.Cells[1]
		}
	case md.Paragraph:
		f = paragraph
	case md.Item:
		f = item
	case md.Heading:
	}
	id, rest := cut(strings.TrimPrefix(md.Unadorned(text), "`"))
	rest = strings.TrimPrefix(rest, "`")
	switch {
	case id == "" && f == heading:
		return taggedBy(text)
	case id == "" || f != heading && f != row && !isSetOff(text, rest):
		return nil
	case !ids.Continues("AC", id, rest):
		return []definition{{id: id, form: f, rest: rest}}
	case f == heading || f == paragraph && strings.HasPrefix(text, "**"):
		return taggedBy("(" + text[:min(len(text), 200)])
	}
	return nil
}

// isSetOff tells "AC-1: …" and "**AC-1** …" from a sentence that starts with an id.
func isSetOff(text, rest string) bool {
	if strings.HasPrefix(text, "**") && !strings.HasPrefix(rest, "'") {
		return true
	}
	rest = strings.TrimLeft(rest, " ")
	return rest == "" || strings.IndexAny(rest, ":：—–-([].*\n") == 0 || strings.HasPrefix(rest, "Given")
}

// taggedBy returns the criteria that a heading names in brackets or after a dash.
func taggedBy(text string) []definition {
	var found []definition
	if open := strings.IndexAny(text, "([—:"); open >= 0 && !md.Says(text, "edge", "ec-", "note") {
		for id, rest := range ids.All("AC", text[open:]) {
			if strings.HasPrefix(rest, "..") || strings.HasPrefix(strings.TrimSpace(rest), "~") {
				return nil
			}
			found = append(found, definition{id: id, form: tagged, rest: strings.Trim(text, "(*")})
		}
	}
	return found
}
