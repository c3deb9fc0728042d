package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/testkit"
)

// eachEngine calls run with a source of empty databases, for SQLite and for Postgres.
func eachEngine[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, run func(t T, fresh func() store.Options)) {
	t.Run("sqlite", func(t T) {
		run(t, func() store.Options { return store.Options{Dir: t.TempDir()} })
	})
	t.Run("postgres", func(t T) {
		server := testkit.StartPostgres(t)
		run(t, func() store.Options { return store.Options{Dir: t.TempDir(), URL: server.NewDatabase()} })
	})
}

// fakeBoard is a board whose stages are played in memory. Each of its sessions has
// its own connection, as a process would.
type fakeBoard struct {
	*Board
	t       testing.TB
	options store.Options
	// work, if set, does each stage. Unless it fails, the stage leaves evidence.
	work func(ctx context.Context, lane string, t Task, fence Fence) error

	mu       sync.Mutex
	evidence map[string]bool
	stamps   map[string]string
}

var errLie = errors.New("report the stage as finished, and leave no evidence")

func newFakeBoard(t testing.TB, o store.Options) *fakeBoard {
	s := &fakeBoard{t: t, options: o, evidence: map[string]bool{}, stamps: map[string]string{}}
	s.Board = s.connect()
	return s
}

func (s *fakeBoard) connect() *Board {
	db, err := store.Open(s.t.Context(), s.options)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, db.Close()) })
	return New(db, s.options.Dir)
}

func (s *fakeBoard) Prepare(_ context.Context, t Task) (Task, error) {
	t.Spec = "SPEC-" + t.ID
	return t, nil
}

func (s *fakeBoard) Review(ctx context.Context, t Task, fence Fence) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := t.ID + " " + string(t.Stage)
	if !s.evidence[name] {
		return nil, problem.Blocked("no evidence for %s", name)
	}
	return []string{name}, fence(ctx)
}

func (s *fakeBoard) Stamp(_ context.Context, t Task) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stamps[t.ID], nil
}

type worker struct {
	*fakeBoard
	lane string
}

func (w worker) Work(ctx context.Context, t Task, fence Fence, _ func(event.Event)) error {
	if w.work != nil {
		if err := w.work(ctx, w.lane, t, fence); errors.Is(err, errLie) {
			return nil
		} else if err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.evidence[t.ID+" "+string(t.Stage)] = true
	return nil
}

// background runs a session until the test ends or stop is called.
func (s *fakeBoard) background(session func(context.Context, *Board) error) (stop func()) {
	b := s.connect()
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := session(ctx, b); ctx.Err() == nil {
			s.t.Errorf("a session ended early: %v", err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

// startLane returns once the lane is live.
func (s *fakeBoard) startLane(name string) (stop func()) {
	live := make(chan struct{})
	stop = s.background(func(ctx context.Context, b *Board) error {
		return b.Serve(ctx, Lane{Name: name, Worker: worker{s, name}, Watch: func(e event.Event) {
			if e.Body.Kind() == event.KindSessionChanged {
				close(live)
			}
		}})
	})
	<-live
	return stop
}

func (s *fakeBoard) staff(l Layout) {
	for _, name := range l.Sessions() {
		s.startLane(name)
	}
}

func (s *fakeBoard) lead(l Layout) Lead {
	return Lead{Layout: l, Reviewer: s, Watch: func(event.Event) {}}
}

func (s *fakeBoard) startLead(lead Lead) (stop func()) {
	return s.background(func(ctx context.Context, b *Board) error { return b.Direct(ctx, lead) })
}

// drain leads the board until nothing can move.
func (s *fakeBoard) drain(l Layout) {
	lead := s.lead(l)
	lead.UntilIdle = true
	must(s.t, s.Direct(s.t.Context(), lead))
}

func (s *fakeBoard) pick(class Class, o PickOptions) string {
	card, err := s.Add(s.t.Context(), Draft{Text: "Do something", Class: class})
	must(s.t, err)
	_, err = s.Pick(s.t.Context(), card.ID, o)
	must(s.t, err)
	return card.ID
}

// await returns once the log holds an event about the card with this line.
func (s *fakeBoard) await(id, line string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for e, err := range s.store.Follow(ctx, store.Filter{Card: id}) {
		must(s.t, err)
		if e.Body.Line() == line {
			return
		}
	}
	s.t.Fatalf("%s never got to %q", id, line)
}

func (s *fakeBoard) awaitDone(id string) {
	s.t.Helper()
	s.await(id, "sync -> done; evidence read: "+id+" sync")
}

func (s *fakeBoard) card(id string) Card {
	card, err := s.Card(s.t.Context(), id)
	must(s.t, err)
	return card
}

// expectPath compares a card's dispatches ("lane:stage") and moves (">column") with want.
func (s *fakeBoard) expectPath(id string, want ...string) {
	s.t.Helper()
	if got := s.path(id); !slices.Equal(got, want) {
		s.t.Errorf("%s went %q, want %q", id, got, want)
	}
}

func (s *fakeBoard) path(id string) (steps []string) {
	events, err := s.store.Events(s.t.Context(), store.Filter{Card: id})
	must(s.t, err)
	for _, e := range events {
		switch body := e.Body.(type) {
		case event.CardDispatched:
			steps = append(steps, fmt.Sprintf("%s:%s", body.Lane, body.Stage))
		case event.CardMoved:
			steps = append(steps, ">"+body.To)
		}
	}
	return steps
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
