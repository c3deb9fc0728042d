package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Extent is where a statement lies in the source.
type Extent struct{ Start, End, FirstLine, LastLine int }

// Split finds each statement's text. A here-document belongs to its statement,
// and so does whatever stands between the two.
func Split(source string, stmts []*syntax.Stmt) ([]Extent, error) {
	var extents []Extent
	for _, stmt := range stmts {
		start, end := Offset(stmt.Pos()), CodeEnd(stmt)
		if stmt.Background {
			end = Offset(stmt.Semicolon) + 1
		}
		e := Extent{Start: start, FirstLine: int(stmt.Pos().Line())}
		if n := len(extents) - 1; n >= 0 && start < extents[n].End {
			e, extents = extents[n], extents[:n]
		}
		e.End = max(e.End, end)
		for r := range Nodes[*syntax.Redirect](stmt) {
			if r.Hdoc != nil {
				e.End = max(e.End, Offset(r.Hdoc.End()))
			}
		}
		if e.Start >= e.End || e.End > len(source) {
			return nil, fmt.Errorf("line %d is incomplete", e.FirstLine)
		}
		// The tree has no position for the last line of an empty here-document.
		for tries := 0; mayRunOn(source[e.Start:e.End]); tries++ {
			if e.End == len(source) || tries > 4 {
				return nil, fmt.Errorf("line %d is incomplete", e.FirstLine)
			}
			line, _, _ := strings.Cut(source[e.End+1:], "\n")
			e.End += 1 + len(line)
		}
		e.LastLine = e.FirstLine + strings.Count(source[e.Start:e.End], "\n")
		extents = append(extents, e)
	}
	return extents, nil
}

func mayRunOn(source string) bool {
	return (strings.Contains(source, "<<") || strings.HasSuffix(source, `\`)) && !StandsAlone(source)
}

// StandsAlone reports whether a line put after source would be a statement of its own.
func StandsAlone(source string) bool {
	file, err := Parse(source + "\n:")
	return err == nil && len(file.Stmts) > 1 && Offset(file.Stmts[len(file.Stmts)-1].Pos()) == len(source)+1
}

// Comment is one comment of a script, placed among its statements.
type Comment struct {
	Text string
	Line int
	// Above is the last statement that starts before the comment, or -1.
	Above    int
	Inside   bool // of that statement
	Trailing bool // on that statement's last line
	// Follows and Heads say that only comments stand between it and the
	// statement above, or the one below.
	Follows, Heads bool
}

// PlaceComments returns the comments of a script in order, given the extents of its statements.
func PlaceComments(source string, file *syntax.File, extents []Extent) []Comment {
	found := slices.SortedFunc(Nodes[*syntax.Comment](file), func(a, b *syntax.Comment) int { return cmp.Compare(Offset(a.Hash), Offset(b.Hash)) })
	var comments []Comment
	above := -1
	for _, n := range found {
		at := Offset(n.Hash)
		for above+1 < len(extents) && extents[above+1].Start < at {
			above++
		}
		c := Comment{Text: strings.TrimSpace(strings.TrimLeft(n.Text, "#")), Line: int(n.Hash.Line()), Above: above}
		if above >= 0 {
			e := extents[above]
			// After the opening of a here-document, a comment is at its statement's end.
			c.Trailing = c.Line == e.LastLine || c.Line == e.FirstLine && at < e.End && strings.Contains(source[e.Start:at], "<<")
			c.Inside = at < e.End && !c.Trailing
			previous := len(comments) - 1
			c.Follows = c.Line <= e.LastLine+1 || previous >= 0 && comments[previous].Follows && comments[previous].Line == c.Line-1
		}
		comments = append(comments, c)
	}
	for i := len(comments) - 1; i >= 0; i-- {
		c := &comments[i]
		c.Heads = !c.Trailing && !c.Inside && (c.Above+1 < len(extents) && extents[c.Above+1].FirstLine == c.Line+1 ||
			i+1 < len(comments) && comments[i+1].Heads && comments[i+1].Line == c.Line+1)
	}
	return comments
}
