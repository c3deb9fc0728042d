package web_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/store"
)

// measure times the server's answer, and then in Chromium a page load and the
// way of an event from the log into the page.
func measure(b *testing.B, s *site, path string, happen func(words string)) {
	b.Run("serve", func(b *testing.B) {
		defer func(before time.Duration) { b.ReportMetric(float64(cpuTime()-before)/1e6/float64(b.N), "cpu-ms/op") }(cpuTime())
		for b.Loop() {
			s.get(200, path)
		}
	})
	tab := newBrowser(b)
	tab.do(chromedp.Navigate(s.access.Link()))
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			tab.do(chromedp.Navigate(s.home + path))
		}
	})
	b.Run("event", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			words := fmt.Sprintf("news %d.", i)
			happen(words)
			tab.await(`document.body.textContent.includes("` + words + `")`)
		}
	})
}

func BenchmarkTenThousandCards(b *testing.B) {
	s := newSite(b)
	cards := board.New(s.project.Store, s.project.Repo.StateDir)
	for i := range 10_000 {
		must(cards.Add(b.Context(), board.Draft{Text: fmt.Sprint("Cap the cart at so many items: ", i)}))
	}
	measure(b, s, "/", func(words string) { must(cards.Edit(b.Context(), "t1", board.Draft{Text: words})) })
}

// The run is under way, and each of its 200 authors has logged 50 actions.
func BenchmarkTwoHundredMilestones(b *testing.B) {
	s := newSite(b)
	var (
		plan event.Pinned
		work []event.Event
	)
	for i := range 200 {
		id, usage := fmt.Sprint("M", i+1), event.Usage{Input: 90_000, USD: 1.5}
		plan.Milestones = append(plan.Milestones, event.PinnedMilestone{ID: id, Title: "Write a letter", DependsOn: []string{fmt.Sprint("M", i)}})
		plan.Criteria = append(plan.Criteria, event.PinnedCriterion{ID: "AC-" + id, Title: "It holds", Milestone: id, Fingerprint: id})
		log := func(body event.Body) { work = append(work, event.Event{Milestone: id, Body: body}) }
		log(event.AgentStarted{Call: id, Role: event.Author})
		for range 50 {
			log(event.AgentWorked{Call: id, Action: "Edit " + strings.Repeat("a/", 20), Usage: usage, Context: 60_000})
		}
		log(event.AgentFinished{Call: id, Role: event.Author, Usage: usage})
		log(event.Checked{})
		log(event.Folded{Milestone: id, Commit: id, Results: []event.Result{{Criterion: "AC-" + id, Fingerprint: id, Verdict: check.Pass, Evidence: id + ".log"}}})
	}
	start := []event.Event{{Body: event.Launched{Host: "elsewhere"}}, {Body: event.RunStarted{Session: "s"}}, {Body: plan}}
	must(0, s.project.Store.Write(b.Context(), func(tx store.Tx) error {
		for _, e := range append(start, work...) {
			e.Spec = "SPEC-ABC-001"
			must(tx.Append(b.Context(), e))
		}
		return nil
	}))
	measure(b, s, runPath, func(words string) {
		must(s.project.Store.Append(b.Context(), event.Event{Spec: "SPEC-ABC-001", Body: event.Notice{Text: words}}))
	})
}

// cpuTime is what this process has used, which a busy machine does not inflate.
func cpuTime() time.Duration {
	var used syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
