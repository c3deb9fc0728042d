package board

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAssignmentsFitAndLeaveNoSessionIdle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := Layout(rapid.IntRange(0, 4).Draw(t, "layout"))
		names := layout.Sessions()
		live := slices.DeleteFunc(slices.Clone(names), func(string) bool { return rapid.Bool().Draw(t, "dead") })
		cards := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) (e entry) {
			e.Column = rapid.SampledFrom([]Column{Backlog, Plan, Run, Sync}).Draw(t, "column")
			e.State = rapid.SampledFrom([]State{Ready, Ready, Working, InReview, Held}).Draw(t, "state")
			e.Class = rapid.SampledFrom([]Class{Trivial, Design}).Draw(t, "class")
			e.Lane = rapid.SampledFrom(append([]string{""}, names...)).Draw(t, "lane")
			e.routed = e.Lane != "" && rapid.Bool().Draw(t, "routed")
			e.planned = e.Column == Run || e.Column == Sync
			return e
		}), 0, 10).Draw(t, "cards")
		load := map[string]int{}
		for i, e := range cards {
			cards[i].number = i
			if layout.occupies(e) {
				load[e.Lane]++
			}
		}
		suits := func(e entry, session string) bool {
			if layout == Kanban {
				return session == string(e.workColumn())
			}
			return !e.routed || e.Lane == session
		}

		for _, a := range layout.assign(cards, live) {
			load[a.session]++
			if cards[a.number].State != Ready || !slices.Contains(live, a.session) || !suits(a.entry, a.session) || load[a.session] > capacity(a.session) {
				t.Fatalf("card %d must not go to %s", a.number, a.session)
			}
			cards[a.number].State = Working
		}
		for _, e := range cards {
			for _, session := range live {
				if e.State == Ready && suits(e, session) && load[session] < capacity(session) {
					t.Fatalf("card %d waits although %s has room", e.number, session)
				}
			}
		}
	})
}
