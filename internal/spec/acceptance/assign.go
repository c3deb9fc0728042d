package acceptance

import (
	"maps"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
)

// Assign makes found the criteria of s, and lists under each milestone those
// that the documents tie to it.
func Assign(s *spec.Spec, found []Found, docs ...*md.Doc) {
	a := assigner{spec: s, criteria: ids.NewIndex("AC"), places: map[string]int{}, tied: map[[2]string]bool{}, owned: map[string]bool{}}
	for _, f := range found {
		s.Criteria = append(s.Criteria, f.Criterion)
		a.criteria.Add(f.ID)
	}
	for i, m := range s.Milestones {
		a.places[m.ID] = i
	}
	a.byCriteriaLines()
	a.declared = maps.Clone(a.owned)
	a.byMention()
	a.byTag(found)
	for _, doc := range docs {
		a.byRow(doc)
	}
	a.byRequirement()
}

type assigner struct {
	spec     *spec.Spec
	criteria *ids.Index
	places   map[string]int
	tied     map[[2]string]bool
	// owned marks the criteria that have a milestone, and declared those that
	// a "Criteria:" line placed, which no guess may move.
	owned, declared map[string]bool
}

func (a *assigner) tie(milestone string, criteria ...string) {
	place, ok := a.places[milestone]
	for _, id := range criteria {
		if pair := [2]string{milestone, id}; ok && !a.tied[pair] && !a.declared[id] {
			a.tied[pair], a.owned[id] = true, true
			a.spec.Milestones[place].Criteria = append(a.spec.Milestones[place].Criteria, id)
		}
	}
}

func (a *assigner) byCriteriaLines() {
	for _, m := range a.spec.Milestones {
		value, ok := outline.Field(m.Text, "criteria")
		if !ok {
			continue
		}
		cited, unknown := a.criteria.Cited(value)
		for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ,`\n", r) }) {
			if !strings.HasPrefix(word, "AC") && a.criteria.Resolve(word) == word {
				cited = append(cited, word)
			}
		}
		a.tie(m.ID, cited...)
		for _, id := range unknown {
			a.spec.Warn(m.At, "%s names %s, which is not a criterion of this SPEC", m.ID, id)
		}
	}
}

func (a *assigner) byMention() {
	for _, m := range a.spec.Milestones {
		if _, declares := outline.Field(m.Text, "criteria"); !declares && !onlyWritesTests(m) {
			cited, _ := a.criteria.Cited(m.Title + "\n" + m.Text)
			a.tie(m.ID, cited...)
		}
	}
}

// onlyWritesTests reports whether m is the red step of test-first work. The
// criteria that it mentions are meant to fail there.
func onlyWritesTests(m spec.Milestone) bool {
	words := strings.FieldsFunc(m.Title, func(r rune) bool { return r < 'A' || r > 'Z' })
	return slices.Contains(words, "RED") && !slices.Contains(words, "GREEN")
}

// byTag reads "(M2)" in a title, "Milestone: M2" in the text, and "M2" in the
// heading above.
func (a *assigner) byTag(found []Found) {
	for _, f := range found {
		tags := outline.Tags(f.Title)
		if value, ok := outline.Field(f.Text, "milestone", "milestones", "마일스톤", "담당 마일스톤"); ok {
			tags = append(tags, outline.Cited(value)...)
		}
		if head, _, _ := strings.Cut(f.Text, "\n"); strings.Contains(head, f.ID) {
			tags = append(tags, outline.Tags(head[:min(len(head), 120)])...)
		}
		if len(tags) == 0 {
			tags = append(outline.Tags(f.Group), outline.Opening(f.Group)...)
		}
		for _, milestone := range tags {
			a.tie(milestone, f.ID)
		}
	}
}

// byRow reads table rows in which one cell names milestones and another criteria.
func (a *assigner) byRow(doc *md.Doc) {
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind != md.Row || !strings.Contains(b.Text, "AC") {
			continue
		}
		for column, cell := range b.Cells {
			milestones := outline.Listed(strings.TrimPrefix(cell, "plan "))
			if column < len(b.Header) && len(milestones) == 0 && md.Says(b.Header[column], "milestone", "마일스톤") {
				milestones = outline.Cited(cell)
			}
			if column < len(b.Header) && md.Says(b.Header[column], "depend", "의존", "종속", "finding") {
				continue
			}
			for _, milestone := range milestones {
				if place, ok := a.places[milestone]; ok && (column > 0 || !onlyWritesTests(a.spec.Milestones[place])) {
					a.tie(milestone, a.subjects(b)...)
				}
			}
		}
	}
}

// subjects returns the criteria that a row is about: those of its first cell,
// or else all that it names.
func (a *assigner) subjects(row *md.Block) []string {
	cited, _ := a.criteria.Cited(row.Cells[0])
	if len(cited) == 0 {
		cited, _ = a.criteria.Cited(row.Text)
	}
	return cited
}

// byRequirement gives a criterion that nothing else places to the last
// milestone that works on its requirements, if each of them is worked on.
func (a *assigner) byRequirement() {
	requirements, needs := ids.NewIndex("REQ"), map[string]string{}
	for _, c := range a.spec.Criteria {
		if !a.owned[c.ID] {
			needs[c.ID] = c.Title + "\n" + c.Text
			for id := range ids.All("REQ", needs[c.ID]) {
				requirements.Add(id)
			}
		}
	}
	if len(needs) == 0 {
		return
	}
	last := map[string]int{}
	for i, m := range a.spec.Milestones {
		cited, _ := requirements.Cited(m.Title + "\n" + m.Text)
		for _, id := range cited {
			if !onlyWritesTests(m) {
				last[id] = i + 1
			}
		}
	}
	for _, c := range a.spec.Criteria {
		cited, _ := requirements.Cited(needs[c.ID])
		places := make([]int, len(cited))
		for i, id := range cited {
			places[i] = last[id]
		}
		if len(places) > 0 && slices.Min(places) > 0 {
			a.tie(a.spec.Milestones[slices.Max(places)-1].ID, c.ID)
		}
	}
}
