package run

import (
	"slices"
	"time"

	"lead/internal/event"
)

// State is where a run stands. It follows from the run's events alone, so the
// engine, a resumed engine and every surface agree on it.
type State struct {
	Spec   string
	Status event.Status
	// Reason says why the run last stopped.
	Reason string
	Start  event.RunStarted
	Launch event.Launched
	Plan   event.Pinned
	// Tip is the last commit that the lead put on the branch or adopted.
	Tip        string
	Milestones []*Milestone
	Folds      []event.Folded
	Final      *event.FinalChecked
	Calls      []*Call
	// Seq and Updated are those of the last event.
	Seq     int64
	Updated time.Time

	// blocker is one that concerns no single milestone.
	blocker    *event.Blocked
	milestones map[string]*Milestone
	calls      map[string]*Call
	extensions []event.Extended
	bound      map[string]event.Bound
	// words are the debts and sign-offs, by criterion.
	words   map[string]event.Resolved
	vouched []event.Edit
	// budgetFrom is the first of Calls that counts against the budget.
	budgetFrom int
	worked     time.Duration
}

// NewState returns the state of a SPEC that was never run.
func NewState(spec string) *State {
	return &State{
		Spec:       spec,
		Status:     event.StatusNew,
		milestones: map[string]*Milestone{},
		calls:      map[string]*Call{},
		bound:      map[string]event.Bound{},
		words:      map[string]event.Resolved{},
	}
}

// Apply moves the state on by one of its SPEC's events.
func (s *State) Apply(e event.Event) {
	if _, launched := e.Body.(event.Launched); s.Status == event.StatusRunning && !launched && e.Time.After(s.Updated) {
		s.worked += e.Time.Sub(s.Updated)
	}
	switch body := e.Body.(type) {
	case event.Launched:
		s.stop(event.Stopped{Status: event.StatusRunning}, s.Updated)
		s.Launch, s.blocker = body, nil
	case event.RunStarted:
		s.begin(body)
	case event.Pinned:
		s.pin(body)
	case event.Bound:
		s.bound[body.Criterion] = body
	case event.Extended:
		s.extensions = append(s.extensions, body)
		if s.blocker != nil && s.blocker.Cause == event.CauseSignoff {
			s.blocker = nil // It is asked for again at the new end.
		}
		s.pause(body.ID + " was added")
	case event.Adopted:
		s.Tip, s.vouched = body.Commit, append(s.vouched, body.Edits...)
		for _, m := range s.Milestones {
			m.judged = m.conflicted // The user's commits may have mended what was rejected.
		}
		s.pause("the branch has commits that are not checked yet")
	case event.Attempted:
		s.lapseSignoffs(e.Milestone)
	case event.Submitted:
		s.vouched = append(s.vouched, body.Edits...)
	case event.Folded:
		s.Tip, s.Folds, s.Final = body.Commit, append(s.Folds, body), nil
		s.recall(body.Results)
	case event.FinalChecked:
		s.Final = &body
		s.recall(body.Results)
	case event.Blocked:
		if body.Milestone == "" {
			s.blocker = &body
		}
	case event.Resolved:
		s.resolve(body)
	case event.Stopped:
		s.stop(body, e.Time)
	default:
		s.applyToCall(e)
	}
	if e.Milestone != "" {
		s.milestone(e.Milestone).apply(e, len(s.Folds))
	}
	if e.Seq > 0 {
		s.Seq, s.Updated = e.Seq, e.Time
	}
}

func (s *State) begin(start event.RunStarted) {
	if s.started() {
		s.forget()
	}
	s.Start, s.Tip, s.budgetFrom = start, start.Base, len(s.Calls)
}

func (s *State) started() bool { return s.Start.Session != "" }

// forget drops an earlier run of the SPEC.
func (s *State) forget() {
	fresh := NewState(s.Spec)
	fresh.Launch, fresh.bound, fresh.Seq, fresh.Updated = s.Launch, s.bound, s.Seq, s.Updated
	if s.Status == event.StatusRunning {
		fresh.Status = s.Status
	}
	s.Plan.Lenient = false
	fresh.pin(s.Plan)
	*s = *fresh
}

// pin takes up the SPEC as it now reads. An edit answers every blocker.
func (s *State) pin(plan event.Pinned) {
	edited := s.Plan.Digest != "" && (s.Plan.Digest != plan.Digest || plan.Lenient && !s.Plan.Lenient)
	s.Plan, s.Milestones = plan, nil
	for _, outline := range plan.Milestones {
		m := s.milestone(outline.ID)
		m.PinnedMilestone, m.criteria = outline, nil
		s.Milestones = append(s.Milestones, m)
	}
	for _, c := range plan.Criteria {
		m := s.milestone(c.Milestone)
		m.criteria = append(m.criteria, c)
	}
	if edited {
		for _, m := range s.Milestones {
			m.reconsider()
		}
		if s.blocker != nil && s.blocker.Cause == event.CauseVerdict {
			s.blocker = nil
		}
	}
	switch {
	case edited && s.Status == event.StatusBlocked:
		s.pause("the SPEC was edited")
	case s.Status == event.StatusDone && !s.complete():
		s.pause("the SPEC was edited, and what changed is not checked yet")
	}
}

func (s *State) resolve(word event.Resolved) {
	switch word.Action {
	case event.Halt:
		s.Status, s.Reason = event.StatusHalted, word.Note
		return
	case event.Accept, event.Signoff:
		s.words[word.Criterion], s.vouched = word, append(s.vouched, word.Edits...)
		if s.blocker != nil && slices.Contains(s.blocker.Criteria, word.Criterion) {
			s.blocker = nil
		}
	case event.Retry:
		if s.blocker != nil && s.blocker.Cause == event.CauseBudget {
			s.budgetFrom = len(s.Calls)
		}
		s.blocker = nil
	case event.Recheck: // It is logged as the work that it submits.
	}
	for _, m := range s.Milestones {
		m.resolve(word)
	}
	if s.Status == event.StatusHalted {
		s.Status = event.StatusBlocked
	}
	if len(s.Blockers()) == 0 {
		s.pause("the blocker was answered")
	}
}

// pause marks a run that stands still as ready to go on.
func (s *State) pause(reason string) {
	if s.started() && s.Status != event.StatusRunning && s.Status != event.StatusHalted && len(s.Blockers()) == 0 {
		s.Status, s.Reason = event.StatusPaused, reason
	}
}

// stop ends whatever was under way.
func (s *State) stop(stop event.Stopped, at time.Time) {
	s.Status, s.Reason = stop.Status, stop.Reason
	for _, call := range s.Calls {
		if call.Ended.IsZero() {
			call.Ended, call.Outcome = at, "was interrupted"
		}
	}
	for _, m := range s.Milestones {
		m.activity = ""
		m.approved = m.approved || stop.Status == event.StatusPaused && m.Fold != nil
	}
}

func (s *State) milestone(id string) *Milestone {
	m := s.milestones[id]
	if m == nil {
		m = &Milestone{PinnedMilestone: event.PinnedMilestone{ID: id}}
		s.milestones[id] = m
	}
	return m
}

// folded reports whether every milestone is on the branch as the SPEC now reads.
func (s *State) folded() bool {
	return !slices.ContainsFunc(s.Milestones, func(m *Milestone) bool { return !m.settled() })
}

// finalChecked reports whether the final check found no fault in the branch
// and the criteria as they now are.
func (s *State) finalChecked() bool {
	if s.Final == nil || s.Final.Commit != s.Tip || len(event.Blocking(s.Final.Results)) > 0 {
		return false
	}
	checked := make(map[string]string, len(s.Final.Results))
	for _, r := range s.Final.Results {
		checked[r.Criterion] = r.Fingerprint
	}
	return !slices.ContainsFunc(slices.Concat(s.Plan.Criteria, s.Plan.Gates), func(c event.PinnedCriterion) bool { return checked[c.ID] != c.Fingerprint })
}

// complete reports whether every criterion holds on the branch's tip.
func (s *State) complete() bool {
	return s.folded() && s.finalChecked() && !slices.ContainsFunc(s.Final.Results, func(r event.Result) bool { return !r.Verdict.Settled() })
}

// Blockers returns what the run needs from the user, the run's own need first.
func (s *State) Blockers() []event.Blocked {
	var blockers []event.Blocked
	if s.blocker != nil {
		blockers = append(blockers, *s.blocker)
	}
	for _, m := range s.Milestones {
		if m.Blocker != nil {
			blockers = append(blockers, *m.Blocker)
		}
	}
	return blockers
}

// Worked returns the time for which a process has had the run, up to its last event.
func (s *State) Worked() time.Duration { return s.worked }

// WorkedAt is Worked for a live view: it goes on counting between events.
func (s *State) WorkedAt(now time.Time) time.Duration {
	if s.Status != event.StatusRunning {
		return s.worked
	}
	return s.worked + now.Sub(s.Updated)
}
