package web

import (
	"context"
	"io"
	"net/http"
	"time"

	"lead/internal/store"
)

// heartbeat is how often a page looks again unprompted. A process that dies, and
// an edit of the SPEC or the branch, log nothing.
const heartbeat = 3 * time.Second

// events tells a page when to fetch itself again. The messages hold nothing, so
// none can be missed: the first comes at once, and covers any time spent away.
func (s *server) events(w http.ResponseWriter, r *http.Request) {
	head, err := s.project.Store.Head(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	latest := make(chan struct{}, 1)
	go func() {
		for range s.project.Store.Follow(ctx, store.Filter{Spec: r.URL.Query().Get("spec"), After: head}) {
			select {
			case latest <- struct{}{}:
			default:
			}
		}
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		if _, err := io.WriteString(w, "data: changed\n\n"); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-latest:
		case <-time.After(heartbeat):
		}
	}
}
