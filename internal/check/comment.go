package check

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// comment is one comment of a script, placed among its statements.
type comment struct {
	text string
	line int
	// above is the last statement that starts before the comment, or -1.
	above    int
	inside   bool // of that statement
	trailing bool // on that statement's last line
	// follows and heads say that only comments stand between it and the
	// statement above, or the one below.
	follows, heads bool
}

func placeComments(source string, file *syntax.File, extents []extent) []comment {
	found := slices.SortedFunc(nodes[*syntax.Comment](file), func(a, b *syntax.Comment) int { return cmp.Compare(offset(a.Hash), offset(b.Hash)) })
	var comments []comment
	above := -1
	for _, n := range found {
		at := offset(n.Hash)
		for above+1 < len(extents) && extents[above+1].start < at {
			above++
		}
		c := comment{text: strings.TrimSpace(strings.TrimLeft(n.Text, "#")), line: int(n.Hash.Line()), above: above}
		if above >= 0 {
			e := extents[above]
			// After the opening of a here-document, a comment is at its statement's end.
			c.trailing = c.line == e.lastLine || c.line == e.firstLine && at < e.end && strings.Contains(source[e.start:at], "<<")
			c.inside = at < e.end && !c.trailing
			previous := len(comments) - 1
			c.follows = c.line <= e.lastLine+1 || previous >= 0 && comments[previous].follows && comments[previous].line == c.line-1
		}
		comments = append(comments, c)
	}
	for i := len(comments) - 1; i >= 0; i-- {
		c := &comments[i]
		c.heads = !c.trailing && !c.inside && (c.above+1 < len(extents) && extents[c.above+1].firstLine == c.line+1 ||
			i+1 < len(comments) && comments[i+1].heads && comments[i+1].line == c.line+1)
	}
	return comments
}

func (b *binder) bindComments(source string, file *syntax.File, extents []extent) {
	if !strings.Contains(source, "#") {
		return
	}
	comments := placeComments(source, file, extents)
	var headings []comment
	for i := 0; i < len(comments); i++ {
		c := comments[i]
		prose, label := cutLabel(c.text)
		e, canonical := parseCanonical(prose)
		switch {
		case c.inside:
			if label != unlabelled {
				b.bindInside(c, prose, label)
			}
		case label == canonicalLabel && canonical && (c.above >= 0 || c.heads):
			b.bindCanonical(max(c.above, 0), e)
		case c.above < 0 && !c.heads:
			if label != unlabelled {
				b.leave(0, c.text)
			}
		case c.heads && (!c.follows || label == unlabelled && !b.isTerse(c) || label == embeddedLabel):
			headings = append(headings, c)
		case label == unlabelled:
			b.bindUnlabelled(c, extents)
		default:
			more := continuation(comments[i:], prose == "")
			i += len(more)
			b.bindLabelled(c, prose, more, extents)
		}
	}
	for _, c := range headings {
		b.bindHeading(c)
	}
}

// bindInside binds an expectation from within a loop or a group. It is one for
// the whole statement only if it follows the one command there that prints.
func (b *binder) bindInside(c comment, prose string, label labelKind) {
	sh := b.shapes[c.above]
	e, canonical := parseCanonical(prose)
	switch last := sh.last(); {
	case sh.several || last.role == compound || c.line < b.statements[c.above].Line+int(last.stmt.End().Line())-1:
		b.leave(c.above, c.text)
	case label == canonicalLabel && canonical && (!sh.loops || e.metBySilence() || sh.counts()):
		b.add(c.above, e)
	case !sh.loops || sh.counts():
		b.bindProse(c.above, prose)
	default:
		b.leave(c.above, c.text)
	}
}

// continuation returns the comment lines that carry on the first one.
func continuation(comments []comment, awaited bool) []string {
	var lines []string
	for i, c := range comments[1:] {
		_, label := cutLabel(c.text)
		if c.line != comments[i].line+1 || c.above != comments[0].above || label != unlabelled || c.heads && !awaited {
			break
		}
		lines = append(lines, c.text)
	}
	return lines
}

func (b *binder) bindLabelled(c comment, prose string, more []string, extents []extent) {
	if prose == "" && mentions(c.text, "output|출력") && len(more) > 0 {
		b.bindOutput(c.above, strings.Join(more, "\n"))
		return
	}
	if mentions(c.text[:len(c.text)-len(prose)], "output|출력") {
		prose = "output: " + prose
	}
	if mentions(c.text[:max(0, len(c.text)-len(prose))], "exit|종료") {
		prose = "exit " + prose
	}
	prose = strings.TrimSpace(strings.Join(append([]string{prose}, more...), "\n"))
	b.bindShared(b.sharing(c, extents), prose)
}

// sharing returns the statements that a comment may be about: the one above it,
// and those directly before that which run the same tool and have no comment.
func (b *binder) sharing(c comment, extents []extent) []int {
	first := c.above
	if b.reported(first) >= 0 {
		return []int{first}
	}
	for first > 0 && b.statements[first-1].bare() && extents[first].firstLine-extents[first-1].lastLine <= 1 {
		if c.trailing && extents[first-1].lastLine != c.line || b.shapes[first-1].subject().role != b.shapes[c.above].subject().role {
			break
		}
		first--
	}
	return append(slices.DeleteFunc(b.candidates(first, c.above), func(i int) bool { return i == c.above }), c.above)
}

// isTerse reports whether a comment between two statements is a bare result,
// such as ">= 1", which can only be about the one above.
func (b *binder) isTerse(c comment) bool {
	tokens := tokenize(c.text)
	_, r := b.readFor(c.above, c.text)
	return r.whole && len(r.expect) > 0 && (tokens[0].class == prefixOp || tokens[0].class == numeral || tokens[0].class == exitWord)
}

// bindUnlabelled binds a comment that may be a result or only a description.
func (b *binder) bindUnlabelled(c comment, extents []extent) {
	_, r := b.readFor(c.above, c.text)
	switch {
	case b.shapes[c.above].prepares() && b.reported(c.above) < 0 && !b.shapes[c.above].showsValue(b.assigned):
	case !c.follows && !r.whole:
	case r.whole && len(r.expect) > 0, statesResult(c.text), b.statements[c.above].bare() && b.doubts(c.above, c.text):
		b.bindShared(b.sharing(c, extents), c.text)
	}
}

// bindHeading reads a comment that stands over a statement with no expectation of its own.
func (b *binder) bindHeading(c comment) {
	i := c.above + 1
	for i+1 < len(b.statements) && b.shapes[i].prepares() {
		i++
	}
	prose, label := cutLabel(c.text)
	switch {
	case !b.statements[i].bare():
	case label != unlabelled && !c.follows:
		b.bindProse(i, prose)
	case label != unlabelled, b.doubts(i, c.text):
		b.leave(i, c.text)
	}
}

// doubts reports whether a description suggests that the command is meant to fail.
func (b *binder) doubts(i int, description string) bool {
	sh := b.shapes[i]
	if sh.negated || sh.announces() || sh.prepares() {
		return false
	}
	if sh.lists() && sh.last().role != comparer {
		return usesWord(description, "no not none nothing never zero 0 absent absence removed gone deleted empty without stale leftover") ||
			mentions(description, "없|않|제거|부재|삭제|금지|0건")
	}
	return sh.last().role == program && (usesWord(description, "fail fails reject rejects rejected refuse refuses refused non-zero") || mentions(description, "실패|거부"))
}

// statesResult reports whether a comment has the marks of an expected result.
func statesResult(text string) bool {
	return slices.ContainsFunc(clausesOf(tokenize(text)), func(c clause) bool {
		return c.afterArrow || c.prints || c.returns || strings.ContainsAny(c.pattern, "xz") || strings.HasPrefix(c.pattern, "q") ||
			slices.ContainsFunc(c.tokens, func(t token) bool { return t.class == amount && (t.written || t.unit != 0) })
	}) || usesWord(text, "must should shall review manually hand inspect") || mentions(text, "수동|검토|육안")
}

// labelKind is how a comment says that it holds an expectation.
type labelKind int

const (
	unlabelled     labelKind = iota
	canonicalLabel           // "expect:"
	leadingLabel             // "Expected output:", "기대:", "→"
	embeddedLabel            // "the old name is gone (expect 0)"
)

// cutLabel returns what follows a comment's label.
func cutLabel(text string) (string, labelKind) {
	if head, rest, ok := strings.Cut(text, ":"); ok && strings.EqualFold(strings.TrimSpace(head), "expect") {
		return strings.TrimSpace(rest), canonicalLabel
	}
	if m := leadingLabels().FindString(text); m != "" {
		return strings.TrimSpace(text[len(m):]), leadingLabel
	}
	if !mentions(text, "expect|기대") {
		return text, unlabelled
	}
	if m := embeddedLabels().FindStringIndex(text); m != nil {
		rest := strings.TrimSpace(text[m[1]:])
		if strings.Count(rest, ")") > strings.Count(rest, "(") {
			rest = strings.TrimSuffix(rest, ")")
		}
		return rest, embeddedLabel
	}
	return text, unlabelled
}

var (
	leadingLabels = lazyPattern(
		`\A(?i:expect(ed|s|ation)?\b( (output|result|value|count|exit( code| status)?)\s*:)?\s*:?`,
		`(want|result|output|pass (criterion|condition))\s*:`,
		`(기대|예상)\s?(결과|출력|값|치)?\s*:?`, `→|->|=>|⇒)`,
	)
	embeddedLabels = lazyPattern(`(?i:[(,;:.—-] ?expect(ed)?\b:?)`, `[(,;—] ?기대\s*:`)
)
