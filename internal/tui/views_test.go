package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/land"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
)

// testRun feeds a dashboard the events of a run.
type testRun struct{ dashboard }

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.Local)

// newRun has folded so many milestones, and has an author at work on the next.
func newRun(title string, milestones, done int) *testRun {
	r := &testRun{dashboard{state: state.New("SPEC-BIG-001")}}
	plan := event.Pinned{Title: title, Arg: title}
	for n := 1; n <= milestones; n++ {
		id := fmt.Sprint("M", n)
		plan.Milestones = append(plan.Milestones, event.PinnedMilestone{ID: id, Title: title})
		plan.Criteria = append(plan.Criteria, event.PinnedCriterion{ID: "AC-" + id, Title: title, Milestone: id, Fingerprint: id})
	}
	r.log("", event.Launched{Setup: title})
	r.log("", plan)
	for n := 1; n <= done; n++ {
		id := fmt.Sprint("M", n)
		r.log(id, event.Folded{Milestone: id, Results: []event.Result{{Criterion: "AC-" + id, Fingerprint: id, Verdict: check.Pass}}})
	}
	next := fmt.Sprint("M", done+1)
	r.log(next, event.Attempted{Attempt: 1, Title: title})
	r.log(next, event.AgentStarted{Call: "call", Role: event.Author})
	return r
}

func (r *testRun) log(milestone string, body event.Body) {
	r.apply(event.Event{Seq: r.state.Seq + 1, Time: noon, Spec: r.state.Spec, Milestone: milestone, Body: body})
}

func (r *testRun) shows(t *testing.T, patterns ...string) {
	t.Helper()
	screen := ansi.Strip(strings.Join(r.draw(78, 24, noon.Add(90*time.Second)), "\n"))
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(screen) {
			t.Errorf("no match for %q in:\n%s", pattern, screen)
		}
	}
}

func TestLongRunKeepsItsWorkInSight(t *testing.T) {
	r := newRun("Write", 200, 120)
	r.log("M7", event.Blocked{Milestone: "M7"})
	r.shows(t, `M7 will need you`, `119/200 milestones folded`, `↑ 1 blocked, 117 folded`, `M121 +Write +writing`, `↓ \d+ waiting`)
	r.milestones.press("end")
	r.shows(t, `M200 +Write +waiting`, `↑ 1 blocked, 1 writing`, `M121 author`)
	r.milestones.press("f")
	r.shows(t, `M121 +Write +writing`)
}

func TestAgentShowsItsActionContextCostAndWait(t *testing.T) {
	r := newRun("Write", 3, 1)
	r.log("M2", event.AgentWorked{Call: "call", Action: "Edit cart.go", Usage: event.Usage{Input: 50_000, USD: 1.5}, Context: 80_000, Window: 200_000})
	r.shows(t, `M2 author +Edit cart.go +context ━━━───── 40% +1:30`, `1:30 +50k tokens +\$1.50`)
	r.log("M2", event.AgentWaiting{Call: "call", Until: noon.Add(2 * time.Hour)})
	r.shows(t, `Write +rate limited`, `M2 author +rate limited until 14:00, 1:58:30 to go`)
}

func TestOnlyAPassCountsAsProven(t *testing.T) {
	r := newRun("Write", 3, 1)
	r.log("M2", event.Checked{Marks: []event.Mark{{Criterion: "AC-M2", Verdict: check.Pass}}})
	r.shows(t, `AC-M2 PASS`, `1/3 criteria proven`)
	r.log("M2", event.Folded{Results: []event.Result{{Criterion: "AC-M2", Fingerprint: "M2", Verdict: check.Debt}}})
	r.shows(t, `2/3 milestones folded`, `1/3 criteria proven +~ 1 DEBT`)
}

func TestBlockerOffersWhatItsCauseAllows(t *testing.T) {
	failed := []event.Result{{Criterion: "AC-1", Verdict: check.Fail}, {Criterion: "AC-2", Verdict: check.Gap}}
	for want, blocker := range map[string]event.Blocked{
		"raAh": {Cause: event.CauseVerdict, Results: failed, Criteria: []string{"AC-1", "AC-2"}},
		"rh":   {Cause: event.CauseBudget},
		"sxah": {Cause: event.CauseSignoff, Results: []event.Result{{Criterion: "AC-1", Verdict: check.Pending}}},
		"rah":  {Cause: event.CauseEvidence, Milestone: "M1", Results: failed[1:], Criteria: []string{"AC-2"}},
		"h":    {Cause: event.CauseEvidence, Results: failed},
	} {
		r, got := newRun("Write", 1, 0), ""
		r.log(blocker.Milestone, blocker)
		for _, c := range newQuestion(r.state).choices() {
			got += c.key
		}
		if got != want {
			t.Errorf("a blocker of cause %s offers %q, want %q", blocker.Cause, got, want)
		}
	}
}

func TestAcceptTakesTheCriterionShownOrAll(t *testing.T) {
	r := newRun("Write", 1, 0)
	r.log("M1", event.Blocked{Milestone: "M1", Cause: event.CauseVerdict, Criteria: []string{"AC-1", "AC-2"},
		Results: []event.Result{{Criterion: "AC-1", Verdict: check.Fail}, {Criterion: "AC-2", Verdict: check.Fail}}})
	for keys, want := range map[string]string{"\taok\r": "[{accept AC-2  ok}]", "A\rok\r": "[{accept AC-1  ok} {accept AC-2  ok}]"} {
		q := newQuestion(r.state)
		var answers []run.Answer
		for _, key := range keys {
			answers, _ = q.update(press(key))
		}
		if got := fmt.Sprint(answers); got != want {
			t.Errorf("%q answers %s, want %s", keys, got, want)
		}
	}
}

func press(key rune) tea.KeyPressMsg {
	if key < ' ' || key > tea.KeyExtended {
		return tea.KeyPressMsg{Code: key}
	}
	return tea.KeyPressMsg{Code: key, Text: string(key)}
}

func TestSelectionStaysWithItsCard(t *testing.T) {
	c := newColumns()
	c.setCards(board.Cards{{ID: "t1", Column: board.Backlog}, {ID: "t2", Column: board.Backlog}})
	c.press("down")
	c.setCards(board.Cards{{ID: "t3", Column: board.Backlog}, {ID: "t1", Column: board.Backlog}, {ID: "t2", Column: board.Plan}})
	if card, _ := c.selected(); card.ID != "t2" {
		t.Errorf("%s is selected, want t2", card.ID)
	}
}

func TestTheFilterHidesCardsButNotWhatNeedsYou(t *testing.T) {
	b := &boardPage{project: &project.Project{}, columns: newColumns()}
	cards := board.Cards{{ID: "t1", Text: "Cap the\ncart", Column: board.Backlog}, {ID: "t2", Text: "Tax", Column: board.Run, State: board.Held}}
	b.applyUpdate(boardChanges{cards: &cards})
	for _, step := range [][2]string{
		{"/CART the\r", `(?s)1 card needs you.*BACKLOG 1.*RUN 0.*▌t1.*hold: CART the`},
		{"/q", `BACKLOG 0(?s:.*)No card matches`},
		{"\x1b", `BACKLOG 1.*RUN 1`},
		{"/cart\rn", `▌t2`},
	} {
		for _, key := range step[0] {
			b.update(press(key))
			b.applyUpdate(boardChanges{cards: &cards})
		}
		if screen := ansi.Strip(strings.Join(b.draw(100, 24), "\n")); !regexp.MustCompile(step[1]).MatchString(screen) {
			t.Errorf("after %q, no match for %q in:\n%s", step[0], step[1], screen)
		}
	}
}

func TestOnlyWorkThatWasShownAndIsReadyLands(t *testing.T) {
	r := newRun("Write", 1, 1)
	r.log("", event.Stopped{Status: event.StatusDone})
	wishAfter := func(before, after string) *Landing {
		b := &boardPage{columns: newColumns()}
		for _, key := range before {
			b.update(press(key))
		}
		b.update(&landingPage{Finished: land.Finished{Work: land.Range{Commit: "tip"}, Runs: []*state.Run{r.state}}})
		for _, key := range after {
			b.update(press(key))
		}
		return b.wish
	}
	if wish := wishAfter("", "\t\r"); wish == nil || *wish != (Landing{Commit: "tip", Squash: true}) {
		t.Errorf("Tab and Enter ask for %v, want a squash of the tip", wish)
	}
	if wishAfter("/", "\r\r") != nil {
		t.Error("an Enter that was meant for the filter lands")
	}
	r.log("", event.Audited{Findings: []event.Finding{{Severity: "high", Text: "it leaks"}}})
	if wishAfter("", "\r") != nil {
		t.Error("work whose audit failed lands")
	}
}

// pagesOf returns both pages, with s in every place that takes text from outside.
func pagesOf(s string, milestones int) []page {
	r := newRun(s, milestones, milestones/2)
	r.log(s, event.AgentStarted{Call: s, Role: event.Role(s)})
	r.log(s, event.AgentWorked{Call: s, Action: s, Context: 300, Window: 200})
	r.log(s, event.Checked{Marks: []event.Mark{{Criterion: s, Verdict: check.Verdict(s)}}})
	for milestone, cause := range map[string]event.Cause{"M1": event.CauseVerdict, "": event.CauseEvidence} {
		r.log(milestone, event.Blocked{Milestone: s, Reason: s, Report: s, Cause: cause, Criteria: []string{s, s}, Ways: []event.Way{{What: s, Command: s}},
			Results: []event.Result{{Criterion: s, Verdict: check.Fail, Reason: s, Claimed: s, Seen: s, Evidence: s}}})
	}
	cards := board.Cards{{ID: "t1", Text: s, Column: board.Run, State: board.Held, Held: s, Spec: r.state.Spec}}
	for _, column := range board.Columns() {
		cards = append(cards, board.Card{ID: string(column), Text: s, Column: column, State: board.Working, Lane: s, Spec: s})
	}
	overview := board.Overview{Mode: s, Sessions: []board.Session{{Name: s, Cards: []string{s}}}, Faults: []board.Fault{{Text: s, Command: s}}}
	newBoard := func() *boardPage {
		b := &boardPage{project: &project.Project{Root: s}, columns: newColumns(), runs: map[string]*dashboard{}}
		b.applyUpdate(boardChanges{cards: &cards, overview: &overview, runs: []*dashboard{&r.dashboard}, err: fmt.Errorf("%s", s)})
		return b
	}
	card := newBoard()
	card.update(&cardPage{Story: board.Story{Card: cards[0], History: r.events}})
	landing := newBoard()
	landing.update(&landingPage{Finished: land.Finished{Runs: []*state.Run{r.state}}, onto: s})
	q := newQuestion(r.state)
	q.recheck = true
	return []page{&runPage{dashboard: r.dashboard}, &runPage{dashboard: r.dashboard, question: q, replies: make(chan reply, 1)}, newBoard(), card, landing}
}

func TestAnyTextInAnyWindowStaysTextAndFits(t *testing.T) {
	pieces := []string{"\x1b]2;title\a", "\x1b[2J", "\x1b[5m", "\x1b", "\u009b2J", "\r", "\n", "\t", "\b", "\u202e", "\xff", " ", "word", "한글", "👩‍💻", "e\u0301"}
	keys := []rune{'a', 'r', 'w', 'n', 'f', 'x', '/', '\t', '\r', tea.KeyEscape, tea.KeyDown, tea.KeyUp, tea.KeyEnd, tea.KeyPgUp, tea.KeyLeft, tea.KeyRight}
	ownStyles := regexp.MustCompile(`\x1b\[((1|2|7|3[1236]);?)*m`)
	steering := regexp.MustCompile(`[\p{Cc}\x{202e}]`)
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "text"), "")
		width, height := rapid.IntRange(2, 130).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height")
		pressed := rapid.SliceOfN(rapid.SampledFrom(keys), 1, 6).Draw(t, "keys")
		for _, p := range pagesOf(s, rapid.IntRange(1, 30).Draw(t, "milestones")) {
			w := &window{page: p, width: width, height: height, answered: true}
			for _, key := range pressed {
				w.Update(press(key))
				w.Update(tea.PasteMsg{Content: s})
				lines := strings.Split(w.View().Content, "\n")
				if len(lines) != height {
					t.Fatalf("%T has %d lines", p, len(lines))
				}
				for _, line := range lines {
					if ansi.StringWidth(line) > width || steering.MatchString(ownStyles.ReplaceAllString(line, "")) {
						t.Fatalf("%T has the line %q", p, line)
					}
				}
			}
		}
	})
}

func BenchmarkFrameOf200Milestones(b *testing.B) {
	r := newRun("Write", 200, 120)
	for b.Loop() {
		r.draw(118, 40, noon)
	}
}

func TestFinishedRunSaysWhetherItCanLand(t *testing.T) {
	r := newRun("Write", 1, 1)
	r.log("", event.Stopped{Status: event.StatusDone})
	r.shows(t, `Ready to land`)
	r.log("", event.Audited{Findings: []event.Finding{{Severity: "high", Text: "it leaks"}}})
	r.shows(t, `cannot land`, `Not ready to land: its audit failed`, `audit: high: it leaks`)
}

func TestARetryIsForTheMilestoneShownOrAll(t *testing.T) {
	r := newRun("Write", 2, 0)
	for _, id := range []string{"M1", "M2"} {
		r.log(id, event.Blocked{Milestone: id, Cause: event.CauseAuthor})
	}
	for keys, want := range map[string]string{"r\r": "M1", "\tr\r": "M2", "R\r": ""} {
		q := newQuestion(r.state)
		var answers []run.Answer
		for _, key := range keys {
			answers, _ = q.update(press(key))
		}
		if len(answers) != 1 || answers[0] != (run.Answer{Action: event.Retry, Milestone: want}) {
			t.Errorf("%q answers %v, want a retry of %q", keys, answers, want)
		}
	}
}
