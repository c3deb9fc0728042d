package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/store"
)

// The board lists the newest runs, and older ones while they are unfinished.
const (
	newestRuns = 12
	mostRuns   = 100
)

// history keeps what it has read of the log, so that an update reads only new events.
type history struct {
	project *project.Project

	mu sync.Mutex
	// indexed is the Seq up to which specLogs are up to date.
	indexed  int64
	specLogs map[string]*specLog
}

// specLog is one SPEC's part of the log.
type specLog struct {
	spec string
	// last is the Seq of the latest start or stop, and zero if it was never run.
	last int64
	done bool
	used event.Usage
	// events is empty until somebody asks for them.
	events []event.Event
	// listed is the run as the board last showed it, and listedAt when that was read.
	listed   *state.Run
	listedAt time.Time
}

func newHistory(p *project.Project) *history {
	return &history{project: p, specLogs: map[string]*specLog{}}
}

// index skims the log for what is known of every run, however many there are.
func (h *history) index(ctx context.Context) error {
	head, err := h.project.Store.Head(ctx)
	if err != nil || head == h.indexed {
		return err
	}
	kinds := []event.Kind{event.KindRunStarted, event.KindLaunched, event.KindStopped, event.KindAgentFinished}
	latest, err := h.project.Store.Events(ctx, store.Filter{Kinds: kinds, After: h.indexed})
	if err != nil {
		return err
	}
	for _, e := range latest {
		t := h.specLogs[e.Spec]
		if t == nil {
			t = &specLog{spec: e.Spec}
			h.specLogs[e.Spec] = t
		}
		switch body := e.Body.(type) {
		case event.AgentFinished:
			t.used = t.used.Plus(body.Usage)
		case event.Stopped:
			t.last, t.done = e.Seq, body.Status == event.StatusDone
		default:
			t.last, t.done = e.Seq, false
		}
		head = max(head, e.Seq)
	}
	h.indexed = head
	return nil
}

// catchUp returns all of a SPEC's events. They are only ever appended to, so
// the caller may read them without the lock.
func (h *history) catchUp(ctx context.Context, t *specLog) ([]event.Event, error) {
	filter := store.Filter{Spec: t.spec}
	if len(t.events) > 0 {
		filter.After = t.events[len(t.events)-1].Seq
	}
	latest, err := h.project.Store.Events(ctx, filter)
	t.events = append(t.events, latest...)
	return t.events, err
}

// oldestFor returns how old a look at git may be that the board shows. An open
// page asks every few seconds, and git logs no event when it changes.
func oldestFor(r *http.Request) time.Time {
	if r.Header.Get(shownHeader) == "" {
		return time.Now()
	}
	return time.Now().Add(-3 * heartbeat)
}

// summary is the runs that the board lists, and what all runs add up to.
type summary struct {
	states []*state.Run
	runs   int
	used   event.Usage
}

func (h *history) summary(ctx context.Context, oldest time.Time) (sum summary, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.index(ctx); err != nil {
		return sum, err
	}
	for _, t := range slices.SortedFunc(maps.Values(h.specLogs), func(a, b *specLog) int { return cmp.Compare(b.last, a.last) }) {
		sum.used = sum.used.Plus(t.used)
		if t.last == 0 {
			continue
		}
		if sum.runs++; sum.runs > newestRuns && t.done || len(sum.states) == mostRuns {
			t.events, t.listed = nil, nil
			continue
		}
		events, err := h.catchUp(ctx, t)
		if err != nil {
			return sum, err
		}
		if t.listed == nil || t.listed.Seq != events[len(events)-1].Seq || t.listed.Status == event.StatusRunning || t.listedAt.Before(oldest) {
			// A page that is closed meanwhile must not leave a half-read run for the next.
			t.listed, t.listedAt = run.Listed(context.WithoutCancel(ctx), h.project, t.spec, events), time.Now()
		}
		sum.states = append(sum.states, t.listed)
		for _, call := range t.listed.AtWork() {
			sum.used = sum.used.Plus(call.Usage)
		}
	}
	return sum, nil
}

func (h *history) events(ctx context.Context, id string) ([]event.Event, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.index(ctx); err != nil {
		return nil, err
	}
	t := h.specLogs[id]
	if t == nil || t.last == 0 {
		return nil, notRun(id)
	}
	return h.catchUp(ctx, t)
}

func notRun(id string) error {
	return problem.Input("%s has not been run here", id).Fix("lead run %s", id)
}

// loadedRun is one run, with the events that led to where it stands.
type loadedRun struct {
	*state.Run
	project *project.Project
	events  []event.Event
	// loadErr says why the state could not be compared with the SPEC and the branch.
	loadErr error
}

// loadedRun returns the run as lead status would show it.
func (h *history) loadedRun(ctx context.Context, id string) (loadedRun, error) {
	events, err := h.events(ctx, id)
	if err != nil {
		return loadedRun{}, err
	}
	st := loadedRun{project: h.project, events: events}
	st.Run, st.loadErr = run.Current(ctx, h.project, id, events)
	return st, nil
}
