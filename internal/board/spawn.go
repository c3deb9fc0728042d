package board

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/sandbox"
	"lead/internal/wait"
)

// Spawn is the operator's request to start a layout's sessions.
type Spawn struct {
	Layout Layout
	// Flags follow "lead lane NAME".
	Flags []string
	// Store is the database's URL. It goes by the environment, since anyone may read a command line.
	Store string
}

const (
	// startedAfter is how long a session must run for its exit not to count as a failure to start.
	startedAfter = 30 * time.Second
	// stopLimit is the time in which a session that is told to stop has to save its work.
	stopLimit = 20 * time.Second
)

// Spawn keeps a process running for each session that has none, until ctx
// ends. It fails if one of them keeps exiting soon after it starts.
func (b *Board) Spawn(ctx context.Context, s Spawn) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, name := range s.Layout.Sessions() {
		group.Go(func() error { return b.keepRunning(ctx, s, program, name) })
	}
	return group.Wait()
}

func (b *Board) keepRunning(ctx context.Context, s Spawn, program, name string) error {
	for earlyExits := 0; ctx.Err() == nil; wait.For(ctx, time.Second) {
		if !b.isFree(ctx, name) {
			continue
		}
		lane := sandbox.Trusted(ctx, program, append([]string{"lane", name}, s.Flags...)...)
		lane.Env, lane.WaitDelay = append(os.Environ(), "LEAD_STORE="+s.Store), stopLimit
		var stderr strings.Builder
		lane.Stderr = &stderr
		started := time.Now()
		err := lane.Run()
		if earlyExits++; time.Since(started) > startedAfter {
			earlyExits = 0
		}
		if earlyExits > maxFailures && ctx.Err() == nil {
			return fmt.Errorf("the session %s keeps ending (%w): %s", name, err, strings.TrimSpace(stderr.String()))
		}
	}
	return nil
}

// isFree reports whether the name is known to have no live session.
func (b *Board) isFree(ctx context.Context, name string) bool {
	s, err := b.sessionSnapshot(ctx)
	return err == nil && !s.live[name]
}
