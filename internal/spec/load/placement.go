package load

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/plan"
	"lead/internal/text"
)

// placementHeading opens the section of the checks file that gives milestones the criteria which none names.
const placementHeading = "Placed by a model"

// Placeable reports whether c fell to the last milestone only because none names it.
func Placeable(c spec.Criterion) bool {
	return c.Unassigned && c.Timing == spec.Lasting && c.ID != plan.VerificationID
}

// placementSection returns the section for the proposals that name a milestone, or "".
func placementSection(s *spec.Spec, proposals []Proposal) string {
	var lines []string
	for _, m := range s.Milestones {
		var placed []string
		for _, p := range proposals {
			if p.Milestone == m.ID {
				placed = append(placed, p.Criterion)
			}
		}
		if len(placed) > 0 {
			lines = append(lines, fmt.Sprintf("- %s: %s", m.ID, strings.Join(placed, ", ")))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "## " + placementHeading + "\n\n" + strings.Join(lines, "\n")
}

// placeCriteria moves criteria as the section's items say. One that the SPEC itself has since placed stays.
func placeCriteria(s *spec.Spec, doc *md.Doc, section []md.Block, places map[string]int) {
	for _, b := range section {
		milestone, list, _ := strings.Cut(b.Text, ":")
		i := slices.IndexFunc(s.Milestones, func(m spec.Milestone) bool { return strings.EqualFold(m.ID, milestone) })
		if i < 0 {
			s.Warn(doc.At(b), "%s is not a milestone of this SPEC, so these criteria are checked at the last one", text.Line(milestone, 40))
			continue
		}
		for id := range strings.SplitSeq(list, ",") {
			if place, ok := places[strings.ToLower(strings.TrimSpace(id))]; ok && Placeable(s.Criteria[place]) {
				c, m := &s.Criteria[place], &s.Milestones[i]
				c.Milestone, c.Unassigned, m.Criteria = m.ID, false, append(m.Criteria, c.ID)
			}
		}
	}
}
