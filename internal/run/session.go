// Package run carries one SPEC to a checked branch: it schedules milestones,
// calls authors and peers, folds what holds and reports what does not.
//
// Everything that happens is an event. A session logs it and applies it to the
// state, and the next step follows from that state alone, so a run that
// was killed at any instant goes on from where the log ends. Folds are the one
// exception: their commit point is in git, and the log follows it.
package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/project"
	"lead/internal/recon"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/store"
	"lead/internal/verify"
)

// Options are the choices of one call, which the run does not remember.
type Options struct {
	// Base is the commit from which a new run branches. Empty means HEAD.
	Base string
	// Until is the last milestone to carry, and Skip lists some to leave for later.
	Until string
	Skip  []string
	// Restart puts an earlier run of the SPEC aside and begins anew.
	Restart bool
	// Flags are repeated in the commands that the run suggests.
	Flags string
	// Card names the board's card in the events.
	Card string
	// Fence is asked before every fold, and stops the run with its error.
	Fence func(context.Context) error
	// Watch is told of each event, in order, once it is in the log.
	Watch func(event.Event)
}

// session is one process's view of one run: the SPEC as pinned, the record, the
// log and the state. The types that do the run's jobs share one.
type session struct {
	plan
	project *project.Project
	repo    *git.Repo
	options Options
	record  *record.Record
	watcher watcher
	// replaced is the session id of an earlier run, which is put aside once the new run is sure to begin.
	replaced string

	// These are set by openTools, and only when there is work for them.
	verifier *verify.Verifier
	crew     *crew.Crew
	// findings are what the scouts found, if the run had any.
	findings recon.Report
	// mentionedFailing tells the user once of the tests that fail on the origin.
	mentionedFailing sync.Once

	// emit logs an event and applies it.
	emit project.Emit
	// mu guards state while milestones are under way.
	mu    sync.Mutex
	state *state.Run
}

// newSession returns a session whose events go to the log that open returns.
// That log must call apply with each.
func newSession(p *project.Project, o Options, pl plan, st *state.Run, open func(apply func(event.Event)) project.Emit) *session {
	s := &session{plan: pl, project: p, repo: p.Repo, options: o, record: record.New(p.Repo, pl.spec), state: st}
	s.emit = open(s.apply)
	return s
}

// withSession takes the run's lock, brings the log up to date, and calls work.
func withSession(ctx context.Context, p *project.Project, written *spec.Spec, o Options, work func(*session) error) (*state.Run, error) {
	// The short wait outlasts the moment for which lead status tests the lock.
	unlock, err := lock(ctx, p, written.ID, 200*time.Millisecond)
	if errors.Is(err, errRunning) && o.Fence != nil {
		// The holder is a frozen lane, unless the fence says that this one is.
		if err = o.Fence(ctx); err == nil {
			unlock, err = seizeLock(ctx, p, written.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := requireOwnID(ctx, p.Repo, written); err != nil {
		return nil, err
	}
	events, err := p.Store.Events(ctx, store.Filter{Spec: written.ID})
	if err != nil {
		return nil, err
	}
	h, err := read(ctx, p, record.New(p.Repo, written), written, events)
	if err != nil {
		return nil, err
	}
	gates, err := verify.Gates(p.Config)
	if err != nil {
		return nil, err
	}
	s := newSession(p, o, newPlan(p.Config, gates, written, h.state), h.state, func(apply func(event.Event)) project.Emit {
		return p.Logger(written.ID, o.Card, apply)
	})
	s.replaced = h.superseded
	if err := (recovery{s}).catchUp(ctx, h.unlogged); err != nil {
		return nil, err
	}
	if err := work(s); err != nil {
		return s.state, err
	}
	return s.state, readMergeFacts(context.WithoutCancel(ctx), p.Repo, s.record, s.state)
}

func (s *session) apply(logged event.Event) {
	s.mu.Lock()
	s.state.Apply(logged)
	s.mu.Unlock()
	if s.options.Watch != nil {
		s.options.Watch(logged)
	}
}

func (s *session) notice(ctx context.Context, milestone, format string, args ...any) error {
	return s.emit(ctx, milestone, event.Notice{Text: fmt.Sprintf(format, args...)})
}

// query returns something from the state, which other milestones may be changing.
func query[T any](s *session, get func(*state.Run) T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return get(s.state)
}

// snapshot returns a copy of a milestone's state.
func (s *session) snapshot(id string) *state.Milestone {
	return query(s, func(st *state.Run) *state.Milestone { return new(*st.Milestone(id)) })
}

func (s *session) tip() string { return query(s, func(st *state.Run) string { return st.Tip }) }

// origin returns the commit from which the run began.
func (s *session) origin() string {
	return query(s, func(st *state.Run) string { return st.Start.Base })
}

// setSpec makes a new plan from the SPEC as written. No milestone may be under way.
func (s *session) setSpec(written *spec.Spec) {
	s.plan = newPlan(s.cfg, s.gates, written, s.state)
	s.record = record.New(s.repo, s.spec)
}

// pin logs the plan's outline, unless the log has it already.
func (s *session) pin(ctx context.Context) error {
	if outline := s.outline(s.repo, s.state); !reflect.DeepEqual(outline, s.state.Plan) {
		return s.emit(ctx, "", outline)
	}
	return nil
}

// openTools readies the verifier, with its sandbox, and the crew.
func (s *session) openTools(ctx context.Context) (err error) {
	newVerifier := s.project.Verifier
	if s.lenient(s.state) {
		newVerifier = s.project.LenientVerifier
	}
	if s.verifier == nil {
		s.verifier, err = newVerifier(ctx)
	}
	s.crew = s.newCrew()
	return err
}

func (s *session) newCrew() *crew.Crew {
	return crew.New(s.project, crew.Options{SpecID: s.spec.ID, Spec: s.spec, Spent: Spent(s.state), Emit: s.emit})
}

// Spent returns what counts against the run's budget.
func Spent(st *state.Run) (total crew.Spend) {
	for _, call := range st.Budgeted() {
		total = total.Plus(call.Usage)
	}
	return total
}

func (s *session) branchRef() string { return record.BranchRef(s.spec.ID) }

// workRef keeps an attempt's work, whatever becomes of it.
func (s *session) workRef(milestone string, attempt int) string {
	return fmt.Sprintf("%s%s-%d", s.workRefs(), milestone, attempt)
}

func (s *session) workRefs() string { return record.WorkRefs(s.spec.ID) }
