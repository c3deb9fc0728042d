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
	// settledAfter is the life span from which a session's end is no failure to start.
	settledAfter = 30 * time.Second
	// stopLimit is the time in which a session that is told to stop has to save its work.
	stopLimit = 20 * time.Second
)

// Spawn keeps a process running for each session that has none, until ctx
// ends. It fails if one of them keeps dying young.
func (b *Board) Spawn(ctx context.Context, s Spawn) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, name := range s.Layout.Sessions() {
		group.Go(func() error { return b.keepStaffed(ctx, s, program, name) })
	}
	return group.Wait()
}

func (b *Board) keepStaffed(ctx context.Context, s Spawn, program, name string) error {
	for young := 0; ctx.Err() == nil; wait.For(ctx, time.Second) {
		if !b.vacant(ctx, name) {
			continue
		}
		lane := sandbox.Trusted(ctx, program, append([]string{"lane", name}, s.Flags...)...)
		lane.Env, lane.WaitDelay = append(os.Environ(), "LEAD_STORE="+s.Store), stopLimit
		var complaint strings.Builder
		lane.Stderr = &complaint
		started := time.Now()
		err := lane.Run()
		if young++; time.Since(started) > settledAfter {
			young = 0
		}
		if young > maxStumbles && ctx.Err() == nil {
			return fmt.Errorf("the session %s keeps ending (%w): %s", name, err, strings.TrimSpace(complaint.String()))
		}
	}
	return nil
}

// vacant reports whether the name is known to have no live session.
func (b *Board) vacant(ctx context.Context, name string) bool {
	s, err := b.roster(ctx)
	return err == nil && !s.live[name]
}
