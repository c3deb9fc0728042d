package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"lead/internal/event"
	"lead/internal/run/state"
)

// longestPause is the longest time without work that the axis shows. Three
// hours of waiting for an answer would otherwise flatten everything else.
const longestPause = time.Minute

const laneHeight = 18

// timeline has a row of agents and checks for each milestone. X is in percent.
type timeline struct {
	Rows  []*timelineRow
	Ticks []tick
	// Cuts are where a pause was left out.
	Cuts []tick
}

type tick struct {
	At    float64
	Label string
}

type timelineRow struct {
	// Milestone is nil for the work of the run as a whole.
	Milestone *state.Milestone
	Spans     []*span
	Height    int
	Used      event.Usage
	Diff      string
	// Rejected links to the evidence of each rejected round.
	Rejected []string
}

type span struct {
	Class, Title, Link string
	X, Width           float64
	Y                  int

	milestone    string
	began, ended time.Time
	rejected     bool
}

func newTimeline(st loadedRun, now time.Time, link linker, diff func(milestone string) string) (t timeline) {
	whole := &timelineRow{Height: laneHeight}
	rows := map[string]*timelineRow{}
	for _, m := range st.Milestones {
		rows[m.ID] = &timelineRow{Milestone: m, Height: laneHeight, Diff: diff(m.ID)}
		t.Rows = append(t.Rows, rows[m.ID])
	}
	spans := checkSpans(st, link)
	for _, call := range st.Calls {
		row := cmp.Or(rows[call.Milestone], whole)
		row.Used, spans = row.Used.Plus(call.Usage), append(spans, callSpan(call, now, link))
	}
	slices.SortStableFunc(spans, func(a, b *span) int { return a.began.Compare(b.began) })
	t.place(spans)
	// Rejected rounds come last, so that they find their places around the others.
	for _, rejected := range []bool{false, true} {
		for _, s := range spans {
			if s.rejected == rejected {
				cmp.Or(rows[s.milestone], whole).add(s)
			}
		}
	}
	if len(whole.Spans) > 0 {
		t.Rows = append(t.Rows, whole)
	}
	return t
}

func callSpan(call *state.Call, now time.Time, link linker) *span {
	s := &span{Class: seriesOf(call.Role), Link: link(transcriptDocument, call.Call), milestone: call.Milestone, began: call.Began, ended: call.Ended}
	if call.Ended.IsZero() {
		s.Class, s.ended = s.Class+" open", now
	}
	s.Title = fmt.Sprintf("%s %s %s · %s · %s", call.Milestone, call.Role, cmp.Or(call.Outcome, "is at work"), duration(s.ended.Sub(s.began)), call.Usage)
	return s
}

// checkSpans marks a round of checks as failed if the work was then rejected.
func checkSpans(st loadedRun, link linker) (spans []*span) {
	last := map[string]*span{}
	for _, e := range st.current() {
		switch body := e.Body.(type) {
		case event.Checked:
			s := &span{Class: "good", Title: "checks: " + body.Line() + " · " + duration(body.Took), milestone: e.Milestone, began: e.Time.Add(-body.Took), ended: e.Time}
			if slices.ContainsFunc(body.Marks, func(m event.Mark) bool { return m.Verdict.Blocks() }) {
				s.Class = "bad"
			}
			spans, last[e.Milestone] = append(spans, s), s
		case event.Rejected:
			if s := last[e.Milestone]; s != nil {
				s.rejected = true
				s.Class, s.Link = "bad", link(attemptDocument, strconv.FormatInt(e.Seq, 10))
			}
		}
	}
	return spans
}

// place puts spans, which are in order, on an axis without the long pauses.
func (t *timeline) place(spans []*span) {
	if len(spans) == 0 {
		return
	}
	type cut struct{ at, length time.Duration }
	var cuts []cut
	zero, end, offsets := spans[0].began, spans[0].began, make([]time.Duration, len(spans))
	for i, s := range spans {
		if pause := s.began.Sub(end); pause > longestPause {
			cuts, zero = append(cuts, cut{end.Sub(zero), pause}), zero.Add(pause)
		}
		if offsets[i] = s.began.Sub(zero); s.ended.After(end) {
			end = s.ended
		}
	}
	total := max(end.Sub(zero), time.Millisecond)
	percent := func(d time.Duration) float64 { return round(100 * float64(d) / float64(total)) }
	for i, s := range spans {
		thinnest := 0.5
		if s.rejected {
			thinnest = 2 // It is a link.
		}
		s.Width = max(thinnest, percent(s.ended.Sub(s.began)))
		s.X = min(percent(offsets[i]), round(100-s.Width))
	}
	for _, c := range cuts {
		t.Cuts = append(t.Cuts, tick{percent(c.at), duration(c.length) + " without work, left out"})
	}
	for at, step := time.Duration(0), tickStep(total); at < total-step/3; at += step {
		t.Ticks = append(t.Ticks, tick{percent(at), duration(at)})
	}
}

// tickStep returns a round time that fits into total at most six times.
func tickStep(total time.Duration) time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	steps := []time.Duration{s / 10, s / 2, s, 2 * s, 5 * s, 10 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h}
	if i := sort.Search(len(steps), func(i int) bool { return 6*steps[i] >= total }); i < len(steps) {
		return steps[i]
	}
	return (total / 6).Truncate(h) + h
}

// add puts a span in the first lane in which it overlaps no other.
func (r *timelineRow) add(s *span) {
	// A check's start is worked out from its length, and so is a little off.
	const slack = 50 * time.Millisecond
	overlaps := func(other *span) bool { return other.Y == s.Y && other.ended.Sub(s.began) > slack }
	if s.rejected {
		// A short span is drawn wider than it is, so what counts here is the drawing.
		overlaps = func(other *span) bool { return other.Y == s.Y && other.X < s.X+s.Width && s.X < other.X+other.Width }
		r.Rejected = append(r.Rejected, s.Link)
	}
	for slices.ContainsFunc(r.Spans, overlaps) {
		s.Y += laneHeight
	}
	r.Spans, r.Height = append(r.Spans, s), max(r.Height, s.Y+laneHeight)
}

func round(x float64) float64 { return math.Round(100*x) / 100 }
