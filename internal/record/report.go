package record

import (
	"cmp"
	"fmt"
	"strings"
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

// Blocker is why a run cannot go on, and what the user can do about it.
type Blocker struct {
	// Milestone is empty when the blocker concerns the whole run.
	Milestone, Reason string
	Results           []event.Result
	Ways              []event.Way
}

// WriteBlocker writes b's report and returns its path from the project's root.
func (r *Record) WriteBlocker(b Blocker) (string, error) {
	name := reportPath(blockersDir, r.spec.ID, cmp.Or(b.Milestone, "run"))
	return name, r.locked(func() error { return r.checkout().write(name, b.render(r.spec.ID)) })
}

func (b Blocker) render(specID string) []byte {
	var p page
	p.paragraph("# Blocker Report: %s", text.Cell(specID+" "+b.Milestone))
	var missing [][]string
	var blocking []event.Result
	for _, result := range b.Results {
		if !result.Verdict.Settled() {
			blocking = append(blocking, result)
			missing = append(missing, []string{result.Criterion, "criterion", "PASS, or debt that you accept", text.WithDetail(string(result.Verdict), result.Reason)})
		}
	}
	if len(missing) == 0 {
		missing = [][]string{{"decision", "choice", "one of the ways forward", b.Reason}}
	}
	p.paragraph("## Missing Inputs")
	p.table([]string{"Parameter", "Type", "Expected Values", "Rationale"}, missing)
	for _, result := range blocking {
		p.finding(result)
	}
	p.paragraph("## Ways Forward")
	for _, way := range b.Ways {
		p.paragraph("Option: %s", text.Cell(way.What))
		p.paragraph("%s", text.Fence("sh", text.Plain(way.Command)))
	}
	p.paragraph("**Blocker**: %s", text.Cell(b.Reason))
	return p.bytes()
}

// finding sets what was claimed of a criterion beside what the lead saw.
func (p *page) finding(result event.Result) {
	p.paragraph("## %s: %s", text.Cell(result.Criterion), result.Verdict)
	p.paragraph("What was claimed:")
	p.quote(result.Claimed, "nothing")
	p.paragraph("What was seen:")
	p.quote(strings.TrimSpace(result.Reason+"\n\n"+result.Seen), "no output")
	var facts []string
	for _, fact := range [][2]string{
		{"Peer verdict", string(result.Peer)},
		{"The peer cites", strings.Join(result.Cites, ", ")},
		{"Passes only with the changes to", strings.Join(result.Suspects, ", ")},
		{"Evidence", result.Evidence},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+": "+fact[1])
		}
	}
	if len(facts) > 0 {
		p.list(facts)
	}
}

// page builds Markdown in which what users and agents wrote stays text.
type page struct{ blocks []string }

func (p *page) paragraph(format string, args ...any) {
	p.blocks = append(p.blocks, fmt.Sprintf(format, args...))
}

func (p *page) quote(s, whenEmpty string) {
	if s = text.Plain(s); strings.TrimSpace(s) == "" {
		p.paragraph("%s", whenEmpty)
		return
	}
	p.paragraph("%s", text.Fence("text", s))
}

func (p *page) list(items []string) {
	lines := make([]string, len(items))
	for i, item := range items {
		item = text.Cell(item)
		if strings.IndexAny(item, "#>-+*~") == 0 {
			item = `\` + item
		}
		lines[i] = "- " + item
	}
	p.paragraph("%s", cmp.Or(strings.Join(lines, "\n"), "none"))
}

func (p *page) table(header []string, rows [][]string) {
	lines := []string{text.TableHead(header...)}
	for _, row := range rows {
		lines = append(lines, text.Row(row...))
	}
	p.paragraph("%s", strings.TrimSuffix(strings.Join(lines, ""), "\n"))
}

func (p *page) bytes() []byte { return []byte(strings.Join(p.blocks, "\n\n") + "\n") }
