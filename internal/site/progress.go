package site

import (
	"context"
	"fmt"
	"strings"
	"time"

	"lead/internal/site/deps"
	"lead/internal/text"
)

// A slow install is first announced after announceAfter, and then at intervals of announceEvery.
const (
	announceAfter = 3 * time.Second
	announceEvery = 30 * time.Second
)

type progressKey struct{}

// WithProgress returns a context under which a long install is told to say, from a goroutine of its own.
func WithProgress(ctx context.Context, say func(line string)) context.Context {
	return context.WithValue(ctx, progressKey{}, say)
}

// announce tells of a step for as long as it lasts. Nothing is said after done has returned.
func (s *Site) announce(ctx context.Context, step deps.Step) (done func()) {
	say, wanted := ctx.Value(progressKey{}).(func(string))
	if !wanted {
		return func() {}
	}
	began, ended := time.Now(), make(chan struct{})
	go func() {
		for wait := announceAfter; ; wait = announceEvery {
			select {
			case <-ended:
				return
			case <-time.After(wait):
				say(fmt.Sprintf("installing dependencies in the %s worktree: %s, %v so far", s.use.pool(), s.describe(step), time.Since(began).Round(time.Second)))
			}
		}
	}()
	return func() { ended <- struct{}{} }
}

func (s *Site) describe(step deps.Step) string {
	line, _, _ := strings.Cut(step.Line, " &&\n")
	return fmt.Sprintf("`%s` in %s/", text.Line(string(s.sites.Redact([]byte(line))), 200), s.sites.fromRoot(step.Dir))
}
