package source

import (
	"cmp"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// What every brief can carry of a plan, in bytes.
const (
	maxGoal         = 600
	maxConstraints  = 8000
	maxRequirements = 12000
)

// ReadIntent takes what a user approves and what binds every milestone from
// the parts of docs that are in no milestone and no criterion.
func ReadIntent(s *spec.Spec, docs []*md.Doc, used Used) {
	var constraints, requirements, others []string
	for _, doc := range docs {
		for _, section := range Sections(doc) {
			body := section.body()
			if len(body) == 0 || !slices.ContainsFunc(body, func(b md.Block) bool { return !used.Has(doc, b) }) {
				continue
			}
			whole := doc.Source(section.Blocks)
			if s.Format == spec.Plan && s.Direct {
				s.Body = strings.TrimSpace(s.Body + "\n\n" + whole)
			}
			switch {
			case section.HoldsAssumptions():
				s.Assumptions = append(s.Assumptions, statements(body)...)
			case section.HoldsQuestions():
				s.Questions = append(s.Questions, statements(body)...)
			case s.Body != "" || section.Under("history", "changelog", "change log", "progress", "이력"):
			case section.Under(constraintWords()...):
				constraints = append(constraints, whole)
			case section.HoldsRequirements() && s.Format != spec.Kiro && s.Format != spec.OpenSpec:
				requirements = append(requirements, whole)
			case s.Format == spec.Plan:
				// A single plan has no other file in which a rule could stand, under whatever heading.
				if rest := notInSummary(s, doc, section, used); rest != "" {
					others = append(others, rest)
				}
			}
		}
	}
	// A rule is short, and a long section is more often a history of the work.
	slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	s.Constraints = fit(constraints, others, maxConstraints)
	s.Requirements = fit(requirements, nil, maxRequirements)
	s.Goal = goal(s, docs[0])
}

func notInSummary(s *spec.Spec, doc *md.Doc, section Section, used Used) string {
	var kept []string
	for _, b := range section.body() {
		written := doc.Source([]md.Block{b})
		if label, _, _ := md.Label(b.Text); !used.Has(doc, b) && !isBookkeeping(label) && !strings.Contains(s.Summary, written) {
			kept = append(kept, written)
		}
	}
	if len(kept) > 0 && len(section.Headings) > 0 {
		kept = slices.Insert(kept, 0, doc.Source(section.Blocks[:1]))
	}
	return strings.Join(kept, "\n")
}

// fit joins the needed sections, cut to the limit, and as many of the others as there is room for.
func fit(needed, others []string, limit int) string {
	joined := text.Clip(strings.Join(needed, "\n\n"), limit)
	for _, section := range others {
		if len(joined)+len(section) <= limit {
			joined += "\n\n" + section
		}
	}
	return strings.TrimSpace(joined)
}

// statements returns each top-level item, row or paragraph on one line.
func statements(blocks []md.Block) []string {
	var all []string
	for _, b := range blocks {
		line := md.Plain(b.Text)
		if b.Kind != md.Code && b.Depth <= 1 && !strings.EqualFold(strings.Trim(line, "._ "), "none") && !IsCitation(line) {
			all = append(all, line)
		}
	}
	return all
}

// IsCitation reports whether a line only says where in another document something comes from.
func IsCitation(line string) bool {
	label, _, _ := md.Label(line)
	return label == "source"
}

// goal returns a "Goal:" line, or else the first paragraph of a goal's section or of the summary.
func goal(s *spec.Spec, doc *md.Doc) string {
	first, _, _ := strings.Cut(s.Summary, "\n\n")
	for _, section := range Sections(doc) {
		for _, b := range section.body() {
			line, _, _ := strings.Cut(b.Text, "\n**")
			if label, value, _ := md.Label(line); label == "goal" && value != "" && len(section.Headings) == 0 {
				return text.Line(md.Plain(value), maxGoal)
			}
			if b.Kind == md.Paragraph && len(section.Headings) > 0 && md.Lower(md.Unadorned(section.Headings[0])) == "goal" {
				first = b.Text
				break
			}
		}
	}
	if label, _, _ := md.Label(first); label == "files" {
		return s.Title // The plan has no introduction, and this is its first task's list.
	}
	first, _, _ = strings.Cut(first, "\nSource:")
	return text.Line(md.Plain(first), maxGoal)
}
