package web

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/text"
)

// linker returns the address of a run's document, or "" if it is not to be had.
type linker func(kind documentKind, name string) string

type runView struct {
	*state.Run
	// Path is the run's address on the server, and empty in a report.
	Path    string
	LoadErr error
	// CardID is the card that the board resumes this run for.
	CardID string

	Readiness state.Readiness
	// CannotLand marks a run that is done, and yet not ready.
	CannotLand bool

	Progress  progress
	Now       time.Time
	Elapsed   time.Duration
	Diff      string
	Blocked   []blockerView
	Resumable bool
	Working   []agentView
	Rows      []criterionRow
	Graph     graph
	Timeline  timeline
	Charts    []chart
	Recent    []event.Event

	// These are set only in a report.
	Written   time.Time
	Documents []document
}

type blockerView struct {
	event.Blocked
	Findings []finding
	// Debts are the criteria that the operator could accept.
	Debts []string
	Diff  string
}

// finding is a result that stands in the way.
type finding struct {
	event.Result
	Title, Link string
}

type agentView struct {
	*state.Call
	For  time.Duration
	Fill int
	Link string
}

type criterionRow struct {
	state.Criterion
	DecidedBy               string
	Proof, Diff, Transcript string
}

func (s *server) runPage(r *http.Request) (page, error) {
	st, err := s.history.loadedRun(r.Context(), r.PathValue("spec"))
	if err != nil {
		return page{}, err
	}
	path := s.runPath(st.Spec)
	v := newRunView(st, func(kind documentKind, name string) string {
		return path + "/" + string(kind) + "/" + url.PathEscape(name)
	})
	v.Path = path
	if v.Resumable {
		cards, err := s.board.Cards(r.Context())
		if err != nil {
			return page{}, err
		}
		if i := slices.IndexFunc(cards, func(c board.Card) bool { return c.Spec == st.Spec && c.Picked() }); i >= 0 {
			v.CardID = cards[i].ID
		}
	}
	return page{template: "run", Title: st.Spec + " · " + string(st.Status), Content: v, Needs: len(v.Blocked), Follows: st.Spec}, nil
}

func (s *server) runPath(id string) string { return s.access.base() + "/runs/" + url.PathEscape(id) }

func newRunView(st loadedRun, link linker) runView {
	now, criteria, work := time.Now(), st.Criteria(), st.work()
	diff := func(milestone string) string {
		if r := work[milestone]; r.base == r.commit {
			return ""
		}
		return link(diffDocument, milestone)
	}
	v := runView{
		Run: st.Run, LoadErr: st.loadErr, Progress: progressOf(st.Run, criteria), Now: now, Elapsed: st.WorkedAt(now), Diff: diff(""),
		Graph: newGraph(st.Milestones), Timeline: newTimeline(st, now, link, diff), Charts: newCharts(st), Recent: recent(st.events),
	}
	v.Readiness = st.Readiness()
	v.CannotLand = st.Status == event.StatusDone && v.Readiness.Merge == state.NotReady
	authors := map[string]string{}
	for _, call := range st.Calls {
		transcript := link(transcriptDocument, call.Call)
		if call.Role == event.Author {
			authors[call.Milestone] = transcript
		}
		if call.Ended.IsZero() {
			v.Working = append(v.Working, agentView{call, now.Sub(call.Began), int(min(100, 100*call.Context/max(1, call.Window))), transcript})
		}
	}
	titles := map[string]string{}
	for _, c := range append(criteria, st.Gates()...) {
		row := criterionRow{Criterion: c, DecidedBy: decidedBy(c), Diff: diff(c.Milestone), Transcript: authors[c.Milestone]}
		if titles[c.ID] = c.Title; c.Evidence != "" {
			row.Proof = link(evidenceDocument, c.ID)
		}
		v.Rows = append(v.Rows, row)
	}
	for _, b := range st.Blockers() {
		view := newBlockerView(b, titles, link)
		view.Diff = diff(b.Milestone)
		v.Blocked = append(v.Blocked, view)
	}
	v.Resumable = resumable(st.Run)
	return v
}

func newBlockerView(b event.Blocked, titles map[string]string, link linker) blockerView {
	v := blockerView{Blocked: b}
	for _, r := range b.Results {
		f := finding{Result: r, Title: titles[r.Criterion]}
		if r.Evidence != "" {
			f.Link = link(evidenceDocument, r.Criterion)
		}
		if v.Findings = append(v.Findings, f); r.Verdict.Blocks() {
			v.Debts = append(v.Debts, r.Criterion)
		}
	}
	return v
}

// decidedBy tells a reader how far to trust a verdict.
func decidedBy(c state.Criterion) string {
	if c.Upheld() > 0 {
		return methodOf(c) + "; upheld by " + text.Count(c.Upheld(), "held-out test")
	}
	return methodOf(c)
}

func methodOf(c state.Criterion) string {
	var how string
	switch c.Method {
	case event.ByCommand:
		how = "Command"
	case event.ByProposedCommand:
		how = "Command a model proposed"
	case event.ByPeerReading:
		return "Peer, reading the output"
	case event.ByPeerInspection:
		return "Peer, citing the code"
	case event.ByUser:
		return "Your word"
	default:
		return ""
	}
	if c.Peer != "" {
		how += " + peer"
	}
	return how
}

// recent returns the last events that have a line of text, the newest first.
func recent(events []event.Event) (shown []event.Event) {
	const mostShown = 40
	for _, e := range slices.Backward(events) {
		if len(shown) == mostShown {
			break
		}
		if e.Body.Line() != "" {
			shown = append(shown, e)
		}
	}
	return shown
}

// current returns the events since the run before this one was put aside.
func (st loadedRun) current() []event.Event {
	first, restarted := 0, false
	for i, e := range st.events {
		if _, starts := e.Body.(event.RunStarted); starts && restarted {
			first = i
		} else if starts {
			restarted = true
		}
	}
	return st.events[first:]
}

type commitRange struct{ base, commit string }

// work returns what each milestone last did, and under "" what is on the branch.
func (st loadedRun) work() map[string]commitRange {
	work := map[string]commitRange{}
	for _, e := range st.current() {
		if submitted, ok := e.Body.(event.Submitted); ok {
			work[e.Milestone] = commitRange{submitted.Base, submitted.Commit}
		}
	}
	for _, m := range st.Milestones {
		if m.Phase() == state.Folded && m.Fold.Base != m.Fold.Commit {
			work[m.ID] = commitRange{m.Fold.Base, m.Fold.Commit}
		}
	}
	work[""] = commitRange{st.Start.Base, st.Tip}
	return work
}
