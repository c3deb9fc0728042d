package web_test

import (
	"testing"
	"time"

	"lead/internal/event"
)

func TestAWaitIsShownAsText(t *testing.T) {
	s := newSite(t)
	s.block()
	must(s.project.Store.Append(t.Context(), event.Event{Spec: "SPEC-ABC-001", Body: event.Waited{ID: "a", What: "running <b>make</b>", Took: time.Hour}}))
	page := s.get(200, "/runs/SPEC-ABC-001", ", the lead ")
	s.holds(s.find(page, `(?s)id="wait-a">(.*?)</li>`), "running &lt;b&gt;make&lt;/b&gt;, 1h")
}
