// Package criterion reads the text of one criterion: which of its code is a
// command, which words say what the command must show, and when it must hold.
// What the words mean is for package prose.
package criterion

import (
	"cmp"
	"fmt"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/prose"
)

// Piece is one place in a file that speaks of a criterion: its section, its
// row of a table, or its share of a fence.
type Piece struct {
	Blocks []md.Block
	// Text is the piece as the author and the peer will see it.
	Text string
}

// BlockTexts returns the text of each of the piece's blocks.
func (p Piece) BlockTexts() []string {
	texts := make([]string, len(p.Blocks))
	for i, b := range p.Blocks {
		texts[i] = cmp.Or(strings.Join(b.Cells, " | "), b.Text)
	}
	return texts
}

// Draft is a criterion whose text has been found but not yet read.
type Draft struct {
	ID, Title string
	// Group is the heading that it stands under.
	Group  string
	At     spec.Pos
	Pieces []Piece
}

// Of returns the draft of a criterion that is just these blocks of doc.
func Of(doc *md.Doc, id, title string, blocks []md.Block) Draft {
	return Draft{ID: id, Title: title, At: doc.At(blocks[0]),
		Pieces: []Piece{{Blocks: blocks, Text: doc.Source(blocks)}}}
}

// Read finds the draft's checks. shared may be nil.
func (d Draft) Read(shared *Shared) spec.Criterion {
	c := spec.Criterion{ID: d.ID, Title: md.Shorten(d.Title), At: d.At, ScriptFile: d.At.File}
	var texts, outcomes []string
	var all []clause
	descriptions := []string{d.Title}
	for _, piece := range d.Pieces {
		if piece.Text != "" {
			texts = append(texts, piece.Text)
		}
		r := reader{criterion: &c, shared: shared, first: len(c.Scripts)}
		own := clauses(piece.Blocks)
		outcomes = append(outcomes, r.read(own)...)
		all, descriptions = append(all, own...), append(descriptions, r.descriptions...)
	}
	c.Text = strings.Join(texts, "\n\n")
	c.Scripts = distinct(c.Scripts)
	prose.ExpectOutcome(c.Scripts, strings.Join(outcomes, "\n"))
	if len(c.Scripts) == 1 {
		prose.Describe(&c.Scripts[0], strings.Join(append(descriptions, outcomes...), "\n"))
	}
	c.Timing, c.Milestone = timing(d, c)
	c.Manual = isManual(c, all)
	return c
}

// distinct drops a script that says nothing new, as when a summary table
// repeats a command of the criterion's section.
func distinct(scripts []check.Script) []check.Script {
	if len(scripts) < 2 {
		return scripts
	}
	var kept []check.Script
	seen := map[string]bool{}
	for _, script := range scripts {
		news := false
		for _, st := range script.Statements {
			command := strings.Join(strings.Fields(st.Text), " ")
			key := command
			if !st.Bare() {
				key = fmt.Sprint(command, st.Expect, st.Prose)
			}
			news = news || !seen[key]
			seen[command], seen[key] = true, true
		}
		if news {
			kept = append(kept, script)
		}
	}
	return kept
}
