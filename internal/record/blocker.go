package record

import (
	"cmp"
	"strings"

	"lead/internal/event"
	"lead/internal/text"
)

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
