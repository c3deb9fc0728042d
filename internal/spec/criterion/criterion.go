// Package criterion reads the text of one criterion: which of its code is a
// command, which words say what the command must show, and when it must hold.
// What the words mean is for package check.
package criterion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/md"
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
	return Draft{ID: id, Title: title, At: spec.Pos{File: doc.Name, Line: blocks[0].Line},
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
	expectOutcome(c.Scripts, strings.Join(outcomes, "\n"))
	if len(c.Scripts) == 1 {
		c.Scripts[0].Describing(strings.Join(append(descriptions, outcomes...), "\n"))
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
			if !isBare(st) {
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

// expectOutcome holds scripts that expect nothing of their own to the Then
// clauses. A test is spared, since those clauses tell what the test asserts
// and not what its runner prints.
func expectOutcome(scripts []check.Script, outcome string) {
	if strings.TrimSpace(outcome) == "" {
		return
	}
	aboutRunner := md.Says(outcome, "test fails", "tests fail", "suite fails") ||
		strings.Contains(outcome, "%") && md.Says(outcome, "coverage", "커버리지")
	var open []*check.Script
	for i := range scripts {
		if script := &scripts[i]; !saysWhatItExpects(*script) && (aboutRunner || !script.Asserts()) {
			open = append(open, script)
		}
	}
	expectOfAll(open, outcome)
}

// expectOfAll gives one expectation to several scripts. If it has several
// parts, only a reader can tell which part is about which script.
func expectOfAll(scripts []*check.Script, prose string) {
	if len(scripts) == 1 {
		scripts[0].Expecting(prose)
		return
	}
	hasParts := strings.ContainsAny(md.Prose(prose), "+;,") || md.Says(md.Prose(prose), " and ", "respectively")
	for i, script := range scripts {
		switch {
		case hasParts:
			leaveToReader(script, prose)
		case i == len(scripts)-1 || !script.Asserts() || md.Says(prose, "fail", "non-zero", "실패"):
			script.Expecting(prose)
		}
	}
}

func leaveToReader(script *check.Script, prose string) {
	last := &script.Statements[len(script.Statements)-1]
	last.Prose = append(last.Prose, strings.Join(strings.Fields(prose), " "))
	last.Unread = strings.Join(last.Prose, "; ")
}

func isBare(st check.Statement) bool { return len(st.Expect) == 0 && len(st.Prose) == 0 }

func saysWhatItExpects(script check.Script) bool {
	return slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return !isBare(st) })
}
