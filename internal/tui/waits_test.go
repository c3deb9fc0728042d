package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"lead/internal/event"
	"lead/internal/run/state"
)

func TestAWaitTakesThePlaceOfNoneAtWork(t *testing.T) {
	now, d := time.Now(), dashboard{state: state.New("SPEC-1")}
	shown := func(seq int64, w event.Waited) string {
		d.apply(event.Event{Seq: seq, Time: now, Body: w})
		return ansi.Strip(strings.Join(d.draw(100, 30, now.Add(time.Minute)), "\n"))
	}
	if view := shown(1, event.Waited{ID: "a", What: "installing", Took: 2 * time.Second}); !strings.Contains(view, "lead  installing") || !strings.Contains(view, clock(62*time.Second)) {
		t.Errorf("the wait is not shown:\n%s", view)
	}
	if view := shown(2, event.Waited{ID: "a", Ended: true}); strings.Contains(view, "installing") || !strings.Contains(view, "none at work") {
		t.Errorf("an ended wait is shown:\n%s", view)
	}
}
