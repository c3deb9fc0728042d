package board

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"lead/internal/event"
)

// Lane is a session that does the stages which the lead sends to its name.
type Lane struct {
	Name    string
	Worker  Worker
	Courier Courier
	// Watch is told what happens in the lane, from several goroutines.
	Watch func(event.Event)
}

// order is the job that tells a lane to take a card.
type order struct {
	Card  string `json:"card"`
	Epoch int64  `json:"epoch"`
	// Home is the lead's clone, and Checkout its folder.
	Home     string        `json:"home"`
	Checkout string        `json:"checkout"`
	Lease    time.Duration `json:"lease"`
}

func (order) Kind() string { return "order" }

// queueConfig is what the lead and the lanes have in common.
func queueConfig() river.Config {
	// River notices a dead worker only by a job's age, far too late for a card.
	// The lease does that; these limits merely let it clear away the rows.
	const forever = 30 * 24 * time.Hour
	return river.Config{
		JobTimeout:           forever,
		RescueStuckJobsAfter: forever,
		MaxAttempts:          1,
		FetchCooldown:        river.FetchCooldownMin,
		ReindexerSchedule:    river.NeverSchedule(),
	}
}

// Serve runs the lane until ctx ends, and then hands back its cards.
func (b *Board) Serve(ctx context.Context, lane Lane) error {
	if err := CheckLaneName(lane.Name); err != nil {
		return err
	}
	clone, err := b.Clone()
	if err != nil {
		return err
	}
	config := queueConfig()
	config.Queues = map[string]river.QueueConfig{lane.Name: {MaxWorkers: capacity(lane.Name)}}
	config.Workers = river.NewWorkers()
	var turns sync.RWMutex
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[order]) error {
		turns.RLock()
		defer turns.RUnlock()
		return turn{Lane: lane, order: job.Args, board: b, away: job.Args.Home != clone, clone: clone}.take(ctx)
	}))
	queue, err := b.store.Queue(ctx, config)
	if err != nil {
		return err
	}
	defer queue.Close()

	me, err := b.join(ctx, lane.Name, 0)
	if err != nil {
		return err
	}
	defer me.leave(ctx)
	working, stop := context.WithCancel(ctx)
	defer stop()
	if err := queue.Start(working); err != nil {
		return err
	}
	lane.Watch(event.Event{Time: time.Now(), Body: event.SessionChanged{Name: lane.Name, Live: true}})
	err = me.beat(ctx)

	stop()
	// The turns are waited for however long they take to save their work; River,
	// which may be waiting for a database that is gone, only briefly.
	turns.Lock()
	defer turns.Unlock()
	select {
	case <-queue.Stopped():
	case <-time.After(farewell):
	}
	return err
}
