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
	Name      string
	Worker    Worker
	Transport Transport
	// Watch is told what happens in the lane, from several goroutines.
	Watch func(event.Event)
}

// jobArgs is the queued message that tells a lane to take a card.
type jobArgs struct {
	Card  string `json:"card"`
	Epoch int64  `json:"epoch"`
	// Home is the lead's clone, and Checkout its folder.
	Home     string        `json:"home"`
	Checkout string        `json:"checkout"`
	Lease    time.Duration `json:"lease"`
}

func (jobArgs) Kind() string { return "order" }

// queueConfig is what the lead and the lanes have in common.
func queueConfig() river.Config {
	// River notices a dead worker only by a job's age, far too late for a card.
	// The card's lease detects one instead; these limits only let River delete old rows.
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
	var jobs sync.RWMutex
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, queued *river.Job[jobArgs]) error {
		jobs.RLock()
		defer jobs.RUnlock()
		return job{Lane: lane, jobArgs: queued.Args, board: b, remote: queued.Args.Home != clone, clone: clone}.take(ctx)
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
	err = me.heartbeat(ctx)

	stop()
	// Jobs get as long as they need to save their work. River gets only a moment,
	// because it may be waiting for a database that is gone.
	jobs.Lock()
	defer jobs.Unlock()
	select {
	case <-queue.Stopped():
	case <-time.After(shutdownGrace):
	}
	return err
}
