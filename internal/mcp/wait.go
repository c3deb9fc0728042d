package mcp

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/store"
	"lead/internal/wait"
)

const (
	// Some clients give up on a call after a minute.
	defaultWaitSeconds = 50
	maxWaitSeconds     = 900
	waitInterval       = 100 * time.Millisecond
)

type waitInput struct {
	Spec      string `json:"spec,omitempty" jsonschema:"a SPEC's id, or its path from the project's root"`
	Cursor    *int64 `json:"cursor,omitempty" jsonschema:"from the last reply, so that nothing is missed or told twice; default: now"`
	Seconds   int    `json:"seconds,omitempty" jsonschema:"the longest wait; default 50, at most 900"`
	Folds     bool   `json:"folds,omitempty" jsonschema:"also return after each milestone"`
	Amendment bool   `json:"amendment,omitempty" jsonschema:"wait for amend instead, and give the difference"`
}

// watch gathers the events for one call of wait.
type watch struct {
	project *project.Project
	filter  store.Filter
	folds   bool
	news    []event.Event
	// elsewhere is set while another machine has the run, so that no lock here tells of it.
	elsewhere bool
}

func (s *Server) wait(ctx context.Context, p *project.Project, in waitInput, r *reply) error {
	w, err := s.newWatch(ctx, p, in)
	if err != nil {
		return err
	}
	seconds := min(cmp.Or(max(in.Seconds, 0), defaultWaitSeconds), maxWaitSeconds)
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	if in.Amendment && in.Spec != "" {
		return r.amendment(ctx, p, w.filter.Spec, deadline)
	}
	if err := w.await(ctx, deadline); err != nil {
		return err
	}
	r.news(w.news)
	if in.Spec != "" {
		err = s.specStatus(ctx, p, in.Spec, r)
	} else if len(w.news) == 0 {
		r.say("No news.")
	}
	r.next("Cursor: %d", w.filter.After)
	return err
}

func (s *Server) newWatch(ctx context.Context, p *project.Project, in waitInput) (w *watch, err error) {
	w = &watch{project: p, folds: in.Folds}
	w.filter.Kinds = []event.Kind{event.KindFolded, event.KindStopped, event.KindCardHeld, event.KindCardMoved}
	if w.filter.After, err = p.Store.Head(ctx); err != nil {
		return nil, err
	}
	if in.Cursor != nil {
		w.filter.After = min(*in.Cursor, w.filter.After)
	}
	if in.Spec == "" {
		return w, nil
	}
	if w.filter.Spec, _, err = s.identify(ctx, p, in.Spec); err != nil {
		return nil, err
	}
	w.filter.Kinds = []event.Kind{event.KindFolded, event.KindStopped, event.KindBlocked}
	if run.Busy(p, w.filter.Spec) {
		return w, nil
	}
	state, err := run.Logged(ctx, p, w.filter.Spec)
	w.elsewhere = err == nil && state.Status == event.StatusRunning
	return w, err
}

// await returns when there is something worth a model's turn, or at the deadline.
// A run has stopped only once its process has let go, since no answer is taken before.
func (w *watch) await(ctx context.Context, deadline time.Time) error {
	for {
		idle := w.filter.Spec != "" && !w.elsewhere && !run.Busy(w.project, w.filter.Spec)
		events, err := w.project.Store.Events(ctx, w.filter)
		if err != nil {
			return err
		}
		urgent := false
		for _, e := range events {
			urgent = w.take(e) || urgent
		}
		if idle || urgent || time.Now().After(deadline) {
			return nil
		}
		if !wait.For(ctx, waitInterval) {
			return ctx.Err()
		}
	}
}

// take notes an event, and reports whether it ends the wait.
func (w *watch) take(e event.Event) (urgent bool) {
	w.filter.After = e.Seq
	switch body := e.Body.(type) {
	case event.Folded:
		urgent = w.folds
	case event.Blocked:
		// Other writers may go on, and the user can answer only when they have ended.
	case event.CardMoved:
		if urgent = body.To == string(board.Done); !urgent {
			return false
		}
	case event.Stopped:
		// The reply gives a watched run's status anyway, and a card's own events report the stop of its run.
		if urgent = w.filter.Spec == "" && e.Card == ""; !urgent {
			w.elsewhere = false
			return false
		}
	default:
		urgent = true
	}
	if urgent || w.filter.Spec != "" {
		w.news = append(w.news, e)
	}
	return urgent
}

// news lists the latest events, the newest first.
func (r *reply) news(events []event.Event) {
	slices.Reverse(events)
	list(r, events, maxItems/2, "lead log", func(e event.Event) {
		r.say("%s: %s", e.Subject(), r.quote(e.Body.Line(), maxLineWidth))
	})
}
