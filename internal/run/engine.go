// Package run carries one SPEC to a checked branch: it schedules milestones,
// calls authors and peers, folds what holds and reports what does not.
//
// Everything that happens is an event. The engine logs it, applies it to its
// State, and takes its next step from that State alone, so a run that was
// killed at any instant goes on from where the log ends. Folds are the one
// exception: their commit point is in git, and the log follows it.
package run

import (
	"context"
	"fmt"
	"sync"

	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/recon"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/verify"
	"lead/internal/workspace"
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

// engine is one process's hold on one run.
type engine struct {
	project *project.Project
	repo    *workspace.Repo
	cfg     config.Config
	options Options
	// written is the SPEC as the user wrote it, and spec that with the run's extensions.
	written, spec *spec.Spec
	gates         []spec.Criterion
	record        *record.Record
	reaches       func() map[string]reach

	// replaced is the session that a restart puts aside, once the new run is sure to begin.
	replaced string

	// These are set by equip, and only when there is work for them.
	verifier *verify.Verifier
	crew     *crew.Crew
	findings recon.Report

	// merging is held from the last look at the branch's tip to the fold.
	merging sync.Mutex
	// background counts the checks of a base that run while authors work.
	background sync.WaitGroup

	// emit logs an event and applies it.
	emit  project.Emit
	mu    sync.Mutex
	state *State
}

func (e *engine) apply(logged event.Event) {
	e.mu.Lock()
	e.state.Apply(logged)
	e.mu.Unlock()
	if e.options.Watch != nil {
		e.options.Watch(logged)
	}
}

func (e *engine) notice(ctx context.Context, milestone, format string, args ...any) error {
	return e.emit(ctx, milestone, event.Notice{Text: fmt.Sprintf(format, args...)})
}

// look returns something from the state, which other milestones may be changing.
func look[T any](e *engine, get func(*State) T) T {
	e.mu.Lock()
	defer e.mu.Unlock()
	return get(e.state)
}

// standing returns a copy of a milestone's state.
func (e *engine) standing(id string) *Milestone {
	return look(e, func(s *State) *Milestone { return new(*s.milestone(id)) })
}

func (e *engine) tip() string { return look(e, func(s *State) string { return s.Tip }) }

// origin returns the commit from which the run began.
func (e *engine) origin() string { return look(e, func(s *State) string { return s.Start.Base }) }

// equip readies the sandbox and the crew.
func (e *engine) equip(ctx context.Context) (err error) {
	newVerifier := e.project.Verifier
	if e.lenient() {
		newVerifier = e.project.LenientVerifier
	}
	if e.verifier == nil {
		e.verifier, err = newVerifier(ctx)
	}
	e.crew = e.newCrew()
	return err
}

func (e *engine) newCrew() *crew.Crew {
	return crew.New(e.project, crew.Options{SpecID: e.spec.ID, Spec: e.spec, Spent: e.state.Spent(), Emit: e.emit})
}

func (e *engine) branchRef() string { return record.BranchRef(e.spec.ID) }

// workRef keeps an attempt's work, whatever becomes of it.
func (e *engine) workRef(milestone string, attempt int) string {
	return fmt.Sprintf("%s%s-%d", e.workRefs(), milestone, attempt)
}

func (e *engine) workRefs() string { return record.Refs(e.spec.ID) + "work/" }
