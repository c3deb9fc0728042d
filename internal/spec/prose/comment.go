package prose

import (
	"slices"
	"strings"

	"lead/internal/check/shell"
	"lead/internal/text"
)

func (a *attacher) attachComments() {
	comments := a.Comments
	var headings []shell.Comment
	for i := 0; i < len(comments); i++ {
		c := comments[i]
		prose, label := cutLabel(c.Text)
		switch {
		case c.Inside:
			if label != unlabelled {
				a.attachInside(c, prose)
			}
		case c.Above < 0 && !c.Heads:
			if label != unlabelled {
				a.LeaveUnread(0, c.Text)
			}
		case c.Heads && (!c.Follows || label == unlabelled && !a.isTerse(c) || label == embeddedLabel):
			headings = append(headings, c)
		case label == unlabelled:
			a.attachUnlabelled(c)
		default:
			more := continuation(comments[i:], prose == "")
			i += len(more)
			a.attachLabelled(c, prose, more)
		}
	}
	for _, c := range headings {
		a.attachHeading(c)
	}
}

// attachInside attaches an expectation from within a loop or a group.
func (a *attacher) attachInside(c shell.Comment, prose string) {
	if sh := a.Shapes[c.Above]; a.FollowsOnlyCommand(c) && (!sh.Loops || sh.Counts()) {
		a.attachProse(c.Above, prose)
	} else {
		a.LeaveUnread(c.Above, c.Text)
	}
}

// continuation returns the comment lines that carry on the first one.
func continuation(comments []shell.Comment, awaited bool) []string {
	var lines []string
	for i, c := range comments[1:] {
		_, label := cutLabel(c.Text)
		if c.Line != comments[i].Line+1 || c.Above != comments[0].Above || label != unlabelled || c.Heads && !awaited {
			break
		}
		lines = append(lines, c.Text)
	}
	return lines
}

func (a *attacher) attachLabelled(c shell.Comment, prose string, more []string) {
	if prose == "" && text.Mentions(c.Text, "output|출력") && len(more) > 0 {
		a.attachOutput(c.Above, strings.Join(more, "\n"))
		return
	}
	label := c.Text[:len(c.Text)-len(prose)]
	if text.Mentions(label, "output|출력") {
		prose = "output: " + prose
	}
	if text.Mentions(label, "exit|종료") {
		prose = "exit " + prose
	}
	prose = strings.TrimSpace(strings.Join(append([]string{prose}, more...), "\n"))
	a.attachShared(a.sharing(c), prose)
}

// sharing returns the statements that a comment may be about: the one above it,
// and those directly before that which run the same tool and have no comment.
func (a *attacher) sharing(c shell.Comment) []int {
	first, extents := c.Above, a.Extents
	if a.StatusPrintedBy(first) >= 0 {
		return []int{first}
	}
	for first > 0 && a.Statements[first-1].Bare() && extents[first].FirstLine-extents[first-1].LastLine <= 1 {
		if c.Trailing && extents[first-1].LastLine != c.Line || a.Shapes[first-1].Subject().Role != a.Shapes[c.Above].Subject().Role {
			break
		}
		first--
	}
	return append(slices.DeleteFunc(a.candidates(first, c.Above), func(i int) bool { return i == c.Above }), c.Above)
}

// isTerse reports whether a comment between two statements is a bare result,
// such as ">= 1", which can only be about the one above.
func (a *attacher) isTerse(c shell.Comment) bool {
	tokens := tokenize(c.Text)
	_, r := a.readFor(c.Above, c.Text)
	return r.whole && len(r.expect) > 0 && (tokens[0].class == prefixOp || tokens[0].class == numeral || tokens[0].class == exitWord)
}

// attachUnlabelled attaches a comment that may be a result or only a description.
func (a *attacher) attachUnlabelled(c shell.Comment) {
	_, r := a.readFor(c.Above, c.Text)
	switch {
	case a.Shapes[c.Above].Prepares() && a.StatusPrintedBy(c.Above) < 0 && !a.Shapes[c.Above].ShowsValue(a.Assigned):
	case !c.Follows && !r.whole:
	case r.whole && len(r.expect) > 0, statesResult(c.Text), a.Statements[c.Above].Bare() && a.doubts(c.Above, c.Text):
		a.attachShared(a.sharing(c), c.Text)
	}
}

// attachHeading reads a comment that stands over a statement with no expectation of its own.
func (a *attacher) attachHeading(c shell.Comment) {
	i := c.Above + 1
	for i+1 < len(a.Statements) && a.Shapes[i].Prepares() {
		i++
	}
	prose, label := cutLabel(c.Text)
	switch {
	case !a.Statements[i].Bare():
	case label != unlabelled && !c.Follows:
		a.attachProse(i, prose)
	case label != unlabelled, a.doubts(i, c.Text):
		a.LeaveUnread(i, c.Text)
	}
}

// doubts reports whether a description suggests that the command is meant to fail.
func (a *attacher) doubts(i int, description string) bool {
	sh := a.Shapes[i]
	if sh.Negated || sh.ReportsOutcome() || sh.Prepares() {
		return false
	}
	if sh.Lists() && sh.Last().Role != shell.Comparer {
		return usesWord(description, "no not none nothing never zero 0 absent absence removed gone deleted empty without stale leftover") ||
			text.Mentions(description, "없|않|제거|부재|삭제|금지|0건")
	}
	return sh.Last().Role == shell.Program && (usesWord(description, "fail fails reject rejects rejected refuse refuses refused non-zero") || text.Mentions(description, "실패|거부"))
}

// statesResult reports whether a comment has the marks of an expected result.
func statesResult(words string) bool {
	return slices.ContainsFunc(clausesOf(tokenize(words)), func(c clause) bool {
		return c.afterArrow || c.prints || c.returns || c.holds(exitWord, nonZero) || c.tokens[0].class == amount ||
			slices.ContainsFunc(c.tokens, func(t token) bool { return t.class == amount && (t.written || t.unit != "") })
	}) || usesWord(words, "must should shall review manually hand inspect") || text.Mentions(words, "수동|검토|육안")
}

// labelKind is how a comment says that it holds an expectation.
type labelKind int

const (
	unlabelled    labelKind = iota
	leadingLabel            // "expect:", "Expected output:", "기대:", "→"
	embeddedLabel           // "the old name is gone (expect 0)"
)

// cutLabel returns what follows a comment's label.
func cutLabel(words string) (string, labelKind) {
	if head, rest, ok := strings.Cut(words, ":"); ok && strings.EqualFold(strings.TrimSpace(head), "expect") {
		return strings.TrimSpace(rest), leadingLabel
	}
	if m := leadingLabels().FindString(words); m != "" {
		return strings.TrimSpace(words[len(m):]), leadingLabel
	}
	if !text.Mentions(words, "expect|기대") {
		return words, unlabelled
	}
	if m := embeddedLabels().FindStringIndex(words); m != nil {
		rest := strings.TrimSpace(words[m[1]:])
		if strings.Count(rest, ")") > strings.Count(rest, "(") {
			rest = strings.TrimSuffix(rest, ")")
		}
		return rest, embeddedLabel
	}
	return words, unlabelled
}

var (
	leadingLabels = text.Pattern(`\A(?i:expect(ed|s|ation)?\b( (output|result|value|count|exit( code| status)?)\s*:)?\s*:?|` +
		`(want|result|output|pass (criterion|condition))\s*:|` +
		`(기대|예상)\s?(결과|출력|값|치)?\s*:?|→|->|=>|⇒)`)
	embeddedLabels = text.Pattern(`(?i:[(,;:.—-] ?expect(ed)?\b:?)|[(,;—] ?기대\s*:`)
)
