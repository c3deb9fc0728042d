package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
)

// linker returns the address of a run's document, or "" if it is not to be had.
type linker func(kind documentKind, name string) string

type runView struct {
	*state.Run
	// These are the addresses of the board, the run and its plan, and empty in a report.
	Base, Path, PlanPath string
	LoadErr              error
	// Card is the card that carries this run or has finished it, if any.
	Card *board.Card

	Readiness state.Readiness
	// CannotLand marks a run that is done, and yet not ready.
	CannotLand bool
	// These are set once the work can be reviewed.
	Change    *diffView
	ChangeErr error
	Revise    *reviseView
	Landing   *landingView

	Progress    progress
	Now         time.Time
	Elapsed     time.Duration
	Diff        string
	Blocked     []blockerView
	Working     []agentView
	Rows        []criterionRow
	GateRows    []criterionRow
	Costs       []state.MilestoneReport
	EvidenceDir string
	Graph       graph
	Timeline    timeline
	Charts      []chart
	Recent      []event.Event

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
	// ByHand marks the one whose work a takeover lends.
	ByHand bool
}

// finding is a result that stands in the way.
type finding struct {
	event.Result
	Title, Link string
	// Words are the text of a criterion that waits for a sign-off.
	Words string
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
	ctx := r.Context()
	st, err := s.history.loadedRun(ctx, r.PathValue("spec"))
	if err != nil && problem.KindOf(err) == problem.KindInput {
		return s.planPage(r)
	} else if err != nil {
		return page{}, err
	}
	path := s.runPath(st.Spec)
	v := newRunView(st, func(kind documentKind, name string) string {
		return path + "/" + string(kind) + "/" + url.PathEscape(name)
	})
	v.Path, v.PlanPath, v.Base = path, s.planPath(st.Spec), s.access.base()
	if v.Card, err = s.cardOf(ctx, st.Spec); err != nil {
		return page{}, err
	}
	if st.Revisable() {
		whole, err := newDocuments(st, diffAskedBy(r)).diff(ctx, "")
		v.Change, v.ChangeErr, v.Revise = whole.Diff, err, s.newReviseView(st.Spec, v.Card)
	}
	if merge := v.Readiness.Merge; !v.Carried() && (merge == state.Ready || merge == state.Published) {
		v.Landing, err = s.newLandingView(ctx, landingView{Action: path + "/land", Commit: st.Tip, Merge: v.Card == nil, Publish: true})
	}
	return page{template: "run", Title: st.Spec + " · " + string(st.Status), Content: v, Needs: len(v.Blocked), Follows: st.Spec}, err
}

func (s *server) newReviseView(id string, card *board.Card) *reviseView {
	return &reviseView{Action: s.runPath(id) + "/revise", AsCard: card != nil && card.State == board.Merged}
}

// Carried reports whether the board resumes this run.
func (v runView) Carried() bool { return v.Card != nil && v.Card.Picked() }

func (s *server) runPath(id string) string { return s.access.base() + "/runs/" + url.PathEscape(id) }

func newRunView(st loadedRun, link linker) runView {
	now, criteria := time.Now(), st.Criteria()
	worked := map[string]bool{"": st.Tip != st.Start.Base}
	for _, m := range st.Milestones {
		worked[m.ID] = len(m.Spans()) > 0
	}
	diff := func(milestone string) string {
		if !worked[milestone] {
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
	for i, c := range append(criteria, st.Gates()...) {
		row := criterionRow{Criterion: c, DecidedBy: decidedBy(c), Diff: diff(c.Milestone), Transcript: authors[c.Milestone]}
		if c.Evidence != "" {
			row.Proof = link(evidenceDocument, c.ID)
		}
		if v.Rows = append(v.Rows, row); i >= len(criteria) {
			v.GateRows = append(v.GateRows, row)
		}
	}
	if v.EvidenceDir = record.SessionDir(st.Start.Session); st.Usage().Tokens() > 0 {
		v.Costs = st.Report().Milestones
	}
	for _, b := range st.Blockers() {
		view := newBlockerView(b, st.Run, link)
		view.Diff = diff(b.Milestone)
		view.ByHand = b.Milestone != "" && b.Cause != event.CauseBudget &&
			!slices.ContainsFunc(v.Blocked, func(earlier blockerView) bool { return earlier.Milestone != "" })
		v.Blocked = append(v.Blocked, view)
	}
	return v
}

func newBlockerView(b event.Blocked, st *state.Run, link linker) blockerView {
	v := blockerView{Blocked: b}
	for _, r := range b.Results {
		c := st.WordsOf(r.Criterion)
		f := finding{Result: r, Title: c.Title, Words: c.Text}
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

// heldOut says how the examiner's tests of a criterion went.
func heldOut(tests []event.HeldOutResult) string {
	var parts []string
	for _, outcome := range []event.HeldOutOutcome{event.TestPassed, event.TestFailed, event.TestSetAside} {
		if others := slices.DeleteFunc(slices.Clone(tests), func(t event.HeldOutResult) bool { return t.Outcome != outcome }); len(others) > 0 {
			parts = append(parts, text.Count(len(others), "independent test")+" "+string(outcome))
		}
	}
	return strings.Join(parts, ", ")
}
