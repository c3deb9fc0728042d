package run

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/spec"
)

func randomPlan(t *rapid.T) []spec.Milestone {
	plan := make([]spec.Milestone, rapid.IntRange(1, 14).Draw(t, "milestones"))
	for i := range plan {
		plan[i] = spec.Milestone{ID: fmt.Sprintf("M%d", i+1), Files: []string{fmt.Sprint(rapid.IntRange(0, 12).Draw(t, "file"))}}
		for _, earlier := range plan[:i] {
			if rapid.IntRange(0, 4).Draw(t, "edge") == 0 {
				plan[i].DependsOn = append(plan[i].DependsOn, earlier.ID)
			}
		}
	}
	return plan
}

func TestScheduleRespectsThePlanAndLeavesNoWriterIdle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, writers := randomPlan(t), rapid.IntRange(1, 5).Draw(t, "writers")
		st := state.New("S")
		submitted := map[string]bool{}
		writes := func(m spec.Milestone) bool { return !submitted[m.ID] }
		s := newSchedule(plan, plan, writers, st.Milestone, writes)
		full := func(running []spec.Milestone) bool {
			judged := slices.DeleteFunc(slices.Clone(running), writes)
			return len(running)-len(judged) == writers || len(running) == 3*writers || writers == 1 && len(running) == 1
		}
		free := func(m spec.Milestone, running []spec.Milestone) bool {
			return !slices.ContainsFunc(m.DependsOn, func(id string) bool { return st.Milestone(id).Fold == nil }) &&
				!slices.ContainsFunc(running, func(other spec.Milestone) bool { return other.Files[0] == m.Files[0] })
		}
		var running []spec.Milestone
		started := map[string]bool{}
		for {
			for _, m := range s.ready(running) {
				if started[m.ID] || !free(m, running) || full(running) {
					t.Fatalf("%s started beside %v", m.ID, running)
				}
				started[m.ID], running = true, append(running, m)
			}
			for _, m := range plan {
				if !started[m.ID] && free(m, running) && !full(running) {
					t.Fatalf("%s could start beside %v, and did not", m.ID, running)
				}
			}
			if len(running) == 0 {
				return
			}
			i := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			if writes(running[i]) {
				submitted[running[i].ID] = true
				continue
			}
			var end event.Body = event.Folded{Milestone: running[i].ID}
			if rapid.IntRange(0, 5).Draw(t, "blocks") == 0 {
				end = event.Blocked{Milestone: running[i].ID}
			}
			st.Apply(event.Event{Milestone: running[i].ID, Body: end})
			running = slices.Delete(running, i, i+1)
		}
	})
}

func TestTheLongestChainGoesFirst(t *testing.T) {
	plan := []spec.Milestone{{ID: "M1"}, {ID: "M2"}, {ID: "M3"}, {ID: "M4", DependsOn: []string{"M3"}}}
	var got []string
	for _, m := range newSchedule(plan, plan, 2, state.New("S").Milestone, nil).ready(nil) {
		got = append(got, m.ID)
	}
	if want := []string{"M3", "M1"}; !slices.Equal(got, want) {
		t.Errorf("started %v, want %v", got, want)
	}
}
