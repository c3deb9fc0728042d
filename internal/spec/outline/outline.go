// Package outline finds the milestones of a plan, whatever they are called and
// however they are laid out, and reads what each declares.
package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

// Part is the piece of a plan that describes one milestone.
type Part struct {
	ID, Title string
	// Blocks start with the heading, item or row that names it.
	Blocks []md.Block
	// Naming is how it is numbered, if it is.
	Naming Naming
}

// Numbered reports whether nothing but a bare number marks the part.
func (p Part) Numbered() bool { return p.Naming == ByNumber }

// candidate is a block that opens with a name.
type candidate struct {
	name
	index int
	kind  md.Kind
	// expected means that it stands under a heading such as "Milestones".
	expected bool
}

// Find returns the parts of doc that are milestones. It accepts the namings up
// to loosest.
func Find(doc *md.Doc, loosest Naming) []Part {
	all := candidates(doc, loosest)
	for naming := ByM; naming <= loosest; naming++ {
		var best []Part
		for _, kind := range []md.Kind{md.Heading, md.Paragraph, md.Item, md.Row} {
			own := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.naming != naming || c.kind != kind })
			// Outside their own section, lists and tables more often sum up milestones than declare them.
			if kind != md.Heading && (naming != ByM || slices.ContainsFunc(all, func(c candidate) bool { return c.expected && c.naming == ByM })) {
				own = slices.DeleteFunc(own, func(c candidate) bool { return !c.expected })
			}
			found := parts(doc, own)
			if kind == md.Heading && len(found) > 1 {
				return found
			}
			if distinct(found) > distinct(best) && (kind == md.Heading && naming != ByTag || len(found) > 1 || own[0].expected && mayStandAlone(found[0])) {
				best = found
			}
		}
		if outer := sectionsAround(doc, best, all); outer != nil {
			return outer
		}
		if len(best) > 0 && (loosest < ByNumber || !sumsUp(doc, best, all)) {
			return best
		}
	}
	return nil
}

// sectionsAround returns the milestones of which a list or a table is only a detail: headings
// by another name that hold all of its entries, while one of them holds none and would be lost.
func sectionsAround(doc *md.Doc, found []Part, all []candidate) []Part {
	if len(found) == 0 || found[0].Blocks[0].Kind == md.Heading || found[0].Naming == ByM {
		return nil
	}
	for naming := found[0].Naming + 1; naming <= ByGoal; naming++ {
		outer := parts(doc, slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.naming != naming || c.kind != md.Heading }))
		held, empty := 0, false
		for _, section := range outer {
			before := held
			for held < len(found) && section.holds(found[held].Blocks[0].Line) {
				held++
			}
			empty = empty || held == before
		}
		if held == len(found) && empty {
			return outer
		}
	}
	return nil
}

func (p Part) holds(line int) bool {
	return p.Blocks[0].Line <= line && line <= p.Blocks[len(p.Blocks)-1].End
}

// sumsUp reports whether a table, a list or a lone heading only speaks of tasks that have
// headings of their own elsewhere, or is the title above them.
func sumsUp(doc *md.Doc, found []Part, all []candidate) bool {
	own := found[0].Blocks
	isTitle := len(found) == 1 && own[0].Level == 1
	headings := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool {
		line := doc.Blocks[c.index].Line
		return c.kind != md.Heading || c.naming > ByTask || line == own[0].Line || found[0].holds(line) && !isTitle
	})
	return len(parts(doc, headings)) > 1
}

// mayStandAlone tells a plan's only milestone from an item that happens to open like a later one, as "3-step form" does in Korean.
func mayStandAlone(p Part) bool { return p.Blocks[0].Kind == md.Heading || p.ID == placeID(0) }

func distinct(found []Part) int {
	seen := map[string]bool{}
	for _, p := range found {
		seen[p.ID] = true
	}
	return len(seen)
}

func candidates(doc *md.Doc, loosest Naming) []candidate {
	var all []candidate
	// expectedAt is the level of the "Milestones" heading that we are under, or 0.
	expectedAt := 0
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		n, ok := nameOf(b, loosest)
		if b.Kind == md.Heading {
			if b.Level <= expectedAt {
				expectedAt = 0
			}
			if !ok && expectedAt == 0 && b.Level > 1 && md.Says(b.Text, "milestone", "마일스톤", "phases", "implementation order", "구현 단계") {
				expectedAt = b.Level
			}
		}
		if isTitle := i == 0 && b.Level == 1 && n.naming != ByM; ok && !isTitle {
			all = append(all, candidate{n, i, b.Kind, expectedAt > 0})
		}
	}
	return all
}

func nameOf(b *md.Block, loosest Naming) (name, bool) {
	switch b.Kind {
	case md.Code:
		return name{}, false
	case md.Row:
		n, ok := cutName(b.Cells[0])
		if cell := strings.Trim(b.Cells[0], "* "); !ok && len(b.Header) > 0 && strings.Trim(cell, "0123456789") == "" {
			if n, ok = cutName(b.Header[0] + " " + cell); !ok && len(b.Cells) > 1 {
				n, ok = cutName(b.Cells[1])
			}
		}
		return n, ok && isSetOff(n.rest, true)
	case md.Heading:
		n, ok := cutName(b.Text)
		if tagged, closes := closingName(b.Text); !ok && closes {
			return tagged, true
		}
		if !ok && loosest == ByNumber {
			return cutNumber(b.Text)
		}
		return n, ok && isSetOff(n.rest, true)
	case md.Paragraph, md.Item:
	}
	n, ok := cutName(b.Text)
	return n, ok && !b.Quoted && isSetOff(n.rest, strings.HasPrefix(b.Text, "**"))
}

// isSetOff tells "M1 — Parser" from "M1 must finish first", "M1-M3" and "M1 → M2".
// After a name that stands out, a mere space is enough.
func isSetOff(rest string, standsOut bool) bool {
	next := strings.TrimLeft(rest, "* ")
	if after := strings.TrimLeft(next, "-–~.→+/,& "); len(after) > 1 && after[0] == 'M' && '0' <= after[1] && after[1] <= '9' &&
		(!strings.HasPrefix(rest, " ") || strings.IndexAny(next, "→+/~&") == 0) {
		return false
	}
	return next == "" || strings.IndexAny(next, "—–-:：·(（[.") == 0 || standsOut && strings.IndexAny(rest, " *") == 0
}

// parts gives each candidate its blocks. One that lies inside another is a
// step of it, as "#### M2.1" is of "### M2".
func parts(doc *md.Doc, own []candidate) []Part {
	var found []Part
	covered := 0
	for i, c := range own {
		if c.index < covered {
			continue
		}
		blocks := md.Extent(doc.Blocks, c.index)
		if c.kind == md.Paragraph {
			end := len(doc.Blocks)
			if i+1 < len(own) {
				end = own[i+1].index
			}
			blocks = doc.Blocks[c.index:end]
			if next := slices.IndexFunc(blocks, func(b md.Block) bool { return b.Kind == md.Heading }); next > 0 {
				blocks = blocks[:next]
			}
		}
		covered = c.index + len(blocks)
		found = append(found, Part{ID: cmp.Or(c.id, placeID(len(found))), Title: title(c, blocks[0]), Blocks: blocks, Naming: c.naming})
	}
	return found
}

// placeID numbers a part by its place in the plan, counted from 0.
func placeID(place int) string { return "M" + strconv.Itoa(place+1) }

func title(c candidate, b md.Block) string {
	rest := c.rest
	if bold, _, closed := strings.Cut(rest, "**"); closed && c.kind != md.Heading && len(md.Caption(bold)) > 2 && !strings.HasSuffix(bold, ")") {
		rest = bold
	}
	if rest = md.Caption(rest); rest == "" && len(b.Cells) > 1 {
		rest = md.Plain(b.Cells[1])
	}
	return md.Shorten(strings.TrimSuffix(rest, "."))
}

// Milestones makes the parts the milestones of s. Parts with one id are one milestone.
func Milestones(s *spec.Spec, doc *md.Doc, found []Part) {
	places := map[string]int{}
	var firsts []Part
	var blocks [][]md.Block
	var texts [][]string
	for _, p := range found {
		at := doc.At(p.Blocks[0])
		// "Phase 1.2" that comes after the next phase has begun speaks of a part of phase 1.
		if whole, _, isPart := strings.Cut(p.ID, "."); isPart && len(blocks) > 0 && !strings.HasPrefix(s.Milestones[len(blocks)-1].ID+".", whole+".") {
			if _, declared := places[whole]; declared {
				p.ID = whole
			}
		}
		place, seen := places[p.ID]
		if !seen {
			place, places[p.ID] = len(blocks), len(blocks)
			s.Milestones = append(s.Milestones, spec.Milestone{ID: p.ID, Title: p.Title, At: at})
			firsts, blocks, texts = append(firsts, p), append(blocks, nil), append(texts, nil)
		} else if p.Blocks[0].Kind == md.Heading {
			s.Warn(at, "%s is also declared at line %d; both are read as one milestone", p.ID, s.Milestones[place].At.Line)
		}
		blocks[place], texts[place] = append(blocks[place], p.Blocks...), append(texts[place], partText(doc, p, seen))
	}
	for i := range s.Milestones {
		m := &s.Milestones[i]
		m.Text = strings.TrimSpace(strings.Join(texts[i], "\n\n"))
		m.Model = model(m.Text)
		m.DependsOn = dependencies(s.Milestones, i, places, firsts[i])
		for _, b := range blocks[i] {
			if b.Task {
				m.Boxes = append(m.Boxes, spec.Box{At: doc.At(b), Ticked: b.Ticked})
			}
		}
		m.Checkpoint = asksForApproval(m.Title, blocks[i])
	}
	markCheckpoints(s, doc, places)
	findFiles(s, doc, blocks)
}

// partText returns a part as its author will read it. A row becomes "header: cell" lines.
func partText(doc *md.Doc, p Part, withHeading bool) string {
	switch first := p.Blocks[0]; {
	case first.Kind == md.Row:
		return first.Record()
	case first.Kind == md.Heading && !withHeading:
		return doc.Source(p.Blocks[1:])
	}
	return doc.Source(p.Blocks)
}
