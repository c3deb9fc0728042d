package run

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
	// Stale is folded, but one of its criteria has changed since.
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

	criteria []event.PinnedCriterion
	activity Phase
	// foldsBefore counts the run's folds when the first attempt began.
	foldsBefore int
	firstFold   string
	// approved is set once the run has paused after the fold.
	approved bool

	// unfinished is an attempt whose author has not yet handed in its work.
	unfinished *event.Attempted
	work       *event.Submitted
	// rejection is the last one. Only when judged is set is it about the work,
	// or without any about the branch, as it now stands.
	rejection *event.Rejected
	judged    bool
	// conflicts are the files in which work holds, or once held, markers.
	conflicts  []string
	conflicted bool
	// owes are the criteria that the milestone broke after it folded.
	owes []string
	note string

	// failures are the attempts that were rejected since the user last granted
	// more, and used counts the attempts in that time.
	failures []failure
	used     int
	stuck    bool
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
	case m.settled():
		return Folded
	case m.Fold != nil && len(m.owes) == 0:
		return Stale
	default:
		return Waiting
	}
}

// settled reports whether the milestone has folded with its criteria as they now read.
func (m *Milestone) settled() bool {
	if m.Fold == nil || len(m.owes) > 0 || m.Blocker != nil {
		return false
	}
	return !slices.ContainsFunc(m.criteria, func(c event.PinnedCriterion) bool {
		_, ok := resultFor(m.Fold.Results, c)
		return !ok
	})
}

func (m *Milestone) apply(e event.Event, folds int) {
	switch body := e.Body.(type) {
	case event.Attempted:
		if m.Began.IsZero() {
			m.Began, m.foldsBefore = e.Time, folds
		}
		m.Attempt, m.unfinished, m.activity = body.Attempt, &body, Writing
	case event.Submitted:
		// Neither a hand fix nor the merging of others' work is the author's failure.
		if m.unfinished != nil && !body.ByUser && !m.conflicted {
			m.used++
		}
		m.work, m.unfinished, m.judged, m.conflicted, m.activity = &body, nil, false, false, Checking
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
		m.conflicts, m.conflicted, m.judged = body.Files, true, true
	case event.Folded:
		if m.firstFold == "" {
			m.firstFold = body.Commit
		}
		m.Fold, m.Attempt, m.Blocker, m.activity = &body, max(m.Attempt, body.Attempt), nil, ""
		m.owes, m.note, m.stuck = nil, "", false
		m.dropWork()
	case event.Reopened:
		m.rejection, m.judged = &event.Rejected{Reason: body.Reason, Results: body.Results}, true
		m.owes = criterionIDs(body.Results)
	case event.Blocked:
		m.Blocker, m.activity = &body, ""
	}
}

// dropWork forgets the attempts under way, whose commits stay on their refs.
func (m *Milestone) dropWork() {
	m.unfinished, m.work, m.rejection, m.conflicts, m.judged, m.conflicted = nil, nil, nil, nil, false, false
}

func (m *Milestone) reject(r event.Rejected) {
	m.moveWork(r.Commit, r.Base)
	m.rejection, m.judged = &r, true
	failed := event.Blocking(r.Results)
	var verdicts, outputs strings.Builder
	for _, result := range failed {
		verdicts.WriteString(result.Criterion + "=" + string(result.Verdict) + " ")
		outputs.WriteString(result.OutputDigest + " ")
	}
	now := failure{len(failed), verdicts.String(), outputs.String()}
	m.stuck = m.work.Repeat && len(m.failures) > 0 && m.failures[len(m.failures)-1].verdicts == now.verdicts
	m.failures = append(m.failures, now)
}

// moveWork notes that the work now sits on another base. Like every change to
// work it makes a copy, since readers may hold the old one.
func (m *Milestone) moveWork(commit, base string) {
	var work event.Submitted
	if m.work != nil {
		work = *m.work
	}
	work.Commit, work.Base = commit, base
	m.work = &work
}

func (m *Milestone) resolve(word event.Resolved) {
	switch {
	case word.Action == event.Retry && m.retriable():
		m.note = word.Note
		m.grant()
		if m.rejection != nil && m.rejection.Undecided {
			m.judgeAgain()
		}
	case word.Action == event.Accept && m.concerns(word.Criterion):
		m.judgeAgain()
	}
}

// retriable reports whether the milestone has run into anything.
func (m *Milestone) retriable() bool { return m.Blocker != nil || m.rejection != nil && !m.settled() }

// reconsider starts the milestone afresh, on the work that it has, after an edit to the SPEC.
func (m *Milestone) reconsider() {
	m.grant()
	m.judgeAgain()
	if m.settled() {
		m.dropWork() // The edit that made it stale was undone.
	} else if m.work != nil {
		work := *m.work
		work.Claims = nil // They were about other checks.
		m.work = &work
	}
}

// concerns reports whether a criterion keeps the milestone from folding.
func (m *Milestone) concerns(criterion string) bool {
	return m.rejection != nil && slices.Contains(criterionIDs(event.Blocking(m.rejection.Results)), criterion)
}

// grant gives the milestone its full number of attempts again.
func (m *Milestone) grant() {
	m.Blocker, m.used, m.failures, m.stuck = nil, 0, nil, false
	if m.work != nil {
		work := *m.work
		work.GaveUp, work.Repeat = "", false
		m.work = &work
	}
}

// judgeAgain has the work as it stands checked before any author is called.
func (m *Milestone) judgeAgain() {
	m.Blocker, m.judged = nil, m.conflicted
	if m.work != nil {
		work := *m.work
		work.GaveUp = ""
		m.work = &work
	}
}

// resultFor finds the result of a criterion as it now reads.
func resultFor(results []event.Result, c event.PinnedCriterion) (event.Result, bool) {
	i := slices.IndexFunc(results, func(r event.Result) bool { return r.Criterion == c.ID && r.Fingerprint == c.Fingerprint })
	if i < 0 {
		return event.Result{}, false
	}
	return results[i], true
}

func criterionIDs(results []event.Result) []string {
	ids := make([]string, len(results))
	for i, r := range results {
		ids[i] = r.Criterion
	}
	return ids
}
