package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// schedule decides which milestones may start.
type schedule struct {
	// wanted is in the order of preference.
	wanted  []spec.Milestone
	byID    map[string]spec.Milestone
	writers int
	// stateOf returns a milestone's state.
	stateOf func(id string) *state.Milestone
	// writes reports whether a milestone's next step is an author's.
	writes func(spec.Milestone) bool
}

// scheduler carries milestones through their steps, several at once where the plan allows.
type scheduler struct {
	*session
	author *author
	judge  *judge
}

func (s *scheduler) schedule(wanted []spec.Milestone) schedule {
	return newSchedule(s.spec.Work(), wanted, s.writers(), s.snapshot, s.writes)
}

func newSchedule(all, wanted []spec.Milestone, writers int, stateOf func(string) *state.Milestone, writes func(spec.Milestone) bool) schedule {
	s := schedule{wanted: slices.Clone(wanted), byID: map[string]spec.Milestone{}, writers: writers, stateOf: stateOf, writes: writes}
	for _, m := range all {
		s.byID[m.ID] = m
	}
	if writers > 1 {
		chain := chainLengths(wanted)
		slices.SortStableFunc(s.wanted, func(a, b spec.Milestone) int { return cmp.Compare(chain[b.ID], chain[a.ID]) })
	}
	return s
}

// chainLengths returns, for each milestone, the longest chain that waits for it.
func chainLengths(milestones []spec.Milestone) map[string]int {
	waiting := map[string][]string{}
	for _, m := range milestones {
		for _, id := range m.DependsOn {
			waiting[id] = append(waiting[id], m.ID)
		}
	}
	lengths := map[string]int{}
	var measure func(id string) int
	measure = func(id string) int {
		if lengths[id] == 0 {
			lengths[id] = 1
			for _, next := range waiting[id] {
				lengths[id] = max(lengths[id], 1+measure(next))
			}
		}
		return lengths[id]
	}
	for _, m := range milestones {
		measure(m.ID)
	}
	return lengths
}

// ready returns the milestones to start beside those that are running.
func (s schedule) ready(running []spec.Milestone) []spec.Milestone {
	room := s.room(running)
	if room <= 0 {
		return nil
	}
	// holds says of each wanted milestone whether those that need it must wait.
	holds := make(map[string]bool, len(s.wanted))
	var open []spec.Milestone
	for _, m := range s.wanted {
		ms := s.stateOf(m.ID)
		settled := ms.Settled()
		holds[m.ID] = !settled || s.awaitsApproval(m)
		if !settled && ms.Blocker == nil {
			open = append(open, m)
		}
	}
	var held func(id string) bool
	held = func(id string) bool {
		if _, known := holds[id]; !known { // A skipped milestone passes on what holds it.
			holds[id] = slices.ContainsFunc(s.byID[id].DependsOn, held)
		}
		return holds[id]
	}
	busy := slices.Clone(running)
	for _, m := range open {
		clashes := func(other spec.Milestone) bool { return other.ID == m.ID || shareFiles(m, other) }
		if len(busy) < len(running)+room && !slices.ContainsFunc(m.DependsOn, held) && !slices.ContainsFunc(busy, clashes) {
			busy = append(busy, m)
		}
	}
	return busy[len(running):]
}

// room returns how many more milestones may start. One whose work is being
// judged leaves its place to the next, unless they go strictly in order.
func (s schedule) room(running []spec.Milestone) int {
	if s.writers == 1 {
		return 1 - len(running)
	}
	free := s.writers
	for _, m := range running {
		if s.writes(m) {
			free--
		}
	}
	// Work that waits for the branch grows stale, so not much may pile up.
	return min(free, 3*s.writers-len(running))
}

// writes reports whether a milestone's next step is an author's.
func (s *session) writes(m spec.Milestone) bool {
	return s.snapshot(m.ID).Next(s.cfg) == state.StepWrite
}

// awaitsApproval reports whether m is a checkpoint that the user has not passed.
// Work on what depends on it shows that they did, also when the log is lost.
func (s schedule) awaitsApproval(m spec.Milestone) bool {
	if !m.Checkpoint || s.stateOf(m.ID).Approved {
		return false
	}
	for _, next := range s.byID {
		if slices.Contains(next.DependsOn, m.ID) && s.stateOf(next.ID).Attempt > 0 {
			return false
		}
	}
	return true
}

// checkpoints returns the folded milestones that wait for the user's approval.
func (s schedule) checkpoints() []string {
	var ids []string
	for _, m := range s.wanted {
		if s.stateOf(m.ID).Settled() && s.awaitsApproval(m) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func shareFiles(a, b spec.Milestone) bool {
	return slices.ContainsFunc(a.Files, func(file string) bool { return slices.Contains(b.Files, file) })
}

// wanted returns the milestones that this call is to carry.
func (s *scheduler) wanted() ([]spec.Milestone, error) {
	asked, err := askedFor(s.outline(s.repo, s.state).Milestones, s.options)
	return slices.DeleteFunc(slices.Clone(s.spec.Work()), func(m spec.Milestone) bool { return !asked[m.ID] }), err
}

// askedFor applies --until and --skip.
func askedFor(milestones []event.PinnedMilestone, o Options) (map[string]bool, error) {
	ids := make([]string, len(milestones))
	needs := map[string][]string{}
	for i, m := range milestones {
		ids[i], needs[m.ID] = m.ID, m.DependsOn
	}
	find := func(name string) (int, error) {
		if i := slices.IndexFunc(ids, func(id string) bool { return strings.EqualFold(id, name) }); i >= 0 {
			return i, nil
		}
		return 0, problem.Input("the SPEC has no milestone %q", name).Fix("name one of: %s", text.Abridge(ids))
	}
	last := len(ids) - 1
	if o.Until != "" {
		var err error
		if last, err = find(o.Until); err != nil {
			return nil, err
		}
	}
	asked := map[string]bool{}
	for queue := slices.Clone(ids[:last+1]); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !asked[id] {
			asked[id], queue = true, append(queue, needs[id]...)
		}
	}
	for _, name := range o.Skip {
		i, err := find(name)
		if err != nil {
			return nil, err
		}
		delete(asked, ids[i])
	}
	return asked, nil
}

// carryMilestones starts each milestone as soon as it may start, until none
// may. The first error stops the others, whose work is kept. After an edit to
// the SPEC each finishes its present step, and the error is errEdited.
func (s *scheduler) carryMilestones(ctx context.Context, order schedule) error {
	ctx, cancel := context.WithCancel(ctx)
	defer s.author.background.Wait()
	defer cancel()

	type ended struct {
		id  string
		err error
	}
	var (
		ends    = make(chan ended)
		slots   = newAuthorSlots(order.writers)
		running []spec.Milestone
		failure error
	)
	for {
		if failure == nil {
			for _, m := range order.ready(running) {
				running = append(running, m)
				go func() { ends <- ended{m.ID, s.carryMilestone(ctx, m, slots)} }()
			}
		}
		if len(running) == 0 {
			return failure
		}
		select {
		case <-slots.freed:
		case end := <-ends:
			running = slices.DeleteFunc(running, func(m spec.Milestone) bool { return m.ID == end.id })
			if end.err != nil && (failure == nil || errors.Is(failure, errEdited)) {
				if failure = end.err; !errors.Is(failure, errEdited) {
					cancel()
				}
			}
		}
	}
}

// carryMilestone takes a milestone's steps until it has folded or is blocked.
func (s *scheduler) carryMilestone(ctx context.Context, m spec.Milestone, slots authorSlots) error {
	for {
		ms := s.snapshot(m.ID)
		step := ms.Next(s.cfg)
		if step == state.StepNone {
			return nil
		}
		err := s.requireUnedited()
		if err != nil {
			return err
		}
		switch step {
		case state.StepWrite:
			err = slots.use(ctx, func() error {
				// The wait for a slot may have been long.
				if err := s.requireUnedited(); err != nil {
					return err
				}
				return s.author.write(ctx, m, ms)
			})
		case state.StepJudge:
			err = s.judge.decide(ctx, m, ms)
		case state.StepJudgeBranch:
			err = s.submitBranch(ctx, ms)
		case state.StepBlock:
			cause, reason := ms.DeadEnd(s.cfg)
			err = s.blockMilestone(ctx, ms, cause, reason)
		}
		if err != nil {
			return err
		}
	}
}

// requireUnedited returns errEdited unless the SPEC reads as the plan has it.
func (s *scheduler) requireUnedited() error {
	if written, err := s.watcher.edited(s.plan); written != nil || err != nil {
		return errEdited
	}
	return nil
}

// submitBranch has a milestone judged on the branch as it stands.
func (s *scheduler) submitBranch(ctx context.Context, m *state.Milestone) error {
	work := event.Submitted{Commit: s.tip()}
	work.Base = work.Commit
	if m.Fold != nil {
		work.Summary, work.Handoff, work.LeftOut = m.Fold.Summary, m.Fold.Handoff, m.Fold.LeftOut
	}
	return s.emit(ctx, m.ID, work)
}
