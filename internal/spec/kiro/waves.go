package kiro

import (
	"encoding/json"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

// span is the first and the last wave in which a milestone has tasks.
type span struct{ first, last int }

// before reports whether some task of a must be done before some task of b.
func (a span) before(b span) bool { return a.first < b.last }

// followWaves replaces the order of the task list with that of the dependency
// graph. A milestone that the graph leaves out waits for all above it, and
// all below wait for it.
func followWaves(s *spec.Spec, doc *md.Doc) {
	spans := readWaves(s, doc)
	if len(spans) == 0 || len(s.Milestones) > spec.MaxMilestones {
		return
	}
	var barrier []string
	for start := 0; start < len(s.Milestones); {
		end := start
		for end < len(s.Milestones) && spans[s.Milestones[end].ID] != (span{}) {
			end++
		}
		barrier = link(s.Milestones[start:end], spans, barrier)
		if end < len(s.Milestones) {
			s.Milestones[end].DependsOn, barrier = barrier, []string{s.Milestones[end].ID}
		}
		start = end + 1
	}
}

// link orders a run of milestones by their waves, after the given ones, and
// returns those on which nothing in the run depends.
func link(run []spec.Milestone, spans map[string]span, after []string) []string {
	if len(run) == 0 {
		return after
	}
	slices.SortStableFunc(run, func(a, b spec.Milestone) int { return spans[a.ID].first - spans[b.ID].first })
	needed := map[string]bool{}
	for i := range run {
		var direct []string
		for _, earlier := range slices.Backward(run[:i]) {
			implied := len(direct) > 0 && spans[earlier.ID].before(spans[direct[0]])
			if spans[earlier.ID].before(spans[run[i].ID]) && !implied {
				direct, needed[earlier.ID] = append(direct, earlier.ID), true
			}
		}
		slices.Reverse(direct)
		if run[i].DependsOn = direct; direct == nil {
			run[i].DependsOn = slices.Clone(after)
		}
	}
	var ends []string
	for _, m := range run {
		if !needed[m.ID] {
			ends = append(ends, m.ID)
		}
	}
	return ends
}

// readWaves counts waves from 1, in the order of the graph's list.
func readWaves(s *spec.Spec, doc *md.Doc) map[string]span {
	spans := map[string]span{}
	for _, b := range doc.Blocks {
		if b.Kind != md.Code || !strings.Contains(b.Text, `"waves"`) {
			continue
		}
		var graph struct {
			// A task is "1.1", or a bare number.
			Waves []struct{ Tasks []json.RawMessage }
		}
		if err := json.Unmarshal([]byte(b.Text), &graph); err != nil {
			s.Warn(doc.At(b), "the dependency graph cannot be read, so tasks are done in order: %v", err)
			return nil
		}
		for i, wave := range graph.Waves {
			for _, task := range wave.Tasks {
				group, _, _ := strings.Cut(strings.Trim(string(task), `"`), ".")
				own, seen := spans["M"+group]
				if own.last = i + 1; !seen {
					own.first = i + 1
				}
				spans["M"+group] = own
			}
		}
	}
	return spans
}
