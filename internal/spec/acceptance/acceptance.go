// Package acceptance finds the criteria of a Markdown file, in any of the
// layouts that authors use, and tells them from mere mentions.
package acceptance

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
)

// Found is a criterion, with the heading that it stands under.
type Found struct {
	spec.Criterion
	Group string
}

// Criteria reads the criteria that have an AC id.
func Criteria(s *spec.Spec, doc *md.Doc) []Found {
	return read(s, doc, definitions(doc, cutAC))
}

// IDs returns the AC ids that doc defines, without reading the criteria.
func IDs(doc *md.Doc) []string {
	defs, _ := sift(doc, definitions(doc, cutAC))
	var all []string
	for _, d := range defs {
		all = append(all, d.id)
	}
	return all
}

// Scenarios reads criteria that are numbered in another way, such as "Scenario 1".
func Scenarios(s *spec.Spec, doc *md.Doc) []Found {
	defs := slices.DeleteFunc(definitions(doc, cutScenario), func(d definition) bool { return d.form == tagged })
	// Numbering often starts afresh under each heading.
	count := map[string]int{}
	for i := range defs {
		if d := &defs[i]; d.form <= paragraph {
			if count[d.id]++; count[d.id] > 1 {
				d.id += "-" + strconv.Itoa(count[d.id])
			}
		}
	}
	return read(s, doc, defs)
}

// Unnumbered reads criteria that have no id, and numbers them from AC-1: each
// section that tells a scenario or gives a command, or else each list item.
func Unnumbered(doc *md.Doc, blocks []md.Block) []Found {
	var sections, items []criterion.Draft
	group := ""
	for i, b := range blocks {
		switch {
		case b.Kind == md.Heading:
			group = b.Text
			if own := md.UpToHeading(blocks, i); b.Level > 1 && slices.ContainsFunc(own[1:], isTestable) {
				sections = append(sections, criterion.Of(doc, "", md.Caption(md.Unadorned(b.Text)), own))
			}
		case b.Kind == md.Item && b.Depth == 1 && !md.Says(group, "out of scope", "history", "note", "reference"):
			items = append(items, criterion.Of(doc, "", md.Plain(b.Text), md.Extent(blocks, i)))
		}
	}
	if len(sections) > 0 {
		items = sections
	}
	found := make([]Found, len(items))
	for i, draft := range items {
		draft.ID = "AC-" + strconv.Itoa(i+1)
		found[i].Criterion = draft.Read(nil)
	}
	return found
}

func isTestable(b md.Block) bool {
	return b.Language == "bash" || b.Language == "sh" || b.Language == "gherkin" || strings.HasPrefix(md.Unadorned(b.Text), "Then")
}

// sift drops the definitions that are only mentions, and spells each id in
// full. It goes from the surest form to the least sure, so that an id is known
// by the time a short form of it comes up.
func sift(doc *md.Doc, defs []definition) ([]definition, *ids.Index) {
	slices.SortStableFunc(defs, func(a, b definition) int { return cmp.Compare(a.rank(), b.rank()) })
	index, best := ids.NewIndex("AC"), map[string]definition{}
	// within[i] is the criterion in whose section or item block i lies.
	within := make([]string, len(doc.Blocks))
	var kept []definition
	for _, d := range defs {
		full := index.Resolve(d.id)
		if first := best[full]; full != "" && full != d.id && first.rank() == d.rank() && first.group == d.group {
			full = ""
		}
		host := within[d.index]
		switch {
		case full != "" && d.form != heading && (host != "" || d.listed && d.form != row):
			continue
		case full != "":
			d.id = full
		case d.form != heading && d.form != paragraph && index.HasChildren(d.id):
			continue
		case (d.listed || host != "" && d.form != heading || d.form == tagged) && len(best) > 0 && !index.HasFamily(d.id) &&
			(d.form != tagged || kept[0].form != tagged):
			continue
		default:
			index.Add(d.id)
			best[d.id] = d
		}
		kept = append(kept, d)
		if d.form == heading || d.form == item {
			for i := range len(md.Extent(doc.Blocks, d.index)) - 1 {
				within[d.index+1+i] = d.id
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b definition) int { return a.index - b.index })
	return kept, index
}

func (d definition) rank() int {
	if d.listed {
		return int(tagged + 1 + d.form)
	}
	return int(d.form)
}

func read(s *spec.Spec, doc *md.Doc, defs []definition) []Found {
	if defs, index := sift(doc, defs); len(defs) > 0 {
		g := gatherer{doc: doc, index: index, shared: criterion.NewShared(doc, doc.Blocks[defs[0].index].Line), byID: map[string]*entry{}}
		g.gather(s, defs)
		return g.criteria()
	}
	return nil
}
