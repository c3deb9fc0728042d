package testrun

import (
	"cmp"
	"encoding/json"
	"strings"
)

// probeEvent is one line of the log that the lead's probes keep inside Python
// and Node processes.
type probeEvent struct {
	Test
	// Event is start, test, broken, disarmed or end.
	Event  string `json:"event"`
	Runner Runner `json:"runner"`
	// Seconds is how long a test took, or at the end all those that gave no time of their own.
	Seconds json.Number `json:"seconds"`
}

// ParseEvents reads a probe's log of one process. A run that starts and never
// ends was cut short. A test that was tried again counts as it ended last.
func ParseEvents(log string) Report {
	var (
		report Report
		open   string
		index  = map[Test]int{}
	)
	for line := range strings.Lines(log) {
		var e probeEvent
		if json.Unmarshal([]byte(line), &e) != nil {
			continue // the last line of a process that was killed
		}
		report.Seconds += seconds(string(e.Seconds))
		switch e.Event {
		case "start":
			open = cmp.Or(e.Suite, string(e.Runner))
			if e.Runner != "" {
				report.Runners = union(report.Runners, []Runner{e.Runner})
			}
		case "broken":
			report.Broken = true
		case "disarmed":
			report.Disarmed = append(report.Disarmed, e.Name)
		case "end":
			open = ""
		case "test":
			key := Test{Suite: e.Suite, Name: e.Name}
			if i, again := index[key]; again {
				report.Tests[i] = e.Test
			} else {
				index[key] = len(report.Tests)
				report.Tests = append(report.Tests, e.Test)
			}
		}
	}
	if open != "" {
		report.Cut = []string{open}
	}
	return report
}
