package state

import (
	"testing"
	"time"

	"lead/internal/event"
	"lead/internal/wait"
)

func TestWaitsAreShownAndTimeAddsUp(t *testing.T) {
	s := New("SPEC-1")
	at := func(second int64, body event.Body) {
		s.Apply(event.Event{Seq: s.Seq + 1, Time: time.Unix(second, 0), Body: body})
	}
	at(50, event.Waited{ID: "planning", On: wait.Tests, Took: 9 * time.Second})
	at(100, event.Launched{})
	at(103, event.Waited{ID: "a", On: wait.Install, What: "installing", Took: 2 * time.Second})
	if len(s.Waits) != 1 || s.Waits[0].Line(time.Unix(105, 0)) != "installing, 4s so far" {
		t.Errorf("the waits are %v", s.Waits)
	}
	at(106, event.Waited{ID: "a", On: wait.Install, Took: 5 * time.Second, Ended: true})
	at(106, event.AgentStarted{Call: "author"})
	at(116, event.AgentFinished{Call: "author"})
	at(119, event.Waited{ID: "b", On: wait.Tests, Took: 7 * time.Second, Ended: true})
	if len(s.Waits) != 0 {
		t.Errorf("ended waits remain: %v", s.Waits)
	}
	at(120, event.Stopped{Status: event.StatusPaused})
	at(200, event.Launched{})
	at(202, event.Waited{ID: "c", On: wait.Tests, Took: 2 * time.Second})
	s.Interrupt("killed")
	if got, want := s.TimeSplit(), (TimeSplit{Agents: 10, Tests: 5, Installs: 5, Lead: 2}); got != want || s.Worked() != 22*time.Second || len(s.Waits) != 0 {
		t.Errorf("got %v of %v with waits %v, want %v", got, s.Worked(), s.Waits, want)
	}
}
