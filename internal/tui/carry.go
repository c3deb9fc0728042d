package tui

import (
	"context"
	"sync"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/wait"
)

// Step carries a run as far as it can go, as run.Run does.
type Step func(context.Context, *project.Project, *spec.Spec, run.Options) (*state.Run, error)

// Job is a command's work on one run.
type Job struct {
	Project *project.Project
	Spec    *spec.Spec
	// Options.Watch hears of no event while the view is open, and of all once it has closed.
	Options run.Options
	// Start begins the work, and Resume takes it up after an answer.
	Start, Resume Step
}

// Carry does a job under the live view, and puts each blocker to the user.
// It returns with the terminal restored.
func (t *Terminal) Carry(ctx context.Context, job Job) (*state.Run, error) {
	held := &backlog{watch: job.Options.Watch}
	view := t.newRunView(ctx, job.Project.Store, job.Spec.ID, held.release)
	defer view.close()
	ctx = wait.WithListener(ctx, view.showWait)
	job.Options.Watch = func(e event.Event) {
		held.add(e)
		view.open()
	}

	state, err := job.Start(ctx, job.Project, job.Spec, job.Options)
	job.Options.Restart = false
	var refusal error
	for err == nil && state.Status == event.StatusBlocked {
		q := newQuestion(state)
		if q == nil {
			break
		}
		q.recheck, q.refusal, refusal = true, refusal, nil
		switch r := view.ask(q); {
		case r.outdated:
			state, err = run.Load(ctx, job.Project, job.Spec)
		case len(r.answers) == 0:
			return state, nil
		default:
			state, refusal, err = job.answer(ctx, state, r.answers)
		}
	}
	return state, err
}

// answer records the user's answers and resumes the run. A refusal is an error that they can correct at the prompt.
func (job *Job) answer(ctx context.Context, state *state.Run, answers []run.Answer) (_ *state.Run, refusal, err error) {
	// They may have edited the SPEC while the question waited.
	s, err := load.Again(job.Spec)
	if err != nil {
		return state, err, nil
	}
	job.Spec = s
	for _, a := range answers {
		next, err := run.Resolve(ctx, job.Project, s, a, job.Options)
		switch {
		case err == nil:
			state = next
		case problem.KindOf(err) == problem.KindFailure:
			return nil, nil, err
		default:
			return state, err, nil
		}
	}
	if state.Status == event.StatusHalted || ctx.Err() != nil {
		return state, nil, nil
	}
	state, err = job.Resume(ctx, job.Project, s, job.Options)
	return state, nil, err
}

// backlog holds events back while the view has the screen, so that the
// scrollback ends up as the plain command would have left it.
type backlog struct {
	watch func(event.Event)

	mu       sync.Mutex
	held     []event.Event
	released bool
}

func (b *backlog) add(e event.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.released:
		b.watch(e)
	case e.Body.Line() != "":
		b.held = append(b.held, e)
	}
}

func (b *backlog) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.held {
		b.watch(e)
	}
	b.held, b.released = nil, true
}
