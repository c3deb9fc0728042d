package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// Report is what a milestone report says besides the verdicts.
type Report struct {
	Workers        []Worker
	Contradictions string
	// Gaps are what went unverified, besides the results that are not PASS.
	Gaps []string
}

// Worker is an agent that worked on a milestone.
type Worker struct{ Name, Scope, Branch, Outcome string }

func (r Report) render(specID string, f event.Folded) []byte {
	var p page
	p.paragraph("# Kanban Milestone Report: %s %s", text.Cell(specID), text.Cell(f.Milestone))
	p.paragraph("Folded at %s, on commit `%s`.", f.At.Format(time.RFC3339), f.Commit)

	var matrix [][]string
	var notes []string
	gaps := append([]string(nil), r.Gaps...)
	for _, result := range f.Results {
		matrix = append(matrix, []string{result.Criterion, verdictWord(result.Verdict), cmp.Or(string(result.Peer), "n/a"), result.Evidence})
		for _, note := range result.Notes {
			notes = append(notes, result.Criterion+": "+note)
		}
		for _, notice := range result.Notices {
			if !slices.Contains(notes, notice.Text) {
				notes = append(notes, notice.Text)
			}
		}
		if result.Verdict != check.Pass {
			gaps = append(gaps, fmt.Sprintf("%s is %s: %s", result.Criterion, verdictWord(result.Verdict), cmp.Or(result.Reason, "it was not shown to hold")))
		}
	}
	p.paragraph("## AC Matrix")
	p.table([]string{"AC-id", "Verdict", "Peer verdict", "Evidence path"}, matrix)

	var workers [][]string
	for _, w := range r.Workers {
		workers = append(workers, []string{w.Name, w.Scope, w.Branch, w.Outcome})
	}
	p.paragraph("## Leaf Workers")
	p.table([]string{"Worker", "Scope", "Worktree branch", "Outcome"}, workers)

	p.paragraph("## Contradictions")
	p.quote(r.Contradictions, "none")
	p.paragraph("## Gaps")
	p.list(gaps)
	if len(notes) > 0 {
		p.paragraph("## Notes for the Reviewer")
		p.list(notes)
	}
	if f.Summary != "" {
		p.paragraph("## The Author's Summary")
		p.quote(f.Summary, "")
	}
	return p.bytes()
}
