package wait

import (
	"context"
	"crypto/rand"
	"time"
)

// Kind says what a wait's time is spent on.
type Kind string

// The kinds of wait.
const (
	Tests   Kind = "tests"
	Install Kind = "install"
	// Database is a wait for the store, so it cannot be logged there.
	Database Kind = "database"
	// Other counts as the lead's own time.
	Other Kind = "other"
)

// A wait is first told once it has lasted Patience, and then at intervals of repeat.
const (
	Patience = 2 * time.Second
	repeat   = 30 * time.Second
)

// Status is how one wait stands.
type Status struct {
	ID string `json:"id"`
	On Kind   `json:"on"`
	// What starts with a verb: "checking AC-003".
	What  string        `json:"what"`
	Took  time.Duration `json:"took_ns"`
	Ended bool          `json:"ended,omitempty"`
}

// Listener is told of waits, from several goroutines.
type Listener func(Status)

type listenerKey struct{}

// WithListener returns a context whose waits are told to l alone.
func WithListener(ctx context.Context, l Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, l)
}

// ListenerOf returns the context's listener, or one that ignores all.
func ListenerOf(ctx context.Context) Listener {
	if l, ok := ctx.Value(listenerKey{}).(Listener); ok {
		return l
	}
	return func(Status) {}
}

// Announce tells the context's listener of a wait for as long as it lasts:
//
//	defer wait.Announce(ctx, wait.Tests, "checking AC-003")()
//
// The end of tests and installs is told however short they were, so that their time adds up.
func Announce(ctx context.Context, on Kind, what string) (done func()) {
	tell, began := ListenerOf(ctx), time.Now()
	status := Status{ID: rand.Text()[:10], On: on, What: what}
	ended, silent := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(Patience, func() {
		defer close(silent)
		for {
			status.Took = time.Since(began)
			tell(status)
			select {
			case <-ended:
				return
			case <-time.After(repeat):
			}
		}
	})
	return func() {
		if !timer.Stop() {
			close(ended)
			<-silent
		} else if on != Tests && on != Install {
			return
		}
		status.Took, status.Ended = time.Since(began), true
		tell(status)
	}
}
