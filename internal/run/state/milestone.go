package state

import (
	"slices"
	"strings"
	"time"

	"lead/internal/event"
)

// Phase is what a milestone is doing or waiting for.
type Phase string

// The phases of a milestone.
const (
	Waiting   Phase = "waiting"
	Writing   Phase = "writing"
	Checking  Phase = "checking"
	Reviewing Phase = "reviewing"
	Blocked   Phase = "blocked"
	Folded    Phase = "folded"
	// Stale is folded, but its text or one of its criteria has changed since.
	Stale Phase = "stale"
)

// Milestone is where one milestone stands.
type Milestone struct {
	event.PinnedMilestone
	// Attempt is the number of the latest attempt.
	Attempt int
	// Fold is the latest fold. It stays while the milestone is stale or reopened.
	Fold    *event.Folded
	Blocker *event.Blocked
	// Began is when the first attempt began.
	Began time.Time

	// FoldsBefore counts the run's folds when the first attempt began.
	FoldsBefore int
	// FirstFold is the commit at which the milestone first folded.
	FirstFold string
	// Approved is set once the run has paused to ask for approval after this
	// milestone, since running it again gives that.
	Approved bool

	// Unfinished is an attempt whose author has not yet handed in its work.
	Unfinished *event.Attempted
	// Work is the latest that was handed in and has not folded.
	Work *event.Submitted
	// Rejection is the latest one. It may be about earlier work than Work.
	Rejection *event.Rejected
	// Conflicts are the files in which Work holds, or once held, conflict markers.
	Conflicts []string
	// Conflicted is set until an author has been given those conflicts to resolve.
	Conflicted bool
	// Owes are the criteria that the milestone broke after it folded.
	Owes []string
	// Note is the user's hint for the next author.
	Note string

	criteria []event.PinnedCriterion
	activity Phase
	folds    []*event.Folded
	// briefed is the text for which its latest work was written.
	briefed *event.MilestoneText
	// judged is set while judging again would tell nothing new: neither the
	// work, the branch nor the SPEC has changed since the last rejection.
	judged bool

	// failures are the attempts that were rejected since the user last granted
	// more, and used counts the attempts in that time.
	failures []failure
	used     int
	stuck    bool
	// faulted are the attempts whose work did not hold as it was handed in.
	faulted []int
}

// failure is one rejection in brief, for telling progress from repetition.
type failure struct {
	count int
	// verdicts names what failed, and outputs what those checks printed.
	verdicts, outputs string
}

// Phase returns what the milestone is doing or waiting for.
func (m *Milestone) Phase() Phase {
	switch {
	case m.Blocker != nil:
		return Blocked
	case m.activity != "":
		return m.activity
	case m.Settled():
		return Folded
	case m.Fold != nil && len(m.Owes) == 0:
		return Stale
	default:
		return Waiting
	}
}

// Settled reports whether the milestone has folded with its text and criteria as they now read.
func (m *Milestone) Settled() bool {
	if m.Fold == nil || len(m.Owes) > 0 || m.Blocker != nil || !m.textFolded() {
		return false
	}
	return !slices.ContainsFunc(m.criteria, func(c event.PinnedCriterion) bool {
		_, ok := ResultFor(m.Fold.Results, c)
		return !ok
	})
}

func (m *Milestone) apply(e event.Event, folds int) {
	m.noteFault(e.Body)
	switch body := e.Body.(type) {
	case event.Attempted:
		if m.Began.IsZero() {
			m.Began, m.FoldsBefore = e.Time, folds
		}
		m.Attempt, m.Unfinished, m.activity = body.Attempt, &body, Writing
		m.briefed = m.Text
	case event.Submitted:
		// Neither a hand fix nor the merging of others' work is the author's failure.
		if m.Unfinished != nil && !body.ByUser && !m.Conflicted {
			m.used++
		}
		m.Work, m.Unfinished, m.judged, m.Conflicted, m.activity = &body, nil, false, false, Checking
	case event.AgentStarted:
		if body.Role == event.Peer {
			m.activity = Reviewing
		}
	case event.Checked:
		m.activity = Checking
	case event.Rejected:
		m.reject(body)
	case event.Conflicted:
		m.moveWork(body.Commit, body.Base)
		m.Conflicts, m.Conflicted, m.judged = body.Files, true, true
	case event.Folded:
		if m.FirstFold == "" {
			m.FirstFold = body.Commit
		}
		m.Fold, m.Attempt, m.Blocker, m.activity = &body, max(m.Attempt, body.Attempt), nil, ""
		m.Owes, m.Note, m.stuck = nil, "", false
		m.folds, m.briefed = append(m.folds, &body), body.Text
		m.DropWork()
	case event.Reopened:
		m.Rejection, m.judged = &event.Rejected{Reason: body.Reason, Results: body.Results}, true
		m.Owes = CriterionIDs(body.Results)
	case event.Blocked:
		m.Blocker, m.activity = &body, ""
	}
}

// DropWork forgets the attempts under way, whose commits stay on their refs.
func (m *Milestone) DropWork() {
	m.Unfinished, m.Work, m.Rejection, m.Conflicts, m.judged, m.Conflicted = nil, nil, nil, nil, false, false
}

func (m *Milestone) reject(r event.Rejected) {
	m.moveWork(r.Commit, r.Base)
	m.Rejection, m.judged = &r, true
	failed := event.Blocking(r.Results)
	var verdicts, outputs strings.Builder
	for _, result := range failed {
		verdicts.WriteString(result.Criterion + "=" + string(result.Verdict) + " ")
		outputs.WriteString(result.OutputDigest + " ")
	}
	now := failure{len(failed), verdicts.String(), outputs.String()}
	m.stuck = m.Work.Repeat && len(m.failures) > 0 && m.failures[len(m.failures)-1].verdicts == now.verdicts
	m.failures = append(m.failures, now)
}

// moveWork notes that the work now sits on another base. Like every change to
// work it makes a copy, since readers may hold the old one.
func (m *Milestone) moveWork(commit, base string) {
	var work event.Submitted
	if m.Work != nil {
		work = *m.Work
	}
	work.Commit, work.Base = commit, base
	m.Work = &work
}

func (m *Milestone) resolve(word event.Resolved) {
	switch {
	case word.Action == event.Retry && m.Retriable() && (!word.Only || slices.Contains(word.Milestones, m.ID)):
		m.Note = word.Note
		m.grant()
		if m.Rejection != nil && m.Rejection.Undecided {
			m.judgeAgain()
		}
	case word.Action == event.Accept && m.Concerns(word.Criterion):
		m.judgeAgain()
	}
}

// Retriable reports whether the milestone has run into anything.
func (m *Milestone) Retriable() bool { return m.Blocker != nil || m.Rejection != nil && !m.Settled() }

// reconsider starts the milestone afresh, on the work that it has, after an edit to the SPEC.
func (m *Milestone) reconsider() {
	m.grant()
	m.judgeAgain()
	if m.Settled() {
		m.DropWork() // The edit that made it stale was undone.
	} else if m.Work != nil {
		work := *m.Work
		work.Claims = nil // They were about other checks.
		m.Work = &work
	}
}

// Concerns reports whether a criterion keeps the milestone from folding.
func (m *Milestone) Concerns(criterion string) bool {
	return m.Rejection != nil && slices.Contains(CriterionIDs(event.Blocking(m.Rejection.Results)), criterion)
}

// grant gives the milestone its full number of attempts again.
func (m *Milestone) grant() {
	m.Blocker, m.used, m.failures, m.stuck = nil, 0, nil, false
	if m.Work != nil {
		work := *m.Work
		work.GaveUp, work.Repeat = "", false
		m.Work = &work
	}
}

// judgeAgain has the work as it stands checked before any author is called.
func (m *Milestone) judgeAgain() {
	m.Blocker, m.judged = nil, m.Conflicted
	if m.Work != nil {
		work := *m.Work
		work.GaveUp = ""
		m.Work = &work
	}
}

// ResultFor finds the result of a criterion as it now reads.
func ResultFor(results []event.Result, c event.PinnedCriterion) (event.Result, bool) {
	i := slices.IndexFunc(results, func(r event.Result) bool { return r.Criterion == c.ID && r.Fingerprint == c.Fingerprint })
	if i < 0 {
		return event.Result{}, false
	}
	return results[i], true
}

// CriterionIDs returns the criterion of each result.
func CriterionIDs(results []event.Result) []string {
	ids := make([]string, len(results))
	for i, r := range results {
		ids[i] = r.Criterion
	}
	return ids
}

// Recheckable reports whether the milestone has work that does not hold as the SPEC now reads.
func (m *Milestone) Recheckable() bool {
	return !m.Settled() && (m.Fold != nil || m.Work != nil || m.Unfinished != nil)
}
