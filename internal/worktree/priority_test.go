package worktree

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
)

func TestOtherWorkWaitsOnlyWhileUrgentWorkFillsTheCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p priority
		var leaves []func()
		for range runtime.GOMAXPROCS(0) {
			leaves = append(leaves, p.enter(Urgently(t.Context())))
		}
		entered := make(chan struct{}, 2)
		ending, end := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{t.Context(), ending} {
			go func() {
				p.enter(ctx)()
				entered <- struct{}{}
			}()
		}
		for want, step := range []func(){func() {}, end, func() {
			for _, leave := range leaves {
				leave()
			}
		}} {
			step()
			if synctest.Wait(); len(entered) != want {
				t.Fatalf("%d have entered, want %d", len(entered), want)
			}
		}
	})
}
