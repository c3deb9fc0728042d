package state

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
)

// TestAttemptsAreCappedAcrossRestarts drives one milestone as a run does,
// with authors that never succeed and a process that may die at any step.
func TestAttemptsAreCappedAcrossRestarts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cfg := config.Config{Attempts: rapid.IntRange(1, 4).Draw(t, "attempts"), Mode: rapid.SampledFrom([]config.Mode{config.Autopilot, config.Loop}).Draw(t, "mode")}
		state := New("S")
		var log []event.Event
		emit := func(milestone string, body event.Body) {
			e := event.Event{Seq: int64(len(log) + 1), Milestone: milestone, Body: body}
			state.Apply(e)
			log = append(log, stored(t, e))
		}
		emit("", event.RunStarted{Session: "s"})
		emit("", event.Pinned{Milestones: []event.PinnedMilestone{{ID: "M1"}}, Criteria: []event.PinnedCriterion{{ID: "AC-1", Milestone: "M1", Fingerprint: "f"}}})
		submitted := 0
		for m := state.Milestone("M1"); m.Next(cfg) != StepNone; m = state.Milestone("M1") {
			dies := rapid.IntRange(0, 3).Draw(t, "dies") == 0
			switch m.Next(cfg) {
			case StepWrite:
				emit("M1", event.Attempted{Attempt: submitted + 1})
				if !dies {
					submitted++
					emit("M1", event.Submitted{Repeat: rapid.Bool().Draw(t, "repeat")})
				}
			case StepJudge:
				digest := fmt.Sprint(rapid.IntRange(0, 99).Draw(t, "output"))
				emit("M1", event.Rejected{Results: []event.Result{{Criterion: "AC-1", Fingerprint: "f", Verdict: check.Fail, OutputDigest: digest}}})
			default:
				emit("M1", event.Blocked{Milestone: "M1"})
			}
			if dies {
				if resumed := Replay("S", log); !reflect.DeepEqual(resumed.Report(), state.Report()) {
					t.Fatalf("the log gives %+v, and the process had %+v", resumed.Report(), state.Report())
				}
				state = Replay("S", log)
				emit("", event.Launched{})
			}
		}
		limit := cfg.Attempts
		if cfg.Mode == config.Loop {
			limit = loopCap
		}
		if verdict := state.Criteria()[0].Verdict; submitted > limit || submitted == 0 || verdict != check.Fail {
			t.Fatalf("%d attempts of %d ended in %s", submitted, limit, verdict)
		}
	})
}

// stored returns e as it comes back from the store.
func stored(t *rapid.T, e event.Event) event.Event {
	data, err := json.Marshal(e.Body)
	if err == nil {
		e.Body, err = event.Decode(e.Body.Kind(), data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestOnlyItsOwnPauseApprovesACheckpoint(t *testing.T) {
	for _, c := range []struct {
		stop     event.Stopped
		approves bool
	}{
		{event.Stopped{Reason: "the account is rate limited for longer than --max-wait"}, false},
		{event.Stopped{Checkpoints: []string{"M2"}}, false},
		{event.Stopped{Checkpoints: []string{"M1"}}, true},
		{event.Stopped{Reason: "the plan asks for your approval after M1; look with `lead diff S`, and run again to give it"}, true},
	} {
		c.stop.Status = event.StatusPaused
		s := Replay("S", []event.Event{
			{Body: event.Pinned{Milestones: []event.PinnedMilestone{{ID: "M1"}, {ID: "M2"}}}},
			{Milestone: "M1", Body: event.Folded{Milestone: "M1"}},
			{Body: c.stop},
		})
		if got := s.Milestone("M1").Approved; got != c.approves {
			t.Errorf("%+v approves M1: %t", c.stop, got)
		}
	}
}
