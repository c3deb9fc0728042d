package state

import (
	"fmt"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/text"
	"lead/internal/wait"
)

// Wait is something other than an agent that has kept the lead waiting, and still does.
type Wait struct {
	ID    string    `json:"id"`
	What  string    `json:"what"`
	Began time.Time `json:"began"`
}

// Line says what it is and how long it has lasted.
func (w Wait) Line(now time.Time) string {
	return event.Waited{What: w.What, Took: now.Sub(w.Began)}.Line()
}

// activity is what a span of time went to. A moment that has several counts for the first.
type activity int

const (
	onAgents activity = iota
	onInstalls
	onTests
	// onLead covers all the time for which a process had the run.
	onLead
)

type span struct {
	on       activity
	from, to time.Time
}

// ApplyWait takes in how a wait stood at some moment. A view also calls it for waits that are not logged.
func (s *Run) ApplyWait(w event.Waited, at time.Time) {
	began := at.Add(-w.Took)
	// A copy of the state may share the slice.
	s.Waits = slices.DeleteFunc(slices.Clone(s.Waits), func(open Wait) bool { return open.ID == w.ID })
	if !w.Ended {
		s.Waits = append(s.Waits, Wait{ID: w.ID, What: w.What, Began: began})
		slices.SortStableFunc(s.Waits, func(a, b Wait) int { return a.Began.Compare(b.Began) })
	}
	switch w.On {
	case wait.Tests:
		s.spans = append(s.spans, span{onTests, began, at})
	case wait.Install:
		s.spans = append(s.spans, span{onInstalls, began, at})
	case wait.Database, wait.Other:
	}
}

// work counts the time from the last event up to at.
func (s *Run) work(at time.Time) {
	s.worked += at.Sub(s.Updated)
	if last := len(s.running) - 1; last >= 0 && s.running[last].to.Equal(s.Updated) {
		s.running[last].to = at
	} else {
		s.running = append(s.running, span{onLead, s.Updated, at})
	}
}

// TimeSplit divides a run's time, in seconds. Tests and installs count only while
// no agent is at work, so the parts add up to the whole.
type TimeSplit struct {
	Agents   float64 `json:"agents"`
	Tests    float64 `json:"tests"`
	Installs float64 `json:"installs"`
	Lead     float64 `json:"lead"`
}

func (t TimeSplit) String() string {
	d := func(seconds float64) string { return text.Duration(time.Duration(seconds * float64(time.Second))) }
	return fmt.Sprintf("agents %s, tests %s, installs %s, the lead %s", d(t.Agents), d(t.Tests), d(t.Installs), d(t.Lead))
}

// TimeSplit says what the time of Worked went to.
func (s *Run) TimeSplit() TimeSplit {
	type edge struct {
		at   time.Time
		on   activity
		step int
	}
	spans := slices.Concat(s.spans, s.running)
	for _, call := range s.Calls {
		if call.Ended.IsZero() {
			spans = append(spans, span{onAgents, call.Began, s.Updated})
		} else {
			spans = append(spans, span{onAgents, call.Began, call.Ended})
		}
	}
	var edges []edge
	for _, sp := range spans {
		edges = append(edges, edge{sp.from, sp.on, 1}, edge{sp.to, sp.on, -1})
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	var open [onLead + 1]int
	var total [onLead + 1]time.Duration
	for i, e := range edges {
		if open[onLead] > 0 {
			total[slices.IndexFunc(open[:], func(n int) bool { return n > 0 })] += e.at.Sub(edges[i-1].at)
		}
		open[e.on] += e.step
	}
	return TimeSplit{total[onAgents].Seconds(), total[onTests].Seconds(), total[onInstalls].Seconds(), total[onLead].Seconds()}
}
