// Package state turns the event log into where a run stands, its report and
// its next step. It has no side effects.
package state

import (
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
)

// Run is where a run stands. It follows from the run's events alone, so the
// process that carries it, one that resumes it and every surface agree on it.
type Run struct {
	Spec   string
	Status event.Status
	// Reason says why the run last stopped.
	Reason string
	Start  event.RunStarted
	Launch event.Launched
	Plan   event.Pinned
	// Card is the board's card for which the run was last launched, if any.
	Card string
	// Tip is the last commit that the lead put on the branch or adopted.
	Tip        string
	Milestones []*Milestone
	Folds      []event.Folded
	Final      *event.FinalChecked
	Calls      []*Call
	// Waits are what the lead is waiting for besides agents, the oldest first.
	Waits []Wait
	// Seq and Updated are those of the last event.
	Seq     int64
	Updated time.Time

	// Blocker is one that concerns no single milestone.
	Blocker *event.Blocked
	// Extensions are the milestones that were added to the run, such as revisions.
	Extensions []event.Extended
	// Bound says what became of each criterion that the binder was asked about.
	Bound map[string]event.Bound
	// Exams holds the latest exam that covers each criterion.
	Exams map[string]*event.Examined
	// Decisions are the user's accepted debts and sign-offs, by criterion.
	Decisions map[string]event.Resolved
	// UserEdits are the versions of files that the user wrote or accepted.
	UserEdits []event.Edit
	// RetryNotes are all the notes that the user gave with a retry, oldest first.
	RetryNotes []string
	// Answers are the user's retries, accepted debts and halts, oldest first.
	Answers []event.Resolved

	// Audit is the latest of lead sync, and Landing says where the work last went.
	Audit   *event.Audited
	Landing *event.Landed
	// Damage is the evidence in the checkout that was altered. No event says so: it is set when the run is loaded.
	Damage []record.Damage

	milestones map[string]*Milestone
	calls      map[string]*Call
	// budgetFrom is the first of Calls that counts against the budget.
	budgetFrom int
	// foldedEdits counts the UserEdits that a fold has stored.
	foldedEdits int
	worked      time.Duration
	// running is when a process had the run, and spans when tests and installs ran.
	running, spans []span
}

// New returns the state of a SPEC that was never run.
func New(spec string) *Run {
	return &Run{
		Spec:       spec,
		Status:     event.StatusNew,
		milestones: map[string]*Milestone{},
		calls:      map[string]*Call{},
		Bound:      map[string]event.Bound{},
		Exams:      map[string]*event.Examined{},
		Decisions:  map[string]event.Resolved{},
	}
}

// Replay returns the state to which a SPEC's events lead.
func Replay(spec string, events []event.Event) *Run {
	s := New(spec)
	for _, e := range events {
		s.Apply(e)
	}
	return s
}

// Apply moves the state on by one of its SPEC's events.
func (s *Run) Apply(e event.Event) {
	if _, launched := e.Body.(event.Launched); s.Status == event.StatusRunning && !launched && e.Time.After(s.Updated) {
		s.work(e.Time)
	}
	switch body := e.Body.(type) {
	case event.Launched:
		s.stop(event.Stopped{Status: event.StatusRunning}, s.Updated)
		s.Launch, s.Card, s.Blocker = body, e.Card, nil
	case event.RunStarted:
		s.begin(body)
	case event.Pinned:
		s.pin(body)
	case event.Bound:
		s.Bound[body.Criterion] = body
	case event.Examined:
		for id := range body.Covers {
			s.Exams[id] = &body
		}
	case event.Extended:
		s.Extensions = WithExtension(s.Extensions, body)
		if s.Blocker != nil && s.Blocker.Cause == event.CauseSignoff {
			s.Blocker = nil // It is asked for again at the new end.
		}
		s.Pause(body.ID + " was added")
	case event.Adopted:
		s.Tip, s.UserEdits = body.Commit, append(s.UserEdits, body.Edits...)
		for _, m := range s.Milestones {
			m.judged = m.Conflicted // The user's commits may have mended what was rejected.
		}
		s.Pause("the branch has commits that are not checked yet")
	case event.Attempted:
		s.lapseSignoffs(e.Milestone)
	case event.Submitted:
		s.UserEdits = append(s.UserEdits, body.Edits...)
	case event.Folded:
		s.Tip, s.Folds, s.Final = body.Commit, append(s.Folds, body), nil
		if len(s.UnfoldedEdits()) == 0 {
			s.UserEdits = append(s.UserEdits, body.UserEdits...) // The log that had them is lost.
		}
		s.foldedEdits = len(s.UserEdits)
		s.recall(body.Results)
	case event.FinalChecked:
		s.Final = &body
		s.recallSignoffs(body.Results)
		s.recall(body.Results)
	case event.Blocked:
		if body.Milestone == "" {
			s.Blocker = &body
		}
	case event.Resolved:
		s.resolve(body)
	case event.Waited:
		s.ApplyWait(body, e.Time)
	case event.Stopped:
		s.stop(body, e.Time)
	case event.Audited, event.Landed:
		s.applyToMerge(body)
	default:
		s.applyToCall(e)
	}
	if e.Milestone != "" {
		s.Milestone(e.Milestone).apply(e, len(s.Folds))
	}
	if e.Seq > 0 {
		s.Seq, s.Updated = e.Seq, e.Time
	}
}

func (s *Run) begin(start event.RunStarted) {
	if s.Started() {
		s.Forget()
	}
	s.Start, s.Tip, s.budgetFrom = start, start.Base, len(s.Calls)
}

// Started reports whether the run has a branch.
func (s *Run) Started() bool { return s.Start.Session != "" }

// Forget drops an earlier run of the SPEC.
func (s *Run) Forget() {
	fresh := New(s.Spec)
	fresh.Launch, fresh.Bound, fresh.Seq, fresh.Updated = s.Launch, s.Bound, s.Seq, s.Updated
	if fresh.Card = s.Card; s.Status == event.StatusRunning {
		fresh.Status = s.Status
	}
	s.Plan.Lenient = false
	fresh.pin(s.Plan)
	*s = *fresh
}

// pin takes up the SPEC as it now reads. An edit answers every blocker.
func (s *Run) pin(plan event.Pinned) {
	differs := s.Plan.Words != plan.Words
	if s.Plan.Words == "" {
		differs = s.Plan.Digest != plan.Digest
	}
	edited := s.Plan.Digest != "" && (differs || plan.Lenient && !s.Plan.Lenient)
	s.Plan, s.Milestones = plan, nil
	for _, outline := range plan.Milestones {
		m := s.Milestone(outline.ID)
		m.PinnedMilestone, m.criteria = outline, nil
		s.Milestones = append(s.Milestones, m)
	}
	for _, c := range plan.Criteria {
		m := s.Milestone(c.Milestone)
		m.criteria = append(m.criteria, c)
	}
	if edited {
		for _, m := range s.Milestones {
			m.reconsider()
		}
		if s.Blocker != nil && s.Blocker.Cause == event.CauseVerdict {
			s.Blocker = nil
		}
	}
	switch {
	case edited && s.Status == event.StatusBlocked:
		s.Pause("the SPEC was edited")
	case s.Status == event.StatusDone && !s.Complete():
		s.Pause("the SPEC was edited, and what changed is not checked yet")
	}
}

func (s *Run) resolve(word event.Resolved) {
	if word.Action != event.Signoff {
		s.Answers = append(s.Answers, word)
	}
	switch word.Action {
	case event.Halt:
		s.Status, s.Reason = event.StatusHalted, word.Note
		return
	case event.Accept, event.Signoff:
		s.Decisions[word.Criterion], s.UserEdits = word, append(s.UserEdits, word.Edits...)
		if s.Blocker != nil && slices.Contains(s.Blocker.Criteria, word.Criterion) {
			s.Blocker = nil
		}
	case event.Retry:
		// Without the log, nothing else says which milestones the note was for.
		for _, id := range word.Milestones {
			if m := s.Milestone(id); m.Fold == nil {
				m.Note = word.Note
			}
		}
		if word.Note != "" {
			s.RetryNotes = append(s.RetryNotes, word.Note)
		}
		if word.Only {
			break
		}
		if s.Blocker != nil && s.Blocker.Cause == event.CauseBudget {
			s.budgetFrom = len(s.Calls)
		}
		s.Blocker = nil
	case event.Recheck: // It is logged as the work that it submits.
	case event.Reject, event.Revise: // They are logged as the milestone that they add.
	}
	for _, m := range s.Milestones {
		m.resolve(word)
	}
	if s.Status == event.StatusHalted {
		s.Status = event.StatusBlocked
	}
	if blockers := s.Blockers(); len(blockers) > 0 {
		s.Reason = blockers[0].Reason
	} else if word.Action == event.Revise {
		s.Pause("you asked for changes")
	} else {
		s.Pause("the blocker was answered")
	}
}

// Pause marks a run that stands still as ready to go on.
func (s *Run) Pause(reason string) {
	if s.Started() && s.Status != event.StatusRunning && s.Status != event.StatusHalted && len(s.Blockers()) == 0 {
		s.Status, s.Reason = event.StatusPaused, reason
	}
}

// stop ends whatever was under way.
func (s *Run) stop(stop event.Stopped, at time.Time) {
	s.Status, s.Reason, s.Waits = stop.Status, stop.Reason, nil
	for _, call := range s.Calls {
		if call.Ended.IsZero() {
			call.Ended, call.Outcome = at, "was interrupted"
		}
	}
	for _, m := range s.Milestones {
		m.activity = ""
		// Format 1 named the checkpoint only in the reason.
		asked := slices.Contains(stop.Checkpoints, m.ID) || strings.HasPrefix(stop.Reason, "the plan asks for your approval after "+m.ID+";")
		m.Approved = m.Approved || asked
	}
}

// Milestone returns the state of a milestone, also of one that is not in the plan.
func (s *Run) Milestone(id string) *Milestone {
	m := s.milestones[id]
	if m == nil {
		m = &Milestone{PinnedMilestone: event.PinnedMilestone{ID: id}}
		s.milestones[id] = m
	}
	return m
}

// AllFolded reports whether every milestone is on the branch as the SPEC now reads.
func (s *Run) AllFolded() bool {
	return !slices.ContainsFunc(s.Milestones, func(m *Milestone) bool { return !m.Settled() })
}

// FinalChecked reports whether the final check found no fault in the branch
// and the criteria as they now are.
func (s *Run) FinalChecked() bool {
	if s.Final == nil || s.Final.Commit != s.Tip || len(event.Blocking(s.Final.Results)) > 0 {
		return false
	}
	checked := make(map[string]string, len(s.Final.Results))
	for _, r := range s.Final.Results {
		checked[r.Criterion] = r.Fingerprint
	}
	return !slices.ContainsFunc(slices.Concat(s.Plan.Criteria, s.Plan.Gates), func(c event.PinnedCriterion) bool { return checked[c.ID] != c.Fingerprint })
}

// Complete reports whether every criterion holds on the branch's tip.
func (s *Run) Complete() bool {
	return s.AllFolded() && s.FinalChecked() && !slices.ContainsFunc(s.Final.Results, func(r event.Result) bool { return !r.Verdict.Settled() })
}

// Blockers returns what the run needs from the user, the run's own need first.
func (s *Run) Blockers() []event.Blocked {
	var blockers []event.Blocked
	if s.Blocker != nil {
		blockers = append(blockers, *s.Blocker)
	}
	for _, m := range s.Milestones {
		if m.Blocker != nil {
			blockers = append(blockers, *m.Blocker)
		}
	}
	return blockers
}

// Worked returns the time for which a process has had the run, up to its last event.
func (s *Run) Worked() time.Duration { return s.worked }

// WorkedAt is Worked for a live view: it goes on counting between events.
func (s *Run) WorkedAt(now time.Time) time.Duration {
	if s.Status != event.StatusRunning {
		return s.worked
	}
	return s.worked + now.Sub(s.Updated)
}

// AdoptedLast reports whether the branch's tip is a commit of the user's.
func (s *Run) AdoptedLast() bool {
	if len(s.Folds) == 0 {
		return s.Tip != s.Start.Base
	}
	return s.Tip != s.Folds[len(s.Folds)-1].Commit
}

// HasExtension reports whether a milestone of this id was added to the run.
func (s *Run) HasExtension(id string) bool {
	return slices.ContainsFunc(s.Extensions, func(x event.Extended) bool { return x.ID == id })
}

// Revisions returns the feedback that the user gave with lead revise, oldest first.
func (s *Run) Revisions() []string {
	var texts []string
	for _, x := range s.Extensions {
		if len(x.Answers) > 0 {
			texts = append(texts, x.Words...)
		} else if x.Criterion != "" && x.Check == "" {
			texts = append(texts, x.Text)
		}
	}
	return texts
}

// Interrupt notes that the process which had the run ended without logging so.
func (s *Run) Interrupt(reason string) {
	s.stop(event.Stopped{Status: event.StatusInterrupted, Reason: reason}, s.Updated)
}

// UnfoldedEdits returns the UserEdits that no fold has stored yet.
func (s *Run) UnfoldedEdits() []event.Edit { return s.UserEdits[s.foldedEdits:] }

// recallSignoffs takes sign-offs from a final check, which outlives the log.
func (s *Run) recallSignoffs(results []event.Result) {
	for _, r := range results {
		if _, known := s.Decisions[r.Criterion]; !known && r.Verdict == check.Pass && r.Method == event.ByUser {
			s.Decisions[r.Criterion] = event.Resolved{Action: event.Signoff, Criterion: r.Criterion, Fingerprint: r.Fingerprint}
		}
	}
}
