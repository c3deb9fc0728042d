package board

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
)

func TestDispatch(t *testing.T) {
	tests := map[string]func(*testing.T, *fakeBoard){
		"a kanban passes each card from session to session": kanbanPassesCardsOn,
		"the plan session drafts several cards at once":     plansAreDraftedAtOnce,
		"a factory lane takes a card whole":                 laneTakesCardWhole,
		"a planned card waits for approval":                 plannedCardWaitsForApproval,
		"a lying lane is held and the others flow on":       lyingLaneIsHeld,
		"a hold ends when the operator acts":                holdEndsWhenOperatorActs,
		"a failure is tried again, but not for ever":        failuresAreCapped,
		"a card that failed tries another lane":             failedCardTriesAnotherLane,
		"a lane that is stopped hands its card back":        stoppedLaneHandsBack,
		"a lane whose lease ran out is locked out":          expiredLaneIsLockedOut,
		"unpicking stops the lane":                          unpickingStopsTheLane,
		"a name has one live session":                       nameHasOneSession,
		"a missing session is a fault":                      missingSessionIsFault,
	}
	eachEngine(t, func(t *testing.T, fresh func() store.Options) {
		for name, test := range tests {
			options := fresh()
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, newFakeBoard(t, options))
			})
		}
	})
}

func approved() PickOptions { return PickOptions{Approve: true} }

func kanbanPassesCardsOn(t *testing.T, s *fakeBoard) {
	design, defect := s.pick(Design, approved()), s.pick(Defect, PickOptions{})
	unpicked, err := s.Add(t.Context(), Draft{Text: "Not yet"})
	must(t, err)
	s.staff(Kanban)
	s.drain(Kanban)
	s.expectPath(design, "plan:plan", ">run", "run:run", ">sync", "sync:sync", ">done")
	s.expectPath(defect, "run:plan", ">run", "run:run", ">sync", "sync:sync", ">done")
	s.expectPath(unpicked.ID)
}

func plansAreDraftedAtOnce(_ *testing.T, s *fakeBoard) {
	var drafting sync.WaitGroup
	drafting.Add(plansAtOnce)
	s.work = func(context.Context, string, Task, Fence) error {
		drafting.Done()
		drafting.Wait()
		return nil
	}
	var ids []string
	for range plansAtOnce {
		ids = append(ids, s.pick(Design, PickOptions{}))
	}
	s.startLane("plan")
	s.drain(Kanban)
	for _, id := range ids {
		s.expectPath(id, "plan:plan")
	}
}

func laneTakesCardWhole(t *testing.T, s *fakeBoard) {
	var ids []string
	for range 5 {
		ids = append(ids, s.pick(Design, approved()))
	}
	routed := s.pick(Design, PickOptions{Approve: true, Lane: "lane-3"})
	s.staff(3)
	s.drain(3)
	for _, id := range append(ids, routed) {
		lane := s.card(id).Lane
		s.expectPath(id, lane+":plan", ">run", lane+":run", ">sync", lane+":sync", ">done")
	}
	if lane := s.card(routed).Lane; lane != "lane-3" {
		t.Errorf("the card for lane-3 went to %s", lane)
	}
}

func plannedCardWaitsForApproval(t *testing.T, s *fakeBoard) {
	waiting, next := s.pick(Design, PickOptions{}), s.pick(Design, approved())
	s.staff(1)
	s.drain(1)
	if card := s.card(waiting); card.Column != Plan || !strings.Contains(card.Held, "lead card approve "+waiting) {
		t.Errorf("got %+v", card)
	}
	s.awaitDone(next)
	_, err := s.Approve(t.Context(), waiting)
	must(t, err)
	s.drain(1)
	s.expectPath(waiting, "lane-1:plan", ">run", "lane-1:run", ">sync", "lane-1:sync", ">done")
}

func lyingLaneIsHeld(t *testing.T, s *fakeBoard) {
	liar, honest := s.pick(Design, approved()), s.pick(Design, approved())
	s.work = func(_ context.Context, _ string, task Task, _ Fence) error {
		if task.ID == liar && task.Stage == Run {
			return errLie
		}
		return nil
	}
	s.staff(1)
	s.drain(1)
	s.drain(1)
	s.expectPath(liar, "lane-1:plan", ">run", "lane-1:run")
	if card := s.card(liar); card.Column != Run || card.Held != "no evidence for t1 run" {
		t.Errorf("got %+v", card)
	}
	s.awaitDone(honest)
}

func holdEndsWhenOperatorActs(t *testing.T, s *fakeBoard) {
	id := s.pick(Trivial, PickOptions{})
	s.work = func(ctx context.Context, _ string, task Task, _ Fence) error {
		if stamp, _ := s.Stamp(ctx, task); task.Stage == Sync && stamp == "" {
			return problem.Blocked("the audit failed \x00\x1b[31m")
		}
		return nil
	}
	s.staff(1)
	s.drain(1)
	if card := s.card(id); card.Column != Sync || card.Held != "the audit failed " {
		t.Errorf("got %+v", card)
	}
	s.mu.Lock()
	s.stamps[id] = "edited"
	s.mu.Unlock()
	s.drain(1)
	s.expectPath(id, "lane-1:plan", ">run", "lane-1:run", ">sync", "lane-1:sync", "lane-1:run", ">sync", "lane-1:sync", ">done")
}

func failuresAreCapped(t *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	s.work = func(context.Context, string, Task, Fence) error { return errors.New("the disk is full") }
	s.staff(1)
	s.drain(1)
	s.expectPath(id, slices.Repeat([]string{"lane-1:plan"}, maxFailures)...)
	if held := s.card(id).Held; !strings.Contains(held, "the disk is full") {
		t.Errorf("held: %q", held)
	}
	_, err := s.Retry(t.Context(), id)
	must(t, err)
	s.drain(1)
	s.expectPath(id, slices.Repeat([]string{"lane-1:plan"}, 2*maxFailures)...)
}

func failedCardTriesAnotherLane(_ *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	s.work = func(_ context.Context, lane string, _ Task, _ Fence) error {
		if lane == "lane-1" {
			return errors.New("the disk is full")
		}
		return nil
	}
	s.staff(2)
	s.drain(2)
	s.expectPath(id, "lane-1:plan", "lane-2:plan", ">run", "lane-2:run", ">sync", "lane-2:sync", ">done")
}

// stallFirstLane makes lane-1 stay in the run stage until its context ends, which it signals.
func stallFirstLane(s *fakeBoard) (working, ended chan struct{}) {
	working, ended = make(chan struct{}), make(chan struct{})
	s.work = func(ctx context.Context, lane string, task Task, _ Fence) error {
		if lane != "lane-1" || task.Stage != Run {
			return nil
		}
		close(working)
		<-ctx.Done()
		close(ended)
		return ctx.Err()
	}
	return working, ended
}

func stoppedLaneHandsBack(t *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	working, _ := stallFirstLane(s)
	stop := s.startLane("lane-1")
	s.startLane("lane-2")
	s.startLead(s.lead(2))
	<-working
	stop()
	s.awaitDone(id)
	// Until lane-1 has left, the lead may offer it the card once more.
	want := []string{"lane-1:plan", ">run", "lane-1:run", "lane-2:run", ">sync", "lane-2:sync", ">done"}
	if got := slices.Compact(s.path(id)); !slices.Equal(got, want) {
		t.Errorf("%s went %q, want %q", id, got, want)
	}
}

func expiredLaneIsLockedOut(t *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	working, wake, refusals := make(chan struct{}), make(chan struct{}), make(chan error, 2)
	s.work = func(ctx context.Context, lane string, task Task, fence Fence) error {
		if lane == "lane-1" && task.Stage == Run {
			close(working)
			<-wake
			ctx = context.WithoutCancel(ctx)
			_, err := s.store.Append(ctx, event.Event{Body: event.Notice{Text: "too late"}})
			refusals <- err
			refusals <- fence(ctx)
		}
		return nil
	}
	s.staff(2)
	s.startLead(s.lead(2))
	<-working
	_, err := s.update(t.Context(), id, func(c *change) error {
		c.report(event.Lost, "")
		return setLease(t.Context(), c.tx, "lane-1", time.Time{})
	})
	must(t, err)
	s.awaitDone(id)
	close(wake)
	for range 2 {
		if err := <-refusals; !errors.Is(err, errFenced) {
			t.Errorf("a write of the old lane gave %v", err)
		}
	}
	s.expectPath(id, "lane-1:plan", ">run", "lane-1:run", "lane-2:run", ">sync", "lane-2:sync", ">done")
}

func unpickingStopsTheLane(t *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	working, ended := stallFirstLane(s)
	s.staff(1)
	s.startLead(s.lead(1))
	<-working
	if _, err := s.Drop(t.Context(), id, ""); problem.KindOf(err) != problem.KindInput {
		t.Errorf("dropping a card that a lane has gave %v", err)
	}
	_, err := s.Unpick(t.Context(), id)
	must(t, err)
	<-ended
	if card := s.card(id); card.Column != Backlog || card.State != Queued || card.Approved {
		t.Errorf("got %+v", card)
	}
}

func nameHasOneSession(t *testing.T, s *fakeBoard) {
	stop := s.startLane("run")
	if err := s.Serve(t.Context(), Lane{Name: "run"}); problem.KindOf(err) != problem.KindInput {
		t.Errorf("a second session named run gave %v", err)
	}
	stop()
	s.startLane("run")

	frozen, err := s.join(t.Context(), leadName, Kanban)
	must(t, err)
	defer frozen.leave(t.Context())
	if err := s.Direct(t.Context(), s.lead(Kanban)); problem.KindOf(err) != problem.KindInput {
		t.Errorf("a second lead gave %v", err)
	}
	must(t, frozen.extend(t.Context(), 0))
	s.drain(Kanban)
	if err := frozen.extend(t.Context(), DefaultLease); !errors.Is(err, errReplaced) {
		t.Errorf("the heartbeat of a lead that was replaced gave %v", err)
	}
}

func missingSessionIsFault(t *testing.T, s *fakeBoard) {
	id := s.pick(Design, approved())
	expect := func(want ...string) {
		t.Helper()
		overview, err := s.Overview(t.Context())
		must(t, err)
		var got []string
		for _, f := range overview.Faults {
			got = append(got, f.Command)
		}
		if !slices.Equal(got, want) {
			t.Errorf("faults: got %q, want %q", got, want)
		}
	}
	expect("lead kanban --spawn")
	s.startLead(s.lead(Kanban))
	s.startLane("plan")
	s.await(id, "plan -> run; evidence read: t1 plan")
	expect("lead lane run", "lead lane sync")
	s.startLane("sync")
	s.startLane("run")
	s.awaitDone(id)
	expect()
}
