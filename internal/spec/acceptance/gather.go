package acceptance

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
)

// gatherer collects, for each criterion, the pieces of a file that speak of it.
type gatherer struct {
	doc     *md.Doc
	index   *ids.Index
	shared  *criterion.Shared
	entries []*entry
	byID    map[string]*entry
	// handedOut marks the fences that were shared out by their comments.
	handedOut map[int]bool
}

type entry struct {
	criterion.Draft
	// form and level are those of the definition which gave the title and the place.
	form  form
	level int
	// rows are read last: they often repeat the other pieces in short.
	rows []criterion.Piece
	// empty means a heading with nothing of its own below it, and groups one
	// with criteria below it that are not its siblings.
	empty, groups bool
}

func (g *gatherer) gather(s *spec.Spec, defs []definition) {
	starts := make([]bool, len(g.doc.Blocks))
	for _, d := range defs {
		starts[d.index] = starts[d.index] || d.form != row || g.byID[d.id] == nil
		g.enter(s, d)
	}
	bodies := make([][]md.Block, len(defs))
	owners := map[int]string{}
	for i, d := range defs {
		bodies[i] = g.body(d, starts)
		for _, b := range bodies[i] {
			owners[b.Line] = d.id
		}
	}
	shares := g.shareFences(owners)
	for i, d := range defs {
		e := g.byID[d.id]
		if d.form == row {
			e.rows = append(e.rows, criterion.Piece{Blocks: bodies[i], Text: bodies[i][0].Record()})
			continue
		}
		e.Pieces = append(e.Pieces, g.piece(d, bodies[i]))
		e.empty = e.empty && len(bodies[i]) == 1 && d.form == heading
		if next := i + 1; next < len(defs) && len(md.Extent(g.doc.Blocks, d.index)) > len(bodies[i]) && defs[next].id != d.id {
			e.groups = ids.Family(defs[next].id) != ids.Family(d.id) || ids.Parent(defs[next].id) == d.id
		}
	}
	for _, share := range shares {
		e := g.byID[share.id]
		e.Pieces, e.empty = append(e.Pieces, share.Piece), false
	}
}

// enter notes a definition. The surest one gives the criterion its title and place.
func (g *gatherer) enter(s *spec.Spec, d definition) {
	b := g.doc.Blocks[d.index]
	at := g.doc.At(b)
	e := g.byID[d.id]
	switch {
	case e == nil:
		e = &entry{empty: true}
		g.entries, g.byID[d.id] = append(g.entries, e), e
	case e.form == heading && d.form == heading:
		if b.Level <= e.level {
			s.Warn(at, "%s is also defined at line %d; it must meet both", d.id, e.At.Line)
		}
		return
	case e.form <= d.form || d.listed:
		return
	}
	e.ID, e.At, e.Group, e.form, e.level = d.id, at, d.group, d.form, b.Level
	e.Title = cmp.Or(title(d, b), e.Title)
}

// body returns the blocks that a definition covers, itself included.
func (g *gatherer) body(d definition, starts []bool) []md.Block {
	blocks := g.doc.Blocks
	end := d.index + len(md.Extent(blocks, d.index))
	switch blocks[d.index].Kind {
	case md.Paragraph:
		for end < len(blocks) && blocks[end].Kind != md.Heading && !starts[end] {
			end++
		}
	case md.Item:
		// A fence and its expectation often follow an item without being indented.
		for end < len(blocks) && blocks[end].Depth == 0 && !starts[end] && continuesItem(blocks[end-1], blocks[end]) {
			end++
		}
	case md.Heading, md.Row, md.Code:
	}
	if next := slices.Index(starts[d.index+1:end], true); next >= 0 {
		end = d.index + 1 + next
	}
	return blocks[d.index:end]
}

func continuesItem(previous, b md.Block) bool {
	label, _, _ := md.Label(b.Text)
	return b.Kind == md.Code || b.Kind == md.Paragraph &&
		(md.Says(label, "verif", "expect", "pass", "then", "when", "given", "검증", "기대") || previous.Kind == md.Code && previous.Depth == 0)
}

func (g *gatherer) piece(d definition, body []md.Block) criterion.Piece {
	blocks := slices.DeleteFunc(slices.Clone(body), func(b md.Block) bool { return b.Kind == md.Code && g.handedOut[b.Line] })
	if blocks[0].Kind == md.Heading {
		// A heading is a title, unless it is all there is.
		if len(body) == 1 {
			blocks[0].Kind, blocks[0].Text = md.Paragraph, md.Caption(d.rest)
			return criterion.Piece{Blocks: blocks}
		}
		return criterion.Piece{Blocks: blocks[1:], Text: g.doc.Source(body[1:])}
	}
	blocks[0].Text = strings.TrimLeft(d.rest, "*")
	if remark, rest, ok := strings.Cut(blocks[0].Text, ")"); ok && strings.HasPrefix(remark, " (") && !strings.Contains(remark, "`") {
		blocks[0].Text = rest
	}
	// A bold line of its own is a title, as a heading is.
	if title, rest, ok := strings.Cut(d.rest, "**\n"); ok && !strings.ContainsAny(title, "*`\n") {
		blocks[0].Text = rest
		blocks[0].Line++
	}
	blocks[0].Text = strings.TrimLeft(blocks[0].Text, "*: ")
	return criterion.Piece{Blocks: blocks, Text: g.doc.Source(body)}
}

func title(d definition, b md.Block) string {
	if d.form != row {
		return md.Caption(d.rest)
	}
	best := ""
	for i, cell := range b.Cells[1:] {
		if i+1 < len(b.Header) && md.Says(b.Header[i+1], "criteri", "title", "descr", "summary", "subject", "statement", "scope", "내용", "설명", "기준") {
			return md.Plain(cell)
		}
		if len(strings.Trim(md.Prose(cell), "`")) > len(best) && !strings.HasPrefix(cell, "REQ-") && !strings.Contains(cell, d.id) {
			best = md.Plain(cell)
		}
	}
	return best
}

func (g *gatherer) criteria() []Found {
	var found []Found
	for _, e := range g.entries {
		if parent := g.byID[ids.Parent(e.ID)]; parent != nil && parent.empty {
			e.Group = parent.Group + "\n" + parent.Title
		}
		e.Pieces = append(e.Pieces, e.rows...)
		c := e.Read(g.shared)
		// A bare heading above AC-1a and AC-1b only groups them.
		if !e.empty || e.form != heading || !e.groups || len(c.Scripts) > 0 {
			found = append(found, Found{c, e.Group})
		}
	}
	return found
}
