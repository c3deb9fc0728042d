package recon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/text"
)

// What an author gets of a report, in bytes.
const (
	findingsShown       = 4 << 10
	contradictionsShown = 2 << 10
)

// Save writes the report below .moai/reports, and returns its path from the project's root.
func (r Report) Save(root, name string) (string, error) {
	return record.WriteReport(root, "recon/"+name+".md", r.Markdown())
}

// Notice tells the user where the report is, and what in it is in dispute.
func (r Report) Notice(path string) event.Notice {
	if contradictions := r.Contradictions(); contradictions != "" {
		return event.Notice{Text: "recon is in " + path + ". Contradictions, which the lead leaves open:\n" + contradictions}
	}
	return event.Notice{Text: "recon is in " + path}
}

// Markdown renders the report under MoAI's headings.
func (r Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Recon: %s\n", inert(text.Line(r.Question, 300)))
	var failed []string
	for _, s := range r.Sightings {
		var findings, evidence, gaps []string
		for _, f := range s.Findings {
			findings = append(findings, inert(f.Signal+": "+string(f.Value)))
			if f.Evidence != "" {
				evidence = append(evidence, inert(f.Signal+": "+string(f.Evidence)))
			}
		}
		for _, gap := range s.Gaps {
			gaps = append(gaps, inert(gap))
		}
		if s.Failed {
			failed = append(failed, inert(s.Name+": "+s.Gaps[0]))
		}
		fmt.Fprintf(&b, "\n## %s\n\n### findings\n\n%s\n\n### evidence\n\n%s\n\n### confidence_and_gaps\n\n%s\n",
			inert(s.Name), list(findings, "NONE found"), list(evidence, "NONE found"), list(gaps, "NONE found"))
	}
	fmt.Fprintf(&b, "\n## Contradictions\n\n%s\n\n## Gaps\n\n%s\n", cmp.Or(r.Contradictions(), "none"), list(failed, "none"))
	if len(failed) > 1 {
		b.WriteString("\ninsufficient_coverage: more than one scout brought nothing back.\n")
	}
	return b.String()
}

// For returns what the author of these files should know: the findings of
// their domains, and every contradiction.
func (r Report) For(files []string) string {
	var findings []string
	for _, s := range r.Sightings {
		if len(s.Domains) > 0 && len(filesIn(s.Domains, files)) == 0 {
			continue
		}
		for _, f := range s.Findings {
			if line := inert(f.Signal) + ": " + withEvidence(f); !slices.Contains(findings, line) {
				findings = append(findings, line)
			}
		}
	}
	brief := text.Clip(list(findings, ""), findingsShown)
	if contradictions := r.Contradictions(); contradictions != "" {
		brief += "\n\n### Contradictions\nScouts disagree here, and nobody has decided who is right.\n" + text.Clip(contradictions, contradictionsShown)
	}
	return strings.TrimSpace(brief)
}

func withEvidence(f role.Finding) string {
	if f.Evidence == "" {
		return inert(string(f.Value))
	}
	return inert(string(f.Value + " (" + f.Evidence + ")"))
}

func list(items []string, otherwise string) string {
	if len(items) == 0 {
		return otherwise
	}
	return "- " + strings.Join(items, "\n- ")
}

// inert keeps a scout's line from becoming a tag, a link or a heading.
func inert(line string) string {
	line = strings.NewReplacer("<", `\<`, "](", `]\(`).Replace(line)
	if strings.HasPrefix(line, "#") {
		return `\` + line
	}
	return line
}
