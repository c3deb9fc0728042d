package record

import (
	"fmt"
	"strings"

	"lead/internal/config"
	"lead/internal/text"
)

// ModeSelection is how a run will go, and the counts that decided it.
type ModeSelection struct {
	// Mode is the execution mode, such as serial.
	Mode                       string
	ManagerLead                bool
	Flag                       config.Mode
	Milestones, Files, Domains int
	Writers                    int
}

// WriteMode puts the decision right under its heading in progress.md, in place
// of the one that an earlier call wrote.
func (r *Record) WriteMode(m ModeSelection) error {
	return r.locked(func() error { return r.editProgress(func(d *document) { d.putMode(m) }) })
}

func (d *document) putMode(m ModeSelection) {
	const decision, counts, settings = "Decision: ", "Counted by the lead: ", "Settings: "
	chosen := m.Mode
	if m.ManagerLead {
		chosen += " (manager-lead)"
	}
	block := []string{
		decision + chosen,
		counts + strings.Join([]string{text.Count(m.Milestones, "milestone"), text.Count(m.Files, "file"), text.Count(m.Domains, "domain")}, ", "),
		fmt.Sprintf("%s--mode %s, %s at a time", settings, m.Flag, text.Count(max(m.Writers, 1), "writer")),
	}
	start, end := d.find(section{"§F Phase 4 Mode Selection", []func(string) bool{
		func(heading string) bool { return strings.Contains(heading, "phase 4 mode selection") },
	}})
	for i := start + 1; i+2 < end; i++ {
		if strings.HasPrefix(d.lines[i].text, decision) && strings.HasPrefix(d.lines[i+1].text, counts) && strings.HasPrefix(d.lines[i+2].text, settings) {
			for j, text := range block {
				d.lines[i+j].text = text
			}
			return
		}
	}
	d.insertParagraph(start+1, block...)
}
