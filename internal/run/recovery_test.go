package run

import (
	"reflect"
	"testing"
	"time"

	"lead/internal/event"
	"lead/internal/record"
)

func TestFoldsWithinOneSecondAreToldApart(t *testing.T) {
	start := event.RunStarted{Session: "s"}
	fold := func(fingerprint string) event.Folded {
		return event.Folded{Milestone: "M1", Commit: "c", At: time.Unix(1, 0), Results: []event.Result{{Criterion: "AC-1", Fingerprint: fingerprint}}}
	}
	for name, folds := range map[string][]event.Folded{
		"after an edit":     {fold("old"), fold("new")},
		"after a reopening": {fold("same"), fold("same")},
	} {
		ledger := record.Ledger{Start: &start, Folds: folds}
		log := ledgerEvents(ledger)
		if borneOut, unlogged := compare(log, ledger); !reflect.DeepEqual(borneOut, log) || len(unlogged) > 0 {
			t.Errorf("%s: a whole log became %v, and lacks %v", name, borneOut, unlogged)
		}
		if borneOut, unlogged := compare(log[:2], ledger); !reflect.DeepEqual(borneOut, log[:2]) || !reflect.DeepEqual(unlogged, log[2:]) {
			t.Errorf("%s: a log without the last fold became %v, and lacks %v", name, borneOut, unlogged)
		}
	}
}
