package state

import (
	"slices"
	"testing"

	"lead/internal/check"
	"lead/internal/event"
)

func gateResult(id string, verdict check.Verdict, notices ...event.MergeNotice) event.Result {
	return event.Result{Criterion: id, Gate: true, Verdict: verdict, Reason: "why", Fingerprint: "f", Notices: notices}
}

func TestNoticesGatherWhatEveryFoldFound(t *testing.T) {
	ruling := event.MergeNotice{Kind: event.NoticeRuling, Text: "a test was\nrewritten"}
	deletion := event.MergeNotice{Kind: event.NoticeDeletion, Text: "old.go was deleted"}
	s := New("SPEC-A-001")
	for _, body := range []event.Body{
		event.RunStarted{Session: "s", Base: "c0"},
		event.Pinned{Gates: []event.PinnedCriterion{{ID: "gate-1", Fingerprint: "f"}}},
		event.Folded{Milestone: "M1", Commit: "c1", LeftOut: []string{"dist/a.js (ignored)"}, Results: []event.Result{
			gateResult("gate-1", check.Debt, ruling), gateResult("gate-files", check.Debt), gateResult("gate-tests", check.Debt),
		}},
		event.Folded{Milestone: "M1", Commit: "c2", Results: []event.Result{gateResult("gate-1", check.Pass, ruling), gateResult("gate-files", check.Pass)}},
		event.FinalChecked{Commit: "c2", Results: []event.Result{gateResult("gate-1", check.Pass, deletion), gateResult("gate-tests", check.Pass)}},
		event.Stopped{Status: event.StatusDone},
	} {
		s.Apply(event.Event{Body: body})
	}
	want := []event.MergeNotice{
		{Kind: event.NoticeGate, Text: "gate-files is DEBT: why"},
		{Kind: event.NoticeRuling, Text: "a test was rewritten"},
		{Kind: NoticeDropped, Text: "M1 made 1 change that the branch does not hold: dist/a.js (ignored)"},
		deletion,
	}
	if got := s.Readiness(); !slices.Equal(got.Notices, want) || got.Merge != Ready {
		t.Errorf("got %s with %q, want ready with %q", got.Merge, got.Notices, want)
	}

	s.Apply(event.Event{Body: event.Blocked{Results: []event.Result{gateResult("gate-tests", check.Fail)}}})
	if got := s.Readiness().Notices; !slices.Contains(got, event.MergeNotice{Kind: event.NoticeGate, Text: "gate-tests is FAIL: why"}) {
		t.Errorf("a gate that blocks is missing from %q", got)
	}
}
