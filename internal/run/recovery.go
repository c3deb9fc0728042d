package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lead/internal/event"
	"lead/internal/record"
)

// compare returns the log as far as the evidence ref bears it out, and the
// events that the ref holds and the log lacks.
func compare(log []event.Event, ledger record.Ledger) (borneOut, unlogged []event.Event) {
	kept := ledgerEvents(ledger)
	// Times are whole seconds, so two commit points may look alike. They are
	// counted, and the latest are matched first.
	unmatched := make(map[string]int, len(kept))
	for _, e := range kept {
		unmatched[commitPoint(e)]++
	}
	match := func(point string) bool {
		unmatched[point]--
		return unmatched[point] >= 0
	}
	for _, e := range slices.Backward(log) {
		if point := commitPoint(e); point == "" || match(point) || e.Body.Kind() == event.KindRunStarted {
			borneOut = append(borneOut, e)
		}
	}
	for _, e := range slices.Backward(kept) {
		if match(commitPoint(e)) {
			unlogged = append(unlogged, e)
		}
	}
	slices.Reverse(borneOut)
	slices.Reverse(unlogged)
	return borneOut, unlogged
}

// commitPoint identifies an event that is kept both in the log and on the ref.
// It is empty for any other.
func commitPoint(e event.Event) string {
	switch body := e.Body.(type) {
	case event.RunStarted:
		return "start " + body.Session
	case event.Folded:
		return fmt.Sprintln("fold", body.Milestone, body.Commit, body.At.Unix(), verdicts(body.Results))
	case event.FinalChecked:
		return fmt.Sprintln("final", body.Commit, body.At.Unix(), verdicts(body.Results))
	default:
		return ""
	}
}

func verdicts(results []event.Result) []string {
	all := make([]string, len(results))
	for i, r := range results {
		all[i] = r.Criterion + r.Fingerprint + string(r.Verdict)
	}
	return all
}

func ledgerEvents(l record.Ledger) []event.Event {
	if l.Start == nil {
		return nil
	}
	events := []event.Event{{Body: *l.Start}}
	for _, fold := range l.Folds {
		events = append(events, event.Event{Milestone: fold.Milestone, Body: fold})
	}
	if l.Final != nil {
		events = append(events, event.Event{Body: *l.Final})
	}
	return events
}

// recovery brings the log and the state into line with git when a process takes up a run.
type recovery struct{ *session }

// catchUp logs what happened while no process had the run.
func (r recovery) catchUp(ctx context.Context, unlogged []event.Event) error {
	if r.state.Status == event.StatusRunning {
		r.state.Interrupt("")
	}
	logged := r.state.Started()
	for _, missed := range unlogged {
		if err := r.emit(ctx, missed.Milestone, missed.Body); err != nil {
			return err
		}
	}
	if !r.state.Started() {
		return nil
	}
	r.setSpec(r.written)
	if err := r.pin(ctx); err != nil {
		return err
	}
	if err := r.keepLoggedHalt(ctx); err != nil {
		return err
	}
	recoverWork := r.dropAbsentWork
	if !logged {
		recoverWork = r.findUnloggedWork
	}
	if err := recoverWork(ctx); err != nil {
		return err
	}
	return r.adopt(ctx)
}

// keepLoggedHalt puts a halt on the evidence ref if only the log has it, as in format 1.
func (r recovery) keepLoggedHalt(ctx context.Context) error {
	if r.state.Status != event.StatusHalted {
		return nil
	}
	if _, kept, err := r.record.Kept(ctx, answersFile); kept || err != nil {
		return err
	}
	return r.keepAnswers(ctx, r.state.Answers)
}

// dropAbsentWork forgets attempts that another machine logged and never pushed.
func (r recovery) dropAbsentWork(ctx context.Context) error {
	for _, m := range r.state.Milestones {
		var commit string
		switch {
		case m.Work != nil:
			commit = m.Work.Commit
		case m.Unfinished != nil:
			commit = m.Unfinished.Base
		default:
			continue
		}
		if _, ok, err := r.repo.Refs.Resolve(ctx, commit); err != nil {
			return err
		} else if !ok {
			m.DropWork()
		}
	}
	return nil
}

// findUnloggedWork takes up each milestone's last attempt in a run whose log is
// lost or elsewhere, so that the next author builds on it and overwrites none.
func (r recovery) findUnloggedWork(ctx context.Context) error {
	if err := r.project.Pool.SaveAbandoned(ctx); err != nil {
		return err
	}
	refs, err := r.repo.Refs.List(ctx, r.workRefs())
	if err != nil {
		return err
	}
	for _, m := range r.state.Milestones {
		last, commit := m.Attempt, ""
		for _, ref := range refs {
			if n, err := strconv.Atoi(strings.TrimPrefix(ref.Name, r.workRefs()+m.ID+"-")); err == nil && n > last {
				last, commit = n, ref.Commit
			}
		}
		if commit == "" {
			continue
		}
		base, err := r.repo.History.MergeBase(ctx, commit, r.tip())
		if err != nil {
			return err
		}
		if err := r.emit(ctx, m.ID, event.Attempted{Attempt: last, Title: m.Title, Base: base}); err != nil {
			return err
		}
	}
	return nil
}
