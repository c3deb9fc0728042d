package tui

import (
	"cmp"
	"slices"

	"lead/internal/run"
	"lead/internal/spec/view"
)

// planLines is what the user is asked to approve.
func (s *cardPage) planLines(width int) (lines []string) {
	if s.planErr != nil {
		return bad.wrap(s.planErr.Error(), width)
	} else if s.plan == nil {
		return nil
	}
	part := func(title string, paragraphs ...string) {
		if len(paragraphs) > 0 {
			lines = append(lines, "", rule(title, width))
		}
		for _, paragraph := range paragraphs {
			lines = append(lines, normal.wrap(paragraph, width)...)
		}
	}
	shown := view.Of(s.plan)
	part("Goal", cmp.Or(shown.Goal, shown.Title))
	part("Assumptions", shown.Assumptions...)
	part("Open questions", shown.Questions...)
	part("Warnings", shown.Warnings...)
	for _, m := range s.plan.Work() {
		work := []string{m.Title}
		for _, c := range shown.Criteria {
			if c.Milestone != m.ID {
				continue
			}
			work = append(work, c.ID+" "+c.Title)
			for _, statement := range c.Checks {
				work = append(work, "  $ "+statement.Command, "    → "+statement.Expect)
			}
		}
		part(m.ID, work...)
	}
	return slices.Concat(lines, []string{""}, faint.wrap(`To change it: lead plan --amend `+run.Arg(s.plan)+` "change"`, width))
}
