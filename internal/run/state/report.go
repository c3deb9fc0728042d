package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
)

// Report is a run as scripts read it.
type Report struct {
	Spec     string       `json:"spec"`
	Title    string       `json:"title"`
	State    event.Status `json:"state"`
	Reason   string       `json:"reason,omitempty"`
	Session  string       `json:"session"`
	Branch   string       `json:"branch"`
	Commit   string       `json:"commit"`
	Criteria []Criterion  `json:"criteria"`
	Gates    []Criterion  `json:"gates,omitempty"`
	// Readiness is left out by lead verify, which has no branch to land.
	Readiness Readiness           `json:"readiness,omitzero"`
	Notices   []event.MergeNotice `json:"notices"`
	Blocker   *event.Blocked      `json:"blocker"`
	// Blockers holds Blocker and any others, when writers ran at once.
	Blockers   []event.Blocked   `json:"blockers,omitempty"`
	Milestones []MilestoneReport `json:"milestones,omitempty"`
	Seconds    float64           `json:"seconds"`
	Time       TimeSplit         `json:"time"`
	Waits      []Wait            `json:"waits,omitempty"`
	Usage      event.Usage       `json:"usage"`
	Models     []ModelReport     `json:"models"`
	// Resume is a message to paste, while the run is unfinished.
	Resume string `json:"resume,omitempty"`
}

// Criterion is one row of the criteria matrix.
type Criterion struct {
	ID        string        `json:"id"`
	Title     string        `json:"title"`
	Milestone string        `json:"milestone"`
	Verdict   check.Verdict `json:"verdict"`
	Reason    string        `json:"reason"`
	Evidence  string        `json:"evidence"`
	Method    event.Method  `json:"method,omitempty"`
	Peer      check.Verdict `json:"peer,omitempty"`
	Notes     []string      `json:"notes,omitempty"`
	// HeldOut says how each of the examiner's tests of it went.
	HeldOut []event.HeldOutResult `json:"held_out,omitempty"`
}

// MilestoneReport is one milestone with what it cost.
type MilestoneReport struct {
	ID       string                     `json:"id"`
	Title    string                     `json:"title"`
	Phase    Phase                      `json:"phase"`
	Attempts int                        `json:"attempts"`
	Commit   string                     `json:"commit,omitempty"`
	Usage    map[event.Role]event.Usage `json:"usage"`
}

// Report returns the run as scripts read it.
func (s *Run) Report() Report {
	r := Report{
		Spec: s.Spec, Title: s.Plan.Title, State: s.Status, Reason: s.Reason, Session: s.Start.Session,
		Branch: record.Branch(s.Spec), Commit: s.Tip, Criteria: s.Criteria(), Blockers: s.Blockers(),
		Milestones: s.milestoneReports(), Seconds: s.worked.Seconds(), Usage: s.Usage(), Resume: s.resumeMessage(),
	}
	r.Gates, r.Readiness = s.Gates(), s.Readiness()
	r.Notices, r.Time, r.Waits = r.Readiness.Notices, s.TimeSplit(), s.Waits
	r.Models = Models(s)
	if len(r.Blockers) > 0 {
		r.Blocker = &r.Blockers[0]
	}
	return r
}

func (s *Run) milestoneReports() []MilestoneReport {
	reports := make([]MilestoneReport, len(s.Milestones))
	usage := map[string]map[event.Role]event.Usage{}
	for i, m := range s.Milestones {
		usage[m.ID] = map[event.Role]event.Usage{}
		reports[i] = MilestoneReport{ID: m.ID, Title: m.Title, Phase: m.Phase(), Attempts: m.Attempt, Usage: usage[m.ID]}
		if m.Fold != nil {
			reports[i].Commit = m.Fold.Commit
		}
	}
	for _, call := range s.Calls {
		if byRole := usage[call.Milestone]; byRole != nil {
			byRole[call.Role] = byRole[call.Role].Plus(call.Usage)
		}
	}
	return reports
}

// Criteria returns the criteria matrix: the latest verdict on each criterion as it now reads.
func (s *Run) Criteria() []Criterion {
	results := s.Results()
	rows := make([]Criterion, len(s.Plan.Criteria))
	for i, c := range s.Plan.Criteria {
		rows[i] = Row(c, s.withDamage(results[c.ID]))
	}
	return rows
}

// Row returns the line of the criteria matrix for a result.
func Row(c event.PinnedCriterion, r event.Result) Criterion {
	return Criterion{
		ID: c.ID, Title: c.Title, Milestone: c.Milestone, Verdict: r.Verdict, Reason: r.Reason,
		Evidence: r.Evidence, Method: r.Method, Peer: r.Peer, Notes: r.Notes, HeldOut: r.HeldOut,
	}
}

// Tally counts the verdicts: "4 PASS, 1 FAIL".
func Tally(criteria []Criterion) string {
	counts := map[check.Verdict]int{}
	for _, c := range criteria {
		counts[c.Verdict]++
	}
	var parts []string
	for _, verdict := range check.Verdicts() {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no criteria")
}

// Results returns a result for every pinned criterion.
func (s *Run) Results() map[string]event.Result {
	results := make(map[string]event.Result, len(s.Plan.Criteria))
	pinned := make(map[string]string, len(s.Plan.Criteria))
	for _, c := range s.Plan.Criteria {
		results[c.ID], pinned[c.ID] = s.OwnResult(c), c.Fingerprint
	}
	current := func(r event.Result) bool { return pinned[r.Criterion] == r.Fingerprint && r.Fingerprint != "" }
	if s.Final != nil && s.Final.Commit == s.Tip {
		for _, r := range s.Final.Results {
			// A final check that only confirms the fold leaves it as the evidence.
			if current(r) && (r.Verdict != results[r.Criterion].Verdict || r.Verdict == check.Pending || !slices.Equal(r.HeldOut, results[r.Criterion].HeldOut)) {
				results[r.Criterion] = r
			}
		}
	}
	for _, r := range s.Objections() {
		if current(r) {
			results[r.Criterion] = r
		}
	}
	for id, r := range results {
		results[id] = s.WithDecision(r)
	}
	return results
}

// OwnResult returns what a criterion's own milestone last found.
func (s *Run) OwnResult(c event.PinnedCriterion) event.Result {
	m := s.milestones[c.Milestone]
	pending := event.Result{Criterion: c.ID, Milestone: c.Milestone, Fingerprint: c.Fingerprint, Verdict: check.Pending}
	if m.Fold != nil {
		if r, ok := ResultFor(m.Fold.Results, c); ok {
			return r
		}
		pending.Reason = "it has changed since it was checked"
	}
	if m.Rejection != nil {
		if r, ok := ResultFor(m.Rejection.Results, c); ok {
			return r
		}
	}
	return pending
}

// Objections returns the results that stand against the run, whichever milestone found them.
func (s *Run) Objections() []event.Result {
	var results []event.Result
	for _, m := range s.Milestones {
		if m.Rejection != nil && !m.Settled() {
			results = append(results, event.Blocking(m.Rejection.Results)...)
		}
	}
	if s.Blocker != nil {
		results = append(results, event.Blocking(s.Blocker.Results)...)
	}
	return results
}

// Command returns the command line that carries the run on.
func (s *Run) Command() string {
	return strings.TrimSpace("lead run " + s.Plan.Arg + " " + s.Launch.Flags)
}

// resumeMessage is in the form in which MoAI hands work from one session to the next.
func (s *Run) resumeMessage() string {
	if slices.Contains([]event.Status{event.StatusNew, event.StatusRunning, event.StatusDone}, s.Status) {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "✂──── Copy from here ────✂\n\n%s is %s, with %d of %d milestones folded on %s.\nsource_session_id: %s\n\n",
		s.Spec, s.Status, s.FoldedCount(), len(s.Milestones), record.Branch(s.Spec), s.Start.Session)
	if blockers := s.Blockers(); len(blockers) > 0 {
		fmt.Fprintf(&b, "Preconditions:\n1) choose a way forward in %s\n\n", blockers[0].Report)
	} else if s.Status == event.StatusHalted {
		fmt.Fprintf(&b, "Preconditions:\n1) lead resolve %s retry\n\n", s.Plan.Arg)
	}
	fmt.Fprintf(&b, "Run: %s\n\nFollow-up: lead land %s\n\n✂──── Copy to here ────✂", s.Command(), s.Plan.Arg)
	return b.String()
}

// FoldedCount returns how many milestones are in the phase Folded.
func (s *Run) FoldedCount() (count int) {
	for _, m := range s.Milestones {
		if m.Phase() == Folded {
			count++
		}
	}
	return count
}
